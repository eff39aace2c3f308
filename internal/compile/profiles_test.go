package compile_test

import (
	"testing"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
)

func TestWhichClustersAProfileTargets(t *testing.T) {
	const named = "clusterRefs: [{kind: SveltosCluster, namespace: fleet, name: edge}]"
	for name, tc := range map[string]struct {
		fixture string
		want    bool
		says    string
	}{
		"selected":             {fixture: profile("app", onProd), want: true},
		"by expression":        {fixture: profile("app", "clusterSelector: {matchExpressions: [{key: zone, operator: Exists}]}"), want: true},
		"named":                {fixture: profile("app", named), want: true},
		"other labels":         {fixture: profile("app", "clusterSelector: {matchLabels: {env: test}}")},
		"empty selector":       {fixture: profile("app", "clusterSelector: {}"), says: "matches nothing"},
		"name alone":           {fixture: profile("app", "clusterRefs: [{name: edge}]"), says: "spec.clusterRefs[0] has no namespace"},
		"another kind":         {fixture: profile("app", "clusterRefs: [{kind: Machine, namespace: fleet, name: edge}]"), says: "spec.clusterRefs[0].kind: Machine"},
		"not ready":            {fixture: profile("app", named) + set("SveltosCluster fleet/edge", "status: {ready: false}")},
		"Profile":              {fixture: spec("Profile fleet/app", onProd), want: true},
		"Profile elsewhere":    {fixture: spec("Profile team/app", onProd, named)},
		"Profile, other names": {fixture: spec("Profile fleet/app", "clusterRefs: [{namespace: team, name: edge}]"), want: true},
		"tenant": {
			fixture: set("ClusterProfile app", "metadata: {labels: {projectsveltos.io/serviceaccount-name: team}}", "spec: {"+onProd+"}"),
			says:    "Stalled: the labels projectsveltos.io/serviceaccount-namespace and",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tc.fixture)
			if tc.want {
				w.expect("app on edge:").silent()
			} else {
				w.expect().says(tc.says)
			}
		})
	}
}

func TestUnitsKeepTheirOrderAndOptions(t *testing.T) {
	w := newWorld(t, plain("a", "z"), annotate("ConfigMap fleet/a", "projectsveltos.io/subresources", "status"),
		set("Secret vault/s", sourceSecret, "stringData: {2.yaml: "+configMap("second")+", 1.yaml: "+configMap("first")+"}"),
		profile("app", onProd, "tier: 7", `policyRefs: [{kind: ConfigMap, name: z}, {kind: Secret, namespace: vault, name: s},
			{kind: ConfigMap, name: absent, optional: true}, {kind: ConfigMap, name: a, tier: 3, force: true}]`))
	w.expect("app on edge: z first second a").silent().atRest()

	feature := w.result.Bundles[0].Features[0]
	if o := feature.Units[2].Options; feature.Policy.Tier != 7 || o.Tier != 3 || !o.Force || len(o.Subresources) != 1 {
		t.Errorf("policy %+v, options %+v", feature.Policy, o)
	}
}

func TestPrerequisitesFollowTheirDependents(t *testing.T) {
	chain := profile("app", onProd, "dependsOn: [operator]") + profile("operator", "dependsOn: [crds]") + profile("crds")
	all := []string{"app on edge:", "operator on edge:", "crds on edge:"}
	for name, tc := range map[string]struct {
		change string
		want   []string
	}{
		"deselected":   {label(edge, "env: test"), []string{"app on edge (Delete):", "operator on edge (Delete):", "crds on edge (Delete):"}},
		"deleted":      {set("ClusterProfile app", deleting), []string{"app on edge (Delete):", "operator on edge (Delete):", "crds on edge (Delete):"}},
		"independent":  {profile("operator", "dependsOn: []"), []string{"app on edge:", "operator on edge:", "crds on edge (Delete):"}},
		"dry run":      {profile("app", "syncMode: DryRun"), all},
		"previewed":    {profile("app", "syncMode: DryRun") + label(edge, "env: test"), []string{"app on edge (Preview):", all[1], all[2]}},
		"vanished":     {"ClusterProfile app: null", []string{"app on edge (orphaned):", all[1], all[2]}},
		"link missing": {"ClusterProfile operator: null", []string{all[0], "operator on edge (orphaned):", all[2]}},
		"invalid":      {profile("app", "clusterSelector: {matchExpressions: [{key: a, operator: Near}]}"), all},
	} {
		t.Run(name, func(t *testing.T) {
			newWorld(t, chain).expect(all...).apply(tc.change).expect(tc.want...).atRest()
		})
	}

	t.Run("a dry run brings none", func(t *testing.T) {
		newWorld(t, chain, profile("app", "syncMode: DryRun")).expect("app on edge:")
	})
	t.Run("manual", func(t *testing.T) {
		w := newWorld(t, chain)
		w.compiler = compile.New(scripts, compile.Options{ManualPrerequisites: true})
		defer w.compiler.Close()
		w.expect("app on edge:")
	})
	t.Run("visitor", func(t *testing.T) {
		w := newWorld(t, chain, spec("EventTrigger guest", "eventSourceName: any", "dependsOn: [crds]"), label(edge, "env: test"))
		w.visitors = []*assignment.Bundle{{Owner: refOf("EventTrigger guest"), Origin: other, Target: edge, Executor: edge}}
		w.expect("crds on edge:")
	})
	t.Run("the agent can find them", func(t *testing.T) {
		bundles := newWorld(t, chain).compile().result.Bundles
		if got := bundles[2].DependsOn; len(got) != 1 || got[0].Key != bundles[1].Key || got[0].Key != "ClusterProfile//operator@fleet/edge" {
			t.Errorf("app depends on %+v", got)
		}
	})
}

