package e2e_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/pennant-fleet/pennant/internal/cli"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

// waitExplained waits until `pennant explain` prints all of texts, whatever the spacing.
func waitExplained(t *testing.T, w *harness.World, line string, texts ...string) {
	t.Helper()
	waitPrinted(t, w, "explain "+line, texts...)
}

func waitPrinted(t *testing.T, w *harness.World, line string, texts ...string) {
	t.Helper()
	w.Eventually("pennant "+line, func() error {
		var out bytes.Buffer
		args := append([]string{"--kubeconfig", w.Hub.Server.Kubeconfig}, strings.Fields(w.Expand(line))...)
		if status := cli.Run(t.Context(), args, &out, &out); status != 0 {
			return fmt.Errorf("exit status %d: %s", status, &out)
		}
		return w.Contains(strings.Join(strings.Fields(out.String()), " "), texts...)
	})
}

func TestExplainFollowsAChainOfWaitsAndNeverTrustsAnOldSuccess(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("edge", harness.Pull)
	w.ClusterProfile("base", "clusterSelector: {matchLabels: {name: other}}\n"+harness.PolicyRefs("base"))
	app := w.ClusterProfile("app", "dependsOn: [$NS-base]\n"+asManifest(w, "app", "settings", "one"))
	waitExplained(t, w, "$NS/edge $NS-app", "$NS-app: Waiting", "Dependency Waiting its prerequisite ClusterProfile $NS-base is Stalled: ConfigMap $NS/base does not exist")
	waitExplained(t, w, "$NS/edge $NS-base", "clusterSelector no name=other: the cluster has name=edge", "dependsOn yes ClusterProfile $NS-app depends on it", "Source Stalled")

	w.Source("base", harness.ConfigMap("base", "x"))
	w.WaitReady(app)
	w.ClusterProfile("rival", harness.PolicyRefs("app"))
	waitExplained(t, w, "$NS/edge", "ClusterProfile $NS-app Ready clusterSelector matches", "ClusterProfile $NS-rival Failed")
	waitExplained(t, w, "$NS/edge $NS-rival", "Conflict Failed", "it belongs to ClusterProfile $NS-app")

	c.StopAgent()
	w.Source("app", harness.ConfigMap("settings", "two"))
	waitExplained(t, w, "$NS/edge $NS-app", "Agent Progressing the agent has yet to report on the current revision")
	c.StartAgent()
}

func TestExplainNamesWhoHoldsUpARollout(t *testing.T) {
	w := harness.New(t)
	first, second := w.Cluster("first", harness.Pull), w.Cluster("second", harness.Push)
	profile := w.ClusterProfile("app", "maxUpdate: 1\n"+asManifest(w, "app", "settings", "one"))
	w.WaitReady(profile)

	w.Hub.Annotate(profile, names.PauseRolloutAnnotation, "true")
	waitExplained(t, w, "$NS/first $NS-app", "$NS-app: Ready")
	w.Source("app", harness.ConfigMap("Not_A_Name", "two"))
	waitExplained(t, w, "$NS/first $NS-app", "Rollout Waiting revision 2 waits, since the annotation pennant.dev/pause-rollout pauses the rollout")

	w.Hub.Annotate(profile, names.PauseRolloutAnnotation, "false")
	holder := w.WaitStatus(profile, func(s *harness.Status) error {
		if len(s.Rollout.Blocking) != 1 {
			return fmt.Errorf("%d clusters hold a slot", len(s.Rollout.Blocking))
		}
		return nil
	}).Rollout.Blocking[0].Cluster
	waiter := first.Key.String()
	if waiter == holder {
		waiter = second.Key.String()
	}
	waitExplained(t, w, waiter+" $NS-app", "revision 2 waits for a slot: maxUpdate allows 1", "cluster "+holder+" holds a slot", "Not_A_Name")
}

func TestExplainedValuesOfALiveHubAreTheReleases(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("edge", harness.Push)
	publishMirror(w, "app", "1.0.0")
	w.Source("values-edge", "{value: own, valeu: x}")
	w.Source("values-elsewhere", "value: lost")
	w.WaitReady(w.ClusterProfile("app", "helmCharts:\n"+mirrorEntry("app", "inline")+`  valuesFrom: [{kind: ConfigMap, name: "values-{{ .Cluster.metadata.name }}"}]`))
	c.WaitValue("app", "own")
	waitExplained(t, w, "values $NS/edge $NS-app", "Release $NS/app of chart $NS-app 1.0.0",
		`value "own" ConfigMap $NS/values-edge`, `overrides "inline" inline values overrides "default" chart's values.yaml`,
		"does not know valeu; did you mean value?", "ConfigMap $NS/values-elsewhere is named like the layer values-edge")
}

func TestExplainServesAReaderWithoutSecretsAndShowsAHeldWithdrawal(t *testing.T) {
	w := harness.New(t)
	w.Cluster("edge", harness.Push)
	profile := w.Profile("app", asManifest(w, "app", "settings", "one"))
	w.Hub.Annotate(profile, names.GuardCountAnnotation, "1")
	w.WaitReady(profile)
	line := "$NS/edge app --kubeconfig " + readerOf(t, w, "sveltosclusters, agentreports, profiles")
	waitExplained(t, w, line, "Profile $NS/app: Ready", "ClusterProfiles are left out", "you may not read the cluster's Assignment")

	w.Hub.Patch(profile, "spec: {clusterSelector: {matchLabels: {name: other}}}")
	waitExplained(t, w, line, "Withdrawal Waiting a withdrawal waits for 'pennant approve Profile/app -n $NS': 1 of 1 clusters")
	w.Hub.Annotate(profile, names.GuardCountAnnotation, "10")
}

func TestExplainNamesTheStageThatAPromotionWaitsIn(t *testing.T) {
	w := harness.New(t)
	w.Cluster("first", harness.Push)
	w.Cluster("second", harness.Pull)
	w.Source("app", harness.ConfigMap("settings", "one"))
	w.Hub.Apply(`
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterPromotion
metadata: {name: $NS-app}
spec:
  profileSpec: {policyRefs: [{kind: ConfigMap, namespace: $NS, name: app}]}
  stages:
  - {name: canary, clusterSelector: {matchLabels: {world: $NS, name: first}}, trigger: {manual: {}}}
  - {name: rest, clusterSelector: {matchLabels: {world: $NS}}}`)
	defer w.Hub.Delete("ClusterPromotion/$NS-app")
	waitExplained(t, w, "$NS/second ClusterPromotion/$NS-app",
		"Promotion Waiting revision 1 of ClusterPromotion $NS-app has not reached stage rest; stage canary is AwaitingApproval")
	waitExplained(t, w, "$NS/first $NS-app", "canary: Ready", "rest: NotSelected", "a cluster belongs to the first stage that selects it")
}
