package compile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/netguard"
	"github.com/pennant-fleet/pennant/internal/source"
)

const (
	onHub = "in, deploymentType: Local"
	// leak is in everything that the neighbour has.
	leak = "leaked"
)

// neighbour is the namespace team, with something for every kind of reference.
func neighbour(t *testing.T, fixtures ...string) *world {
	object := configMap(leak)
	return newWorld(t, append(fixtures, plain("a"), hubRepository, set("Namespace team", "spec: {note: leaked}"),
		set("ConfigMap team/manifest", "data: {a: "+object+"}"), set("Secret team/manifest", sourceSecret, "stringData: {a: "+object+"}"),
		set("ConfigMap team/values", "data: {values.yaml: 'note: leaked'}"), set("Secret team/values", sourceSecret, "stringData: {values.yaml: 'note: leaked'}"),
		set("ConfigMap team/patch", "data: {a: "+quote("{target: {kind: ConfigMap}, patch: '[{op: add, path: /data, value: {note: leaked}}]'}")+"}"),
		set("ConfigMap team/job", "data: {a: '{apiVersion: batch/v1, kind: Job, metadata: {name: leaked}}'}"),
		set("Secret team/login", sourceSecret, "stringData: {username: leaked, ca.crt: leaked, keyring.gpg: leaked, cosign.pub: leaked}"),
		set("GitRepository team/git", "status: {artifact: {url: 'http://flux.test/leaked', digest: 'sha256:1'}}"),
		set("HelmRepository team/charts", "spec: {url: 'https://leaked.test'}"), set("OCIRepository team/web", "spec: {url: 'oci://leaked.test/web'}"),
		set("HelmChart team/web", "spec: {chart: web, sourceRef: {kind: HelmRepository, name: charts}}"),
		holding("show", configMap("out", "all", "'{{ .MgmtResources | toJson }}'"), templated),
	)...)
}

// sawNeighbour reports whether anything of the neighbour's was deployed, shown, or sent to a server.
func (w *world) sawNeighbour() bool {
	seen := fmt.Sprintf("%s %s", w.messages(), w.fetches)
	for _, b := range w.result.Bundles {
		for _, f := range b.Features {
			for _, check := range f.Checks.Health {
				seen += string(check.Job)
			}
		}
	}
	for _, u := range w.units("") {
		seen += string(u.Content.Inline)
	}
	return strings.Contains(seen, leak)
}

func TestNoReferenceLeavesTheOwnersNamespace(t *testing.T) {
	const login = "{namespace: team, name: login}"
	resource := func(fields string) string {
		return refs("show") + ", templateResourceRefs: [{identifier: X, resource: {apiVersion: v1, " + fields + "}}]"
	}
	inTeam := func(release string) string {
		return strings.Replace(release, "namespace: fleet, name: web", "namespace: team, name: web", 1)
	}
	fleetChart := "chart: {spec: {chart: web, sourceRef: {kind: HelmRepository, namespace: fleet, name: charts}}}"
	for name, tc := range map[string]struct{ field, release string }{
		"policyRefs ConfigMap":    {field: "policyRefs: [{kind: ConfigMap, namespace: team, name: manifest}]"},
		"policyRefs Secret":       {field: "policyRefs: [{kind: Secret, namespace: team, name: manifest}]"},
		"policyRefs Flux source":  {field: "policyRefs: [{kind: GitRepository, namespace: team, name: git}]"},
		"templated namespace":     {field: `policyRefs: [{kind: ConfigMap, namespace: '{{ "team" }}', name: manifest}]`},
		"remoteURL credentials":   {field: "policyRefs: [{remoteURL: {url: 'https://files.test', secretRef: " + login + "}}]"},
		"kustomizationRefs":       {field: "kustomizationRefs: [{kind: GitRepository, namespace: team, name: git}]"},
		"chart valuesFrom":        {field: webChart("valuesFrom: [{kind: Secret, namespace: team, name: values}]")},
		"patchesFrom":             {field: refs("a") + ", patchesFrom: [{kind: ConfigMap, namespace: team, name: patch}]"},
		"template resource":       {field: resource("kind: ConfigMap, namespace: team, name: values")},
		"templated resource":      {field: resource(`kind: ConfigMap, namespace: '{{ "team" }}', name: values`)},
		"cluster-scoped resource": {field: resource("kind: Namespace, name: team")},
		"chart in a Flux source":  {field: webChart("repositoryURL: 'gitrepository://team/git/web'")},
		"templated chart URL":     {field: webChart(`repositoryURL: 'gitrepository://{{ "team" }}/git/web'`)},
		"registry credentials":    {field: webChart("registryCredentialsConfig: {credentials: " + login + "}")},
		"registry CA":             {field: webChart("registryCredentialsConfig: {ca: " + login + "}")},
		"keyring":                 {field: webChart("provenanceVerification: {keyringSecretRef: " + login + "}")},
		"cosign key":              {field: webChart("signatureVerification: {provider: PublicKey, secretRef: " + login + "}")},
		"Job of a check":          {field: "validateHealths: [{name: j, featureID: Helm, jobCheck: {jobRef: {kind: ConfigMap, namespace: team, name: job}}}]"},
		"release sourceRef":       {release: helmRelease("web", toOther, "chart: {spec: {chart: web, sourceRef: {kind: HelmRepository, namespace: team, name: charts}}}")},
		"release artifact":        {release: helmRelease("web", toOther, "chart: {spec: {chart: web, sourceRef: {kind: GitRepository, namespace: team, name: git}}}")},
		"release OCIRepository":   {release: helmRelease("web", toOther, "chartRef: {kind: OCIRepository, namespace: team, name: web}")},
		"release HelmChart":       {release: helmRelease("web", toOther, "chartRef: {kind: HelmChart, namespace: team, name: web}")},
		"release valuesFrom":      {release: inTeam(helmRelease("web", toOther, fleetChart, "valuesFrom: [{kind: Secret, name: values}]"))},
		"credentials of a bundled repository": {release: helmRelease("web", toOther, "chart: {spec: {chart: web, sourceRef: {kind: HelmRepository, namespace: team, name: own}}}") +
			"\n---\n{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {namespace: team, name: own}, spec: {url: 'https://charts.test', secretRef: {name: login}}}"},
	} {
		t.Run(name, func(t *testing.T) {
			// The administrator's profile shows that the reference works.
			for owner, reaches := range map[string]bool{"ClusterProfile admin": true, "Profile fleet/app": false, "ClusterProfile app": false} {
				field := tc.field
				if tc.release != "" {
					field = refs(onHub)
				}
				w := neighbour(t, spec(owner, onProd, field), annotate(owner, engine, "builtin"), holding("in", stream(tc.release)),
					set("SveltosCluster team/other", "metadata: {labels: {zone: west}}", "status: {ready: true}"))
				if owner == "ClusterProfile app" {
					w.apply(ofTenant(owner) + roleRequest("all", "clusterSelector: {matchExpressions: [{key: zone, operator: Exists}]}"))
				}
				if w.compile().sawNeighbour() != reaches {
					t.Errorf("%s: reaching the neighbour is not %t; messages:\n%s", owner, reaches, w.messages())
				}
			}
		})
	}
}