func TestACycleIsNamedAndStaysDeletable(t *testing.T) {
	w := newWorld(t, profile("a", onProd, "dependsOn: [b]"), profile("b")).expect("a on edge:", "b on edge:")
	w.apply(profile("b", "dependsOn: [a]")).expect("a on edge:", "b on edge:").says("cycle: a -> b -> a")
	w.apply(set("ClusterProfile a", deleting)+set("ClusterProfile b", deleting)).expect("a on edge (Delete):", "b on edge (Delete):")
}

func TestWhatWithdrawsABundle(t *testing.T) {
	const dryRun, leave = "syncMode: DryRun", "stopMatchingBehavior: LeavePolicies"
	unlabel, remove := label(edge, "env: null"), set("ClusterProfile app", deleting)
	for name, tc := range map[string]struct{ before, change, flag string }{
		"deselected":           {"", unlabel, " (Delete)"},
		"deleted":              {"", remove, " (Delete)"},
		"left":                 {leave, unlabel, " (Leave)"},
		"dry run, deselected":  {dryRun, unlabel, " (Preview)"},
		"dry run, deleted":     {dryRun, remove, " (Forget)"},
		"OneTime, deselected":  {"syncMode: OneTime", unlabel, " (Delete)"},
		"owner vanished":       {"", "ClusterProfile app: null", " (orphaned)"},
		"status lost":          {"", set("SveltosCluster fleet/edge", "status: null", "metadata: {labels: null}"), ""},
		"invalid selector":     {"", profile("app", "clusterSelector: {matchLabels: {env: 'a b'}}"), ""},
		"moved to sets":        {"", profile("app", "clusterSelector: null", "setRefs: [prod]"), ""},
		"profile paused":       {"", annotate("ClusterProfile app", "profile.projectsveltos.io/paused", "''"), " (paused)"},
		"cluster paused":       {"", spec("SveltosCluster fleet/edge", "paused: true"), " (paused)"},
		"deleted while paused": {"", remove + spec("SveltosCluster fleet/edge", "paused: true"), " (Delete) (paused)"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, plain("a"), profile("app", onProd, refs("a"), tc.before)).expect("app on edge: a")
			w.apply(tc.change).expect("app on edge" + tc.flag + ": a").atRest()
		})
	}
}

func TestATombstoneStaysUntilItIsConfirmed(t *testing.T) {
	w := newWorld(t, plain("a"), profile("app", onProd, refs("a"))).compile().report(edge)
	w.apply(label(edge, "env: test")).expect("app on edge (Delete): a").expect("app on edge (Delete): a")
	w.report(edge).expect()

	// The stored confirmation is of the earlier withdrawal.
	w.apply(label(edge, "env: prod")).expect("app on edge: a")
	w.apply(label(edge, "env: test")).expect("app on edge (Delete): a").expect("app on edge (Delete): a")
	w.apply("ClusterProfile app: null").expect("app on edge (Delete): a").report(edge).expect()
}

