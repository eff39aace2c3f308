package events_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

const (
	selectedNames = ".status.selectedClusterRefs[*].name"
	onlyTheSet    = "clusterSelector: {}\nsetRefs: [$NS]\n"
)

// applySet creates or replaces a ClusterSet or Set called $NS over the World's clusters.
func applySet(t *testing.T, w *harness.World, kind string, maxReplicas int) string {
	w.Hub.Apply(fmt.Sprintf(`
apiVersion: lib.projectsveltos.io/v1beta1
kind: %s
metadata: {name: $NS}
spec: {clusterSelector: $SELECT, maxReplicas: %d}`, kind, maxReplicas))
	ref := kind + "/$NS"
	t.Cleanup(func() { w.Hub.Delete(ref) })
	return ref
}

// namedAfterCluster returns policyRefs that deploy ConfigMap on-<cluster>.
func namedAfterCluster(w *harness.World) string {
	w.Source("app", harness.ConfigMap("on-{{ .Cluster.metadata.name }}", "x"), names.TemplateAnnotation)
	return harness.PolicyRefs("app")
}

func TestSetFailsOverAndWithdrawsWhenTheClusterReturns(t *testing.T) {
	w := harness.New(t)
	a, b := w.Cluster("a", harness.Push, harness.Proxied), w.Cluster("b", harness.Pull)
	set := applySet(t, w, "ClusterSet", 1)
	profile := w.ClusterProfile("app", onlyTheSet+namedAfterCluster(w))
	a.WaitPresent("ConfigMap/on-a")
	w.WaitReady(profile, "1 cluster")
	w.WaitReady(set, "selected 1 of 2")
	b.ExpectAbsent("ConfigMap/on-b")

	a.CutOff()
	b.WaitPresent("ConfigMap/on-b")
	w.WaitProgress(profile, "1/1")
	w.WaitNotReady(profile, "cluster $NS/a", "unreachable")
	a.Get("ConfigMap/on-a")

	a.Link.Restore()
	a.WaitAbsent("ConfigMap/on-a")
	w.WaitReady(profile, "1 cluster")
	if got := w.Hub.Field(set, selectedNames); got != "b" {
		t.Errorf("after the return of a, the selection is %q", got)
	}
}

func TestSetKeepsAMemberThatIsDownUntilThereIsAReplacement(t *testing.T) {
	w := harness.New(t)
	a, b := w.Cluster("a", harness.Push, harness.Proxied), w.Cluster("b", harness.Push, harness.Proxied)
	set := applySet(t, w, "ClusterSet", 1)
	w.Hub.WaitField(set, selectedNames, "a")
	b.CutOff()
	a.CutOff()
	w.WaitReason(set, pennantv1.UnreachableReason, "no healthy replacement", "$NS/a")
	w.Hub.WaitField(set, selectedNames, "a")

	w.Cluster("c", harness.Push)
	w.Hub.WaitField(set, selectedNames, "c")
	w.Eventually("an Event about the failover", func() error {
		var events corev1.EventList
		w.Must(w.Hub.Client.List(t.Context(), &events))
		var notes []string
		for _, event := range events.Items {
			notes = append(notes, event.Message)
		}
		return w.Contains(strings.Join(notes, "\n"), "down: $NS/a; selected instead: $NS/c")
	})
}

func TestProfileFollowsTheSetOfItsNamespace(t *testing.T) {
	w := harness.New(t)
	w.Hub.Namespace("$NS-other")
	w.Cluster("foreign", harness.Push, harness.InNamespace("$NS-other"))
	a, b := w.Cluster("a", harness.Push), w.Cluster("b", harness.Pull)
	profile := w.Profile("app", onlyTheSet+namedAfterCluster(w))
	w.WaitWarning(profile, "Set $NS/$NS does not exist")
	set := applySet(t, w, "Set", 0)
	w.WaitReason(set, pennantv1.NoClustersReason, "maxReplicas")
	w.WaitWarning(profile, "maxReplicas is zero or unset")

	applySet(t, w, "Set", 3)
	w.WaitProgress(profile, "2/2")
	w.Hub.WaitField(set, ".status.matchingClusterRefs[*].name", "a b")
	applySet(t, w, "Set", 1)
	b.WaitAbsent("ConfigMap/on-b")
	a.Get("ConfigMap/on-a")

	w.Hub.Delete(a.Ref)
	b.WaitPresent("ConfigMap/on-b")
}

func TestTriggerWatchesTheClusterThatItsSetSelects(t *testing.T) {
	w := harness.New(t)
	a, b := w.Cluster("a", harness.Pull), w.Cluster("b", harness.Push)
	applySet(t, w, "ClusterSet", 1)
	w.EventSource("namespace", "resourceSelectors: [{group: '', version: v1, kind: Namespace, name: $NS}]")
	trigger := w.EventTrigger("app", "sourceClusterSelector: {}\nclusterSetRefs: [$NS]\neventSourceName: $NS-namespace\n"+namedAfterCluster(w))
	a.WaitPresent("ConfigMap/on-a")
	w.WaitReady(trigger, "1 cluster")

	w.Hub.Label(a.Ref, "world", "")
	b.WaitPresent("ConfigMap/on-b")
	a.WaitAbsent("ConfigMap/on-a")
}

func TestSelectionOutlivesARestartAndTheLossOfItsSet(t *testing.T) {
	w := harness.Exclusive(t)
	b := w.Cluster("b", harness.Push)
	set := applySet(t, w, "ClusterSet", 1)
	profile := w.ClusterProfile("app", onlyTheSet+namedAfterCluster(w))
	w.WaitReady(profile)
	// From here on, a choice made afresh would fall on a.
	a := w.Cluster("a", harness.Push)
	w.WaitReady(set, "selected 1 of 2")
	stored, deployed, passedOver := w.Hub.Snapshot(set), b.Snapshot("ConfigMap/on-b"), a.Record("ConfigMap/on-a")
	w.RestartHub()
	b.Barrier()
	stored.ExpectUntouched()

	w.Hub.Delete(set)
	w.WaitWarning(profile, "ClusterSet $NS does not exist")

	w.StopHub()
	applySet(t, w, "ClusterSet", 1)
	w.Hub.PatchStatus(b.Ref, "status: {ready: null, connectionStatus: null, conditions: null}")
	w.StartHub()
	w.Hub.WaitField(set, selectedNames, "b")
	w.WaitReady(profile)
	deployed.ExpectUntouched()
	passedOver.ExpectNeverPresent()
}

func TestWarningOfAMissingPrerequisiteFollowsItsExistence(t *testing.T) {
	w := harness.New(t)
	dependent := w.ClusterProfile("app", "dependsOn: [$NS-base]")
	w.WaitWarning(dependent, "ClusterProfile $NS-base does not exist")
	base := w.ClusterProfile("base", "")
	w.Hub.WaitField(dependent, ".status.warnings", "")
	w.Hub.Delete(base)
	w.WaitWarning(dependent, "ClusterProfile $NS-base does not exist")
}
