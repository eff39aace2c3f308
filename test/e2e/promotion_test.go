package e2e_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/promotion"
	"github.com/pennant-fleet/pennant/internal/revision"
	"github.com/pennant-fleet/pennant/internal/sandbox/fluxcrds"
)

const appPromotion = "ClusterPromotion/$NS-app"

// applyPromotion applies $NS-app as Flux would. profileSpec is YAML in flow style, and each stage comes from stageOf.
func applyPromotion(w *harness.World, profileSpec string, stages ...string) {
	w.Hub.Apply(fmt.Sprintf(`{apiVersion: config.projectsveltos.io/v1beta1, kind: ClusterPromotion, metadata: {name: $NS-app},
  spec: {profileSpec: {%s}, stages: [%s]}}`, profileSpec, strings.Join(stages, ", ")))
}

// stageOf selects the World's clusters whose label env is one of envs.
func stageOf(name, envs, trigger string) string {
	return fmt.Sprintf("{name: %s, clusterSelector: {matchLabels: {world: $NS}, matchExpressions: [{key: env, operator: In, values: [%s]}]}, trigger: {%s}}", name, envs, trigger)
}

func devAndProd(w *harness.World) (dev, prod *harness.Cluster) {
	return w.Cluster("dev", harness.Push, harness.Labelled("env", "dev")), w.Cluster("prod", harness.Pull, harness.Labelled("env", "prod"))
}

func promotionOf(w *harness.World) *configv1.ClusterPromotion {
	return harness.Read[configv1.ClusterPromotion](w.Hub, appPromotion)
}

// approveDev waits until the latest revision awaits approval in stage dev, and approves it.
func approveDev(w *harness.World) {
	w.Eventually("the latest revision to go on", func() error {
		p := promotionOf(w)
		if stages := p.Status.Stages; len(stages) > 0 && stages[0].PromotedRevision == p.Status.Revision {
			return nil
		} else if len(stages) > 0 && stages[0].Phase == configv1.StageAwaitingApproval {
			w.Hub.Annotate(appPromotion, promotion.ApproveAnnotation, promotion.Approval(p, "dev", stages[0].Revision))
		}
		return fmt.Errorf("the stages are %+v", p.Status.Stages)
	})
}

func revisionSecret(w *harness.World, number int64) string {
	return "Secret/" + names.SystemNamespace + "/" + revision.SecretName(promotion.ID{Promotion: w.Name + "-app", Number: number})
}

// publishSources makes every kind of source hold value.
func publishSources(w *harness.World, value, chartVersion string) {
	w.Source("plain", harness.ConfigMap("plain", value))
	w.Source("zoned", harness.ConfigMap("zoned", value+`{{ get .Cluster.metadata.labels "zone" }}`)+harness.ConfigMap("read", `{{ (getResource "facts").data.value }}`), names.TemplateAnnotation)
	w.Hub.Apply(harness.ConfigMap("facts", value))
	w.Source("values", "value: "+value)
	w.Source("patches", fmt.Sprintf(`{target: {name: patched}, patch: '[{op: add, path: /data/value, value: %s}]'}`, value))
	w.Hub.Apply(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: secret}, type: %s, stringData: {all: %q}}",
		names.SourceSecret, w.Expand(harness.ConfigMap("secret", value)+harness.ConfigMap("patched", "unpatched"))))
	w.Fleet.Charts.Serve(w.Name+"/install", []byte(w.Expand(harness.ConfigMap("remote", value))))
	publishArtifact(w, "GitRepository", fileTree{"app/git.yaml": harness.ConfigMap("git", value)})
	publishMirror(w, "chart", chartVersion, harness.ConfigMap("ranged", value))
}