func TestAnEditMendsAStuckWithdrawal(t *testing.T) {
	w := newWorld(t, plain("a"), profile("app", onProd, refs("a"), "preDeleteChecks: [{name: drained, featureID: Resources, kind: Pod}]")).compile()
	w.apply(set("ClusterProfile app", deleting)).expect("app on edge (Delete): a")
	w.apply(profile("app", "preDeleteChecks: []", "stopMatchingBehavior: LeavePolicies")).expect("app on edge (Leave): a")
	if checks := w.result.Bundles[0].Features[0].Checks; !checks.Empty() {
		t.Errorf("checks are still %+v", checks)
	}
}

func TestADryRunIsMarkedForAsLongAsItsOwnerAsksForIt(t *testing.T) {
	w := newWorld(t, plain("near"), profile("app", onProd, refs("near, deploymentType: Local"), "syncMode: DryRun"))
	marked := func(want bool) {
		t.Helper()
		for _, b := range w.result.Bundles {
			if b.DryRun != want {
				t.Fatalf("DryRun is %t in %s", b.DryRun, w.describe(b))
			}
		}
	}
	w.expect("app on mgmt: near", "app on edge:")
	marked(true)
	w.apply(profile("app", "policyRefs: []")).expect("app on mgmt (Preview): near", "app on edge:")
	marked(true)
	w.apply(profile("app", "syncMode: Continuous")).expect("app on mgmt (Delete): near", "app on edge:")
	marked(false)
}

func TestAFieldThatDoesNothingWhereItStandsGetsAWarning(t *testing.T) {
	newWorld(t, profile("app", onProd, webChart("repositoryURL: 'bucket://fleet/b'", "registryCredentialsConfig: {plainHTTP: true}"),
		"policyRefs: [{kind: ConfigMap, name: a, path: b}, {name: c, optional: true, remoteURL: {url: 'https://files.test'}}]")).
		says("spec.policyRefs[0].path has no effect", "spec.policyRefs[1].name", "spec.policyRefs[1].optional", "spec.helmCharts[0].registryCredentialsConfig")
	newWorld(t, profile("app", onProd, "dependsOn: [base]"), profile("base")).silent()
}

func TestAHeldOwnerChangesNothing(t *testing.T) {
	w := newWorld(t, plain("a", "b"), profile("app", onProd, refs("a"))).compile().apply(profile("app", refs("b")))
	w.index().Owner(refOf("ClusterProfile app")).Held = true
	w.expect("app on edge: a").says("Progressing: waiting for its finalizer")
}

func TestOneTimeFreezesOnceItHasRenderedInFull(t *testing.T) {
	w := newWorld(t, plain("a", "c"), profile("app", onProd, refs("a", "b"), "syncMode: OneTime")).expect("app on edge: a ?b")
	w.apply(plain("b")).expect("app on edge: a b")
	w.apply(profile("app", refs("c")) + "ConfigMap fleet/a: null").expect("app on edge: a b").atRest()
	w.apply(profile("app", "syncMode: Continuous")).expect("app on edge: c")
}

func TestLocalComesBeforeRemote(t *testing.T) {
	w := newWorld(t, plain("near", "far"), profile("app", onProd, refs("far", "near, deploymentType: Local")))
	w.expect("app on mgmt: near", "app on edge: !Waiting").says("waiting for the Local part").atRest()
	w.report(mgmt).expect("app on mgmt: near", "app on edge: far").silent()

	// The report is of the revision before.
	w.apply(holding("near", configMap("near2"))+holding("far", configMap("far2"))).expect("app on mgmt: near2", "app on edge: far !Waiting")
	w.report(mgmt).expect("app on mgmt: near2", "app on edge: far2").atRest()
}

func TestAMissingRemoteSourceDoesNotHoldTheGateShut(t *testing.T) {
	w := newWorld(t, plain("near", "far"), profile("app", onProd, refs("far", "later", "near, deploymentType: Local")))
	w.compile().report(mgmt).expect("app on mgmt: near", "app on edge: far ?later").atRest()
}

func TestLocalWaitsForPrerequisitesOnTheTarget(t *testing.T) {
	w := newWorld(t, plain("near"), profile("base"), profile("app", onProd, refs("near, deploymentType: Local"), "dependsOn: [base]"))
	w.expect("base on edge:", "app on mgmt: !Waiting", "app on edge: !Waiting").says("waiting for ClusterProfile base on cluster fleet/edge")
	w.report(edge).expect("base on edge:", "app on mgmt: near", "app on edge: !Waiting")
}

