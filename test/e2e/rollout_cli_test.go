package e2e_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/cli"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/steer"
)

// pennant runs a command line, and returns its stdout if it has that exit status and says every text.
func (v *wave) pennant(line string, status int, texts ...string) string {
	v.t.Helper()
	var stdout, stderr bytes.Buffer
	args := append(strings.Fields(v.Expand(line)), "--kubeconfig", v.Hub.Server.Kubeconfig)
	if got := cli.Run(v.t.Context(), args, &stdout, &stderr); got != status {
		v.t.Fatalf("pennant %s exits with %d, want %d:\n%s%s", line, got, status, &stderr, &stdout)
	}
	v.Must(v.Contains(stderr.String()+stdout.String(), texts...))
	return stdout.String()
}

func TestPipelineLearnsARolloutsOutcome(t *testing.T) {
	v := newWave(t, harness.New(t), "maxUpdate: 1"+refuseBad, push, pull)
	const app = " clusterprofile/$NS-app"
	v.publish("bad")
	v.WaitNotReady(v.profile, "the value is bad")
	v.pennant("rollout status --wait --timeout 1s"+app, 4, "No outcome within 1s")
	v.pennant("rollout status"+app, 0, "revision 2: Running", "[>>>>>>>>>>..........]", "Holding a slot:\n  $NS/c0: ")

	v.Hub.Annotate(v.profile, names.RollbackAfterAnnotation, "1s")
	var progress steer.Progress
	v.Must(json.Unmarshal([]byte(v.pennant("rollout status --wait -o json"+app, 2)), &progress))
	if progress.Outcome != steer.Failed || progress.Stages[0].Phase != string(libv1.RolloutRolledBack) || v.values() != "1 1" {
		t.Errorf("--wait ends on %+v, with the values %s", progress, v.values())
	}
	v.Hub.Annotate(v.profile, names.RollbackAfterAnnotation, "")
	v.pennant("rollout history"+app, 0, "RolledBack", "ConfigMap $NS/app", "2: cluster $NS/c0 stayed unhealthy")
	v.pennant("rollout undo"+app, 1, "rolled back already")

	v.publish("2")
	v.pennant("rollout status --wait --after 2"+app, 0, "revision 3: Succeeded")
	if v.values() != "2 2" {
		t.Errorf("--wait succeeds with the values %s", v.values())
	}
	v.Source("app", "{{ broken", names.TemplateAnnotation)
	v.WaitReason(v.profile, pennantv1.FailedReason)
	v.pennant("rollout status --wait"+app, 2, "ConfigMap $NS/app")
	v.pennant("rollout status --wait --after 3 --timeout 1s"+app, 4)
	v.pennant("rollout undo"+app, 1, "revision 3 of ClusterProfile $NS-app is complete", "ConfigMap $NS/app", "--revision 3")
	v.expectValues("2 2")
}

func TestRolloutIsSteeredFromTheCommandLine(t *testing.T) {
	v := newWave(t, harness.New(t), "", push, pull)
	const app = " ClusterProfiles.config.projectsveltos.io/$NS-app"
	v.pennant("rollout status deployment/app", 1, "is not KIND/NAME", "clusterpromotion")
	v.pennant("rollout pause profile/none -n $NS", 1, "Profile $NS/none does not exist")
	v.pennant("rollout undo"+app, 1, "nothing to undo")
	v.pennant("rollout history $NS-app", 0, "first deployment")
	v.pennant("rollout history none -n $NS", 1, `is named "none", and no Profile in namespace $NS`)
	v.pennant("rollout undo --revision 7"+app, 1, "no revision 7")
	v.pennant("rollout resume --retry"+app, 1, "no rejected revision")
	v.pennant("approve"+app, 1, "nothing of ClusterProfile $NS-app waits")

	v.pennant("rollout pause"+app, 0, "paused")
	v.publish("2")
	v.pennant("rollout status --wait --after 1"+app, 3, "the rollout is paused")
	v.pennant("rollout resume"+app, 0, "resumed")
	v.waitValues("2 2")
	v.pennant("rollout undo --wait"+app, 0, "returns from revision 2", "is rolled back. To go on")
	if v.values() != "1 1" {
		t.Errorf("undo --wait ends with the values %s", v.values())
	}
	v.pennant("rollout resume --retry"+app, 0, "again")
	v.waitValues("2 2")

	v.Hub.Annotate(v.profile, names.GuardCountAnnotation, "2")
	v.Hub.Delete(v.profile)
	v.waitHeld(2)
	v.pennant("approve --id wother"+app, 1, "not withdrawal wother")
	v.expectValues("2 2")
	v.pennant("approve"+app, 0, "2 of 2 clusters", "ConfigMap $NS/c0", "approved")
	v.waitValues("- -")
}

func TestARevisionUndoneWhileItsSourceIsBrokenStaysRejectedUntilTheFix(t *testing.T) {
	v := newWave(t, harness.New(t), "", push)
	v.publish("2")
	v.waitValues("2")
	v.pennant("rollout status --wait --after 1 $NS-app", 0)
	undoWhileBroken := func(revision string) {
		t.Helper()
		v.Source("app", "{{ broken", names.TemplateAnnotation)
		v.WaitReason(v.profile, pennantv1.FailedReason)
		v.pennant("rollout undo --wait $NS-app --revision "+revision, 0)
		v.waitValues("1")
	}

	undoWhileBroken("2")
	v.publish("2")
	v.WaitReason(v.profile, pennantv1.RolledBackReason)
	v.expectValues("1")

	v.publish("3")
	v.pennant("rollout status --wait --after 2 $NS-app", 0)
	undoWhileBroken("3")
	v.publish("4")
	v.waitValues("4")
}