func TestLaterStageKeepsEverySourceUntilItIsPromoted(t *testing.T) {
	w := harness.Exclusive(t)
	dev, prod := devAndProd(w)
	waitAll := func(c *harness.Cluster, value string) {
		t.Helper()
		for _, name := range []string{"plain", "read", "secret", "patched", "remote", "git", "chart", "ranged"} {
			c.WaitValue(name, value)
		}
	}
	w.Hub.Apply(fluxcrds.Manifest())
	publishSources(w, "one", "1.0.0")
	applyPromotion(w, `policyRefs: [{kind: ConfigMap, name: plain}, {kind: ConfigMap, name: zoned}, {kind: Secret, name: secret},
    {kind: GitRepository, name: repo, path: app}, {remoteURL: {url: $CHARTS/$NS/install, interval: 1s}}],
  templateResourceRefs: [{identifier: facts, resource: {apiVersion: v1, kind: ConfigMap, name: facts}}],
  patchesFrom: [{kind: ConfigMap, name: patches}],
  helmCharts: [{repositoryURL: $CHARTS, repositoryName: sandbox, chartName: $NS-chart, chartVersion: 1.x, releaseName: chart, releaseNamespace: $NS,
    valuesFrom: [{kind: ConfigMap, name: values}]}]`, stageOf("dev", "dev", "manual: {}"), stageOf("prod", "prod", ""))
	approveDev(w)
	w.WaitReady(appPromotion, "revision 1")
	waitAll(prod, "one")
	kept := prod.Snapshot("ConfigMap/plain", "ConfigMap/read", "ConfigMap/secret", "ConfigMap/patched", "ConfigMap/remote", "ConfigMap/git", "Release/chart")

	atRest := w.Hub.Snapshot(appPromotion, "ClusterProfile/$NS-app-dev", "ClusterProfile/$NS-app-prod", revisionSecret(w, 1))
	w.RestartHub()
	dev.Barrier()
	prod.Barrier()
	atRest.ExpectUntouched()

	// The restart resolves the range anew, and leaves the hub only what it stored.
	publishSources(w, "two", "1.1.0")
	dev.WaitValue("plain", "two")
	w.RestartHub()
	waitAll(dev, "two")
	w.WaitReason(appPromotion, pennantv1.ApprovalNeededReason, "stage dev")

	w.Hub.Label(prod.Ref, "zone", "west")
	prod.WaitValue("zoned", "onewest")
	// To the stage prod this is a new cluster, for which nothing has been rendered.
	w.Hub.Label(dev.Ref, "env", "prod")
	waitAll(dev, "one")
	kept.ExpectUntouched()

	approveDev(w)
	waitAll(prod, "two")
	w.WaitReady(appPromotion)
	w.Hub.WaitAbsent(revisionSecret(w, 1))
}

func TestStageFinishesItsRevisionAlthoughTheSourceChangesAgain(t *testing.T) {
	w := harness.New(t)
	label := harness.Labelled("env", "prod")
	prod := []*harness.Cluster{w.Cluster("push", harness.Push, label), w.Cluster("pull", harness.Pull, label)}
	var check string
	for _, c := range prod {
		check = switchCheck(c, "validateHealths", "Resources")
		openSwitch(c, "validatehealths")
	}
	checks, err := yaml.YAMLToJSON([]byte(check))
	w.Must(err)
	w.Source("app", harness.ConfigMap("app", "one"))
	applyPromotion(w, "maxUpdate: 1, "+harness.PolicyRefs("app")+", "+string(checks[1:len(checks)-1]), stageOf("dev", "dev", "manual: {}"), stageOf("prod", "prod", ""))
	approveDev(w)
	w.WaitReady(appPromotion)

	for _, c := range prod {
		c.Patch("ConfigMap/validatehealths", "data: {value: shut}")
	}
	w.Source("app", harness.ConfigMap("app", "two"))
	w.WaitReason(appPromotion, pennantv1.ApprovalNeededReason, "dev=2")
	approveDev(w)
	w.Hub.WaitField("ClusterProfile/$NS-app-prod", ".status.rollout['updating','waiting']", "1 1")
	w.Source("app", harness.ConfigMap("app", "three"))
	w.WaitReason(appPromotion, pennantv1.ApprovalNeededReason, "dev=3")
	for _, c := range prod {
		openSwitch(c, "validatehealths")
	}
	w.WaitProgress("ClusterProfile/$NS-app-prod", "2/2")
	for _, c := range prod {
		fieldIs(t, c.API, "ConfigMap/app", ".data.value", "two")
	}
}