func TestWhatBecomesOfALocalPart(t *testing.T) {
	for name, tc := range map[string]struct {
		change string
		want   []string
	}{
		"dropped from the list":  {profile("app", refs("far"), "stopMatchingBehavior: LeavePolicies"), []string{"app on mgmt (Delete): near", "app on edge: far"}},
		"its cluster is deleted": {set("SveltosCluster fleet/edge", deleting), []string{"app on mgmt (Delete): near"}},
		"orphaned, and deleted":  {"ClusterProfile app: null\n" + set("SveltosCluster fleet/edge", deleting), []string{"app on mgmt (orphaned): near"}},
		"its cluster vanished":   {"SveltosCluster fleet/edge: null", []string{"app on mgmt: near"}},
		"the hub is not ready":   {set("SveltosCluster mgmt/mgmt", "status: null"), []string{"app on mgmt: near !Waiting", "app on edge: far !Waiting"}},
		"its source is missing":  {"ConfigMap fleet/near: null", []string{"app on mgmt: ?near", "app on edge: far !Waiting"}},
		"another feature fails": {
			profile("app", "helmCharts: [{repositoryURL: 'ftp://charts.test', releaseName: web, releaseNamespace: apps}]"),
			[]string{"app on mgmt: near", "app on edge: far !Stalled"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, plain("near", "far"), profile("app", onProd, refs("far", "near, deploymentType: Local")))
			w.compile().report(mgmt).compile().apply(tc.change).expect(tc.want...).atRest()
		})
	}
}

func TestOnTheManagementClusterLocalAndRemoteAreOneBundle(t *testing.T) {
	w := newWorld(t, plain("near", "far"),
		profile("app", "clusterSelector: {matchLabels: {type: mgmt}}", refs("far, namespace: fleet", "near, namespace: fleet, deploymentType: Local")))
	w.origin = mgmt
	w.expect("app on mgmt: near far")
}

func TestAProfileReadsOnlyItsNamespace(t *testing.T) {
	const chart = "helmCharts: [{releaseName: web, releaseNamespace: apps, chartName: web, chartVersion: 1.0.0, "
	const https = chart + "repositoryURL: 'https://charts.test', "
	outside := set("ConfigMap team/x", "data: {a: "+configMap("theirs")+"}") + set("Secret team/x", sourceSecret, "stringData: {username: u}") + set("Namespace team")
	for name, tc := range map[string]struct{ field, says string }{
		"policyRefs":          {refs("x, namespace: team"), "ConfigMap fleet/x does not exist"},
		"templated namespace": {refs(`x, namespace: '{{ "team" }}'`), "ConfigMap fleet/x does not exist"},
		"kustomizationRefs":   {"kustomizationRefs: [{kind: ConfigMap, namespace: team, name: x}]", "ConfigMap fleet/x does not exist"},
		"URL credentials":     {"policyRefs: [{remoteURL: {url: 'https://files.test', secretRef: {namespace: team, name: x}}}]", "Secret fleet/x does not exist"},
		"chart credentials":   {https + "registryCredentialsConfig: {credentials: {namespace: team, name: x}}}]", "Secret fleet/x does not exist"},
		"valuesFrom":          {https + "valuesFrom: [{kind: ConfigMap, namespace: team, name: x}]}]", "ConfigMap team/x is outside namespace fleet"},
		"chart in a source":   {chart + "repositoryURL: 'gitrepository://team/x/web'}]", "GitRepository team/x is outside"},
		"patchesFrom":         {refs("a") + ", patchesFrom: [{kind: ConfigMap, namespace: team, name: x}]", "ConfigMap team/x is outside"},
		"template resource":   {refs("a") + ", templateResourceRefs: [{identifier: X, resource: {kind: Secret, namespace: team, name: x}}]", "Secret team/x is outside"},
		"cluster-scoped":      {refs("a") + ", templateResourceRefs: [{identifier: X, resource: {kind: Namespace, name: team}}]", "Namespace team is outside"},
		"jobRef":              {"validateHealths: [{name: j, featureID: Helm, jobCheck: {jobRef: {kind: ConfigMap, namespace: team, name: x}}}]", "ConfigMap team/x is outside"},
	} {
		t.Run(name, func(t *testing.T) {
			newWorld(t, outside, plain("a"), spec("Profile fleet/app", onProd, tc.field)).compile().says(tc.says)
		})
	}

	w := newWorld(t, plain("a"), spec("Profile fleet/app", onProd, refs("a, deploymentType: Local"))).compile()
	if got := w.units(mgmt)[0].Options.Confine; got != "fleet" {
		t.Errorf("the Local unit is confined to %q", got)
	}
}