func TestCredentialsInTheOwnNamespaceAreNotForEverybody(t *testing.T) {
	for _, tc := range []struct {
		name, kind      string
		profile, tenant bool
	}{
		{"plain", "Opaque", true, true},
		{"edge-sveltos-kubeconfig", "Opaque", true, false},
		{"edge-ca", "cluster.x-k8s.io/secret", true, false},
		{"token", "kubernetes.io/service-account-token", false, false},
		{"pennant-assignment-edge", "pennant.dev/assignment", false, false},
	} {
		for _, field := range []string{
			refs("a") + ", templateResourceRefs: [{identifier: X, resource: {apiVersion: v1, kind: Secret, name: " + tc.name + "}}]",
			webChart("registryCredentialsConfig: {credentials: {name: " + tc.name + "}}"),
		} {
			w := newWorld(t, plain("a"), roleRequest("all", onProd), spec("Profile fleet/app", onProd, field),
				set("Secret fleet/"+tc.name, "type: "+tc.kind, "stringData: {value: x}"))
			profile := !strings.Contains(w.compile().messages(), "may read")
			tenant := !strings.Contains(w.apply(ofTenant("Profile fleet/app")).compile().messages(), "may read")
			if profile != tc.profile || tenant != tc.tenant {
				t.Errorf("Secret %s: a Profile may read it: %t; a tenant: %t", tc.name, profile, tenant)
			}
		}
	}
}

func TestAProfileWithTheHubsRightsWritesOnlyData(t *testing.T) {
	const notData = "only ConfigMaps and Secrets"
	for _, tc := range []struct{ apiVersion, kind, name, rest, says string }{
		{"v1", "ConfigMap", "x", "", ""},
		{"v1", "Secret", "x", "", ""},
		{"v1", "Secret", "x", "type: kubernetes.io/service-account-token", "may not create a Secret of type"},
		{"v1", "Secret", "x", "type: cluster.x-k8s.io/secret", "may not create a Secret of type"},
		{"v1", "Secret", "token", "", "it exists with type kubernetes.io/service-account-token"},
		{"v1", "Secret", "edge-ca", "type: Opaque", "it exists with type cluster.x-k8s.io/secret"},
		{"v1", "Secret", "plain", "", ""},
		{"v1", "Secret", "pennant-assignment-edge", "", "the hub relies on"},
		{"v1", "Secret", "edge-sveltos-kubeconfig", "", "the hub relies on"},
		{"example.com/v1", "Secret", "x", "", notData},
		{"v1", "Pod", "x", "", notData},
		{"rbac.authorization.k8s.io/v1", "RoleBinding", "x", "", notData},
		{"lib.projectsveltos.io/v1beta1", "SveltosCluster", "x", "", notData},
		{"config.projectsveltos.io/v1beta1", "Profile", "x", "", notData},
		{"kustomize.toolkit.fluxcd.io/v1", "Kustomization", "x", "", notData},
		{"helm.toolkit.fluxcd.io/v2", "HelmRelease", "x", "", notData},
	} {
		object := fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {namespace: fleet, name: %s}, %s}", tc.apiVersion, tc.kind, tc.name, tc.rest)
		w := newWorld(t, holding("in", stream(object)), spec("Profile fleet/app", onProd, refs(onHub)), set("Secret fleet/plain", "type: Opaque"),
			set("Secret fleet/token", "type: kubernetes.io/service-account-token"), set("Secret fleet/edge-ca", "type: cluster.x-k8s.io/secret")).compile().says(tc.says)
		if deployed := len(w.units(mgmt)) > 0; deployed != (tc.says == "") {
			t.Errorf("%s is deployed: %t", object, deployed)
		}
	}
}