func TestOnlyChangesToWhatIsDeployedMakeARevision(t *testing.T) {
	w := harness.New(t)
	dev, prod := devAndProd(w)
	w.Hub.Apply(fluxcrds.Manifest())
	signIn := func(token string) {
		w.Hub.Apply(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: login}, type: %s, stringData: {username: hub, password: %s}}", names.SourceSecret, token))
	}
	signIn("first")
	publishMirror(w, "chart", "1.0.0")
	w.Fleet.Charts.Serve(w.Name+"/install", []byte(w.Expand(harness.ConfigMap("remote", "x"))))
	publishArtifact(w, "GitRepository", fileTree{"app/git.yaml": harness.ConfigMap("git", "x")})
	applyPromotion(w, `policyRefs: [{kind: GitRepository, name: repo, path: app}, {remoteURL: {url: $CHARTS/$NS/install, secretRef: {name: login}}},
    {kind: ConfigMap, name: 'for-{{ .Cluster.metadata.name }}', optional: true}],
  helmCharts: [{repositoryURL: $CHARTS, repositoryName: sandbox, chartName: $NS-chart, chartVersion: 1.0.0, releaseName: chart, releaseNamespace: $NS,
    registryCredentialsConfig: {credentials: {name: login}}}]`, stageOf("dev", "dev", "manual: {}"), stageOf("prod", "prod", ""))
	approveDev(w)
	w.WaitReady(appPromotion, "revision 1")

	signIn("second")
	elsewhere := publishArtifact(w, "GitRepository", fileTree{"app/git.yaml": harness.ConfigMap("git", "x"), "README.md": "news"})
	w.Eventually("the commit to be fetched", func() error {
		if w.Fleet.Charts.Requests(elsewhere) == 0 {
			return errors.New("there has been no request")
		}
		return nil
	})
	dev.Barrier()
	w.Source("for-prod", harness.ConfigMap("own", "x"))
	w.WaitReason(appPromotion, pennantv1.ApprovalNeededReason, "revision 2")
	if got, want := fmt.Sprint(promotionOf(w).Status.History[1].Causes), w.Expand("[ConfigMap $NS/for-prod (created)]"); got != want {
		t.Errorf("the causes are %s, want %s", got, want)
	}
	prod.Barrier()
	prod.ExpectAbsent("ConfigMap/own")
	approveDev(w)
	prod.WaitValue("own", "x")
}

func TestApprovedServesOneRevisionAndIsResetUnlessGitHoldsIt(t *testing.T) {
	const approved = ".spec.stages[0].trigger.manual.approved"
	w := harness.New(t)
	_, prod := devAndProd(w)
	apply := func(trigger string) {
		applyPromotion(w, harness.PolicyRefs("app"), stageOf("dev", "dev", trigger), stageOf("prod", "prod", ""))
	}
	w.Source("app", harness.ConfigMap("app", "one"))
	apply("manual: {}")
	w.WaitReason(appPromotion, pennantv1.ApprovalNeededReason, "dev=1")
	w.Must(w.Hub.Client.Patch(t.Context(), promotionOf(w), client.RawPatch(types.JSONPatchType,
		[]byte(`[{"op": "add", "path": "/spec/stages/0/trigger/manual/approved", "value": true}]`)), client.FieldOwner("kubectl-patch")))
	prod.WaitValue("app", "one")
	w.Hub.WaitField(appPromotion, approved, "")

	w.Source("app", harness.ConfigMap("app", "two"))
	w.WaitReason(appPromotion, pennantv1.ApprovalNeededReason, "dev=2")
	apply("manual: {approved: true}")
	prod.WaitValue("app", "two")
	w.Source("app", harness.ConfigMap("app", "three"))
	w.WaitReason(appPromotion, pennantv1.ApprovalNeededReason, "dev=3", "does not count")
	fieldIs(t, w.Hub, appPromotion, approved, "true")
	apply("manual: {approved: true}")
	prod.Barrier()
	fieldIs(t, prod.API, "ConfigMap/app", ".data.value", "two")
}

func TestPromotionIsSteeredFromTheCommandLine(t *testing.T) {
	const app = " clusterpromotion/$NS-app"
	w := harness.New(t)
	v := &wave{World: w, t: t}
	dev, prod := devAndProd(w)
	w.Source("app", harness.ConfigMap("app", "one"))
	applyPromotion(w, harness.PolicyRefs("app"), stageOf("dev", "dev", "manual: {}"), stageOf("prod", "prod", ""))
	v.pennant("rollout status --wait"+app, 3, "dev=1")
	v.pennant("approve"+app, 0, "revision 1")
	v.pennant("rollout status --wait"+app, 0)

	v.pennant("rollout pause"+app, 0)
	w.Source("app", harness.ConfigMap("app", "two"))
	w.WaitReason(appPromotion, pennantv1.PausedReason, "revision 2")
	v.pennant("rollout resume"+app, 0)
	v.pennant("rollout status --wait"+app, 3, "dev=2")
	v.pennant("approve"+app, 0)
	v.pennant("rollout status --wait"+app, 0)
	fieldIs(t, prod.API, "ConfigMap/app", ".data.value", "two")

	v.pennant("rollout undo"+app, 0)
	dev.WaitValue("app", "one")
	prod.WaitValue("app", "one")
	w.Hub.WaitField(appPromotion, ".status.history[1].phase", "RolledBack")
	v.pennant("rollout history"+app, 0, "RolledBack", "ConfigMap $NS/app")
	v.pennant("rollout status --wait"+app, 2)

	w.Source("app", harness.ConfigMap("app", "three"))
	w.Hub.WaitField(appPromotion, ".status.stages[0]['revision','phase']", "3 AwaitingApproval")
	v.pennant("rollout status --wait"+app, 3, "dev=3")
	v.pennant("approve"+app, 0)
	v.pennant("rollout status --wait"+app, 0)
	fieldIs(t, prod.API, "ConfigMap/app", ".data.value", "three")
}

func TestChecksGateAStageAndARollbackStopsThePromotion(t *testing.T) {
	w := harness.New(t)
	dev, prod := devAndProd(w)
	w.Source("app", harness.ConfigMap("app", "one"))
	w.Source("smoke", harness.ConfigMap("smoke", "x"))
	dev.Apply(harness.ConfigMap("verdict", "shut"))
	dev.Label("ConfigMap/verdict", "switch", "verdict")
	applyPromotion(w, harness.PolicyRefs("app"), stageOf("dev", "dev", `auto: {preHealthCheckDeployment: [{kind: ConfigMap, name: smoke}],
  postDelayHealthChecks: [{name: verdict, featureID: Helm, version: v1, kind: ConfigMap, namespace: $NS,
    labelFilters: [{key: switch, operation: Has}], evaluateCEL: [{name: open, rule: 'resource.data.value == "open"'}]}]}`), stageOf("prod", "prod", ""))
	w.WaitNotReady(appPromotion, "its checks have not passed", "verdict")
	dev.WaitPresent("ConfigMap/smoke")
	prod.ExpectAbsent("ConfigMap/app")
	openSwitch(dev, "verdict")
	w.WaitReady(appPromotion)
	dev.WaitAbsent("ConfigMap/smoke")

	w.Hub.Annotate(appPromotion, names.RollbackAfterAnnotation, "1s")
	w.Hub.WaitField("ClusterProfile/$NS-app-dev", `.metadata.annotations.pennant\.dev/rollback-after`, "1s")
	w.WaitReady("ClusterProfile/$NS-app-dev")
	w.Source("app", harness.ConfigMap("app", "bad")+harness.ConfigMap("Not_A_Name", "x"))
	w.WaitReason(appPromotion, pennantv1.RolledBackReason, "stage dev, revision 2")
	dev.WaitValue("app", "one")
	fieldIs(t, prod.API, "ConfigMap/app", ".data.value", "one")

	w.Hub.Annotate(appPromotion, names.RollbackAfterAnnotation, "")
	w.Source("app", harness.ConfigMap("app", "mended"))
	prod.WaitValue("app", "mended")
}