func TestATenantsProfileRunsNoChartOnTheHubWithEitherEngine(t *testing.T) {
	for _, chosen := range []string{"flux", "builtin"} {
		w := newWorld(t, hubRepository, holding("in", stream(helmRelease("web", fromRepository))),
			spec("Profile fleet/app", onProd, refs(onHub)), annotate("Profile fleet/app", engine, chosen), ofTenant("Profile fleet/app"))
		w.expect("app on edge: !Stalled").says("run a chart on the management cluster")
	}
}

func TestAProfileBesideTheManagementClusterIsConfinedThereToo(t *testing.T) {
	for field, says := range map[string]string{
		refs("data"): "",
		refs("pod"):  "only ConfigMaps and Secrets",
		webChart():   "cannot run a chart on the management cluster",
		"validateHealths: [{name: c, featureID: Helm, version: v1, kind: Secret}]": "cannot run checks on the management cluster",
	} {
		w := newWorld(t, set("ConfigMap mgmt/data", "data: {a: "+configMap("x")+"}"), spec("Profile mgmt/app", "clusterRefs: [{name: mgmt}]", field),
			set("ConfigMap mgmt/pod", "data: {a: '{apiVersion: v1, kind: Pod, metadata: {name: x}}'}"))
		w.origin = mgmt
		if units := w.compile().says(says).units(mgmt); (len(units) == 1 && units[0].Options.Confine == "mgmt") != (says == "") {
			t.Errorf("%s gives %+v", field, units)
		}
	}
}

// guard returns that of the one fetch.
func (w *world) guard() *netguard.Guard {
	w.t.Helper()
	for _, fetch := range w.fetches {
		switch request := fetch.(type) {
		case source.ChartRequest:
			return request.Access.Guard
		case source.RemoteRequest:
			return request.Access.Guard
		case source.ArtifactRequest:
			return request.Guard
		}
	}
	w.t.Fatalf("nothing was fetched; messages:\n%s", w.messages())
	return nil
}

func TestOnlyAnAdministratorsURLsAreUnguarded(t *testing.T) {
	for _, field := range []string{
		"policyRefs: [{remoteURL: {url: 'https://files.test'}}]", "kustomizationRefs: [{remoteURL: {url: 'https://files.test'}}]",
		"policyRefs: [{kind: GitRepository, name: git}]", webChart(), refs(onHub),
	} {
		for owner, labels := range map[string]string{"ClusterProfile admin": "", "Profile fleet/app": "", "ClusterProfile app": ofTenant("ClusterProfile app")} {
			w := newWorld(t, hubRepository, roleRequest("all", onProd), holding("in", stream(helmRelease("web", fromRepository, toOther))),
				set("GitRepository fleet/git", "status: {artifact: {url: 'http://flux.test/a', digest: 'sha256:1'}}"),
				spec(owner, onProd, field), annotate(owner, engine, "builtin"), labels)
			if unguarded := w.compile().guard() == nil; unguarded != (owner == "ClusterProfile admin") {
				t.Errorf("%s with %s is unguarded: %t", owner, field, unguarded)
			}
		}
	}
}

func TestAProfileGetsOnlyItsOwnSourcesArtifactFromFlux(t *testing.T) {
	trusting := compile.New(scripts, compile.Options{ArtifactHosts: netguard.HostsOf("flux.test")})
	defer trusting.Close()
	for path, own := range map[string]bool{
		"/gitrepository/fleet/git/1.tar.gz":                        true,
		"/gitrepository/team/git/1.tar.gz":                         false,
		"/gitrepository/fleet/git/../../team/git/1.tar.gz":         false,
		"/gitrepository/fleet/git/..%2F..%2Fteam%2Fgit%2F1.tar.gz": false,
		"/gitrepository/fleet/git/..":                              false,
	} {
		w := newWorld(t, set("GitRepository fleet/git", "status: {artifact: {url: 'http://flux.test."+path+"', digest: 'sha256:1'}}"),
			spec("Profile fleet/app", onProd, "policyRefs: [{kind: GitRepository, name: git}]"))
		w.compiler = trusting
		if w.compile(); !own {
			w.says("outside its own folder, /gitrepository/fleet/git")
		} else if w.guard() != nil {
			t.Errorf("%s is kept from Flux", path)
		}
	}
}