func TestEditingStagesNeverEmptiesACluster(t *testing.T) {
	w := harness.New(t)
	dev, prod := devAndProd(w)
	w.Source("app", harness.ConfigMap("app", "one"))
	// The check cannot pass where the add-on stays.
	const gone = `, postDeleteChecks: [{name: gone, featureID: Resources, version: v1, kind: ConfigMap, namespace: $NS,
    evaluateCEL: [{name: gone, rule: 'resource.metadata.name != "app"'}]}]`
	w.Source("record", harness.ConfigMap("record-{{ .Cluster.metadata.name }}", "one"), names.TemplateAnnotation)
	apply := func(stages ...string) {
		applyPromotion(w, "policyRefs: [{kind: ConfigMap, name: record, deploymentType: Local}, {kind: ConfigMap, name: app}]"+gone, stages...)
	}

	// Both stages select dev.
	apply(stageOf("dev", "dev", ""), stageOf("rest", "dev, prod", ""))
	w.WaitReady(appPromotion)
	w.WaitWarning(appPromotion, "stage rest leaves out", "$NS/dev")
	w.WaitProgress("ClusterProfile/$NS-app-rest", "1/1")
	recordings := []*harness.Recording{dev.Record("ConfigMap/app"), prod.Record("ConfigMap/app"), w.Hub.Record("ConfigMap/record-prod")}

	// The cluster prod moves to a stage that has no revision yet.
	apply(stageOf("dev", "dev", ""), stageOf("qa", "qa", "manual: {}"), stageOf("live", "prod, edge", ""))
	w.WaitReason(appPromotion, pennantv1.ApprovalNeededReason, "qa=1")
	w.WaitNotReady("ClusterProfile/$NS-app-rest", "waiting for ClusterProfile $NS-app-live to take over")
	w.Hub.Annotate(appPromotion, promotion.ApproveAnnotation, "qa=1")
	w.Hub.WaitAbsent("ClusterProfile/$NS-app-rest")
	w.WaitReady(appPromotion)

	w.Hub.Label(dev.Ref, "env", "edge")
	w.WaitProgress("ClusterProfile/$NS-app-live", "2/2")
	for _, recording := range recordings {
		recording.ExpectNeverAbsent()
	}

	w.Hub.Delete(appPromotion)
	w.Hub.WaitAbsent(appPromotion, revisionSecret(w, 1))
	prod.ExpectAbsent("ConfigMap/app")
}

func TestLostRevisionRemovesNothingAndPreservedProfilesStayPinned(t *testing.T) {
	const devProfile, prodProfile = "ClusterProfile/$NS-app-dev", "ClusterProfile/$NS-app-prod"
	w := harness.New(t)
	dev, prod := devAndProd(w)
	w.Source("app", harness.ConfigMap("app", "one"))
	applyPromotion(w, harness.PolicyRefs("app"), stageOf("dev", "dev", "manual: {}"), stageOf("prod", "prod", ""))
	approveDev(w)
	w.WaitReady(appPromotion)
	kept := prod.Snapshot("ConfigMap/app")

	w.Hub.Delete(revisionSecret(w, 1))
	w.WaitNotReady(prodProfile, "revision $NS-app/1", "missing")
	w.Source("app", harness.ConfigMap("app", "two"))
	dev.WaitValue("app", "two")
	prod.Barrier()
	kept.ExpectUntouched()
	approveDev(w)
	w.WaitReady(appPromotion)
	latest := revisionSecret(w, promotionOf(w).Status.Revision)

	w.Hub.Patch(appPromotion, "spec: {preserveClusterProfilesOnDelete: true}")
	w.Hub.Delete(appPromotion)
	w.Hub.WaitAbsent(appPromotion)
	w.Source("app", harness.ConfigMap("app", "three"))
	w.Hub.Annotate(devProfile, promotion.RevisionAnnotation, "")
	dev.WaitValue("app", "three")
	prod.Barrier()
	fieldIs(t, prod.API, "ConfigMap/app", ".data.value", "two")
	w.Hub.Delete(devProfile, prodProfile)
	w.Hub.WaitAbsent(devProfile, prodProfile, latest)
}
