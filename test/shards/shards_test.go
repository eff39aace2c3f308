//go:build unix

package shards_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

const (
	pacedSpec = `
maxUpdate: 2
policyRefs: [{kind: ConfigMap, namespace: $NS, name: app}]
validateHealths:
- name: value
  featureID: Resources
  version: v1
  kind: ConfigMap
  namespace: $NS
  script: |
    function evaluate()
      return {healthy = obj.data == nil or obj.data.value ~= "bad", message = "the value is bad"}
    end`
	triggerSpec = `
sourceClusterSelector: {matchLabels: {world: $NS, name: far}}
destinationClusterSelector: $SELECT
eventSourceName: $NS-requests
oneForEvent: true
policyRefs: [{kind: ConfigMap, namespace: $NS, name: answer}]`
)

// story has a paced profile, one with Local parts, a plain one, one from a URL, and a trigger from the cluster far to all.
type story struct {
	*fleet
	// far has a sharding key, and a replica that is dedicated to it.
	far                                 *harness.Cluster
	dedicated                           *replica
	app, local, extra, fetched, trigger string
}

// TestReplicasComeAndGo is one story, because each step needs what the last one left.
func TestReplicasComeAndGo(t *testing.T) {
	s := &story{fleet: &fleet{World: harness.Exclusive(t), t: t, replicas: map[string]*replica{}}}
	s.deployUnsharded()
	passwords := s.Hub.Snapshot("ConfigMap/password-c0", "ConfigMap/password-far")
	for _, step := range []struct {
		title string
		run   func()
	}{
		{"Replicas take over from a single hub and from each other, and write no Assignment.", s.joinOneByOne},
		{"Events and Local parts cross from one replica to another.", s.crossShards},
		{"A killed replica's clusters count for the guard and the finalizer, and pass to the others.", s.killDedicated},
		{"A leader that is frozen in a rollout is replaced, the limit holds, and it writes nothing on waking.", s.freezeLeader},
		{"A single hub takes over again, and writes no Assignment.", s.returnToOne},
	} {
		t.Log(step.title)
		if step.run(); t.Failed() {
			t.FailNow()
		}
	}
	passwords.ExpectUntouched()
}

func (s *story) deployUnsharded() {
	for n := range 4 {
		s.clusters = append(s.clusters, s.Cluster(fmt.Sprintf("c%d", n), harness.Push))
	}
	s.far = s.Cluster("far", harness.Push)
	s.clusters = append(s.clusters, s.far, s.Cluster("pull", harness.Pull))
	s.Hub.Annotate(s.far.Ref, names.ShardKeyAnnotation, "distant")

	s.publish("app", "1")
	s.publish("extra", "1")
	s.publish("password", "{{ randAlpha 12 }}")
	s.publish("local", "1")
	s.Source("answer", harness.ConfigMap("{{ .MatchingResource.Name }}-{{`{{ .Cluster.metadata.name }}`}}", "granted"),
		names.InstantiateAnnotation, names.TemplateAnnotation)
	s.app, s.extra = s.ClusterProfile("app", pacedSpec), s.ClusterProfile("extra", harness.PolicyRefs("extra"))
	s.local = s.ClusterProfile("local", `policyRefs:
- {kind: ConfigMap, namespace: $NS, name: password, deploymentType: Local}
- {kind: ConfigMap, namespace: $NS, name: local, deploymentType: Local}`)
	s.serve(harness.ConfigMap("fetched-{{ .Cluster.metadata.name }}", "1"))
	s.fetched = s.ClusterProfile("fetched", "policyRefs: [{remoteURL: {url: $CHARTS/$NS/install, interval: 1h, template: true}}]")
	s.Hub.Annotate(s.fetched, names.GuardCountAnnotation, strconv.Itoa(len(s.clusters)))
	s.EventSource("requests", "resourceSelectors: [{group: '', version: v1, kind: Secret, namespace: $NS, selector: {matchLabels: {role: request}}}]")
	s.trigger = s.EventTrigger("answer", triggerSpec)
	s.request("first")
	s.waitAtRest()
}

// serve sets what the URL holds.
func (s *story) serve(content string) {
	s.Fleet.Charts.Serve(s.Name+"/install", []byte(s.Expand(content)))
}

// request has far ask for a ConfigMap in every cluster.
func (s *story) request(name string) {
	s.t.Helper()
	s.far.Apply("{apiVersion: v1, kind: Secret, metadata: {name: " + name + ", labels: {role: request}}}")
	s.waitEverywhere(name, "granted")
}

// waitAtRest returns when no Assignment has anything more to record.
func (s *story) waitAtRest() {
	s.t.Helper()
	for _, owner := range []string{s.app, s.local, s.fetched, s.trigger} {
		s.WaitReady(owner)
		s.waitRollout(owner, "it complete", func(r libv1.Rollout) bool { return r.Phase == libv1.RolloutComplete })
	}
	s.awaitCompiled(s.local)
}

func (s *story) joinOneByOne() {
	s.WaitReady(s.extra)
	stored := s.assignments()
	s.StopHub()
	first := s.join()
	if layout := s.settle(s.local); holder(layout, s.far) != first.id {
		s.t.Errorf("with no replica for its key, far is served by %q", holder(layout, s.far))
	}
	s.join()
	s.dedicated = s.join("--shard-key=distant")
	layout := s.settle(s.local)
	for _, c := range append(slices.Clone(s.clusters), s.Management()) {
		if dedicated := holder(layout, c) == s.dedicated.id; dedicated != (c == s.far) {
			s.t.Errorf("%s is served by %s, and the dedicated replica is %s", c.Key, holder(layout, c), s.dedicated.id)
		}
	}
	s.awaitQuiet()
	stored.ExpectUntouched()
	s.WaitProgress(s.app, "6/6")
}

func (s *story) crossShards() {
	s.request("second")
	s.far.Delete("Secret/first")
	s.waitEverywhere("first", "-")
	s.publish("local", "2")
	for _, c := range s.clusters {
		s.Hub.WaitValue("local-"+c.Key.Name, "2")
	}
	s.waitAtRest()
}

func (s *story) killDedicated() {
	// Without far, the withdrawal would be too small to be held.
	s.Hub.Annotate(s.extra, names.GuardCountAnnotation, strconv.Itoa(len(s.clusters)))
	s.awaitCompiled(s.extra)
	extras, answers := s.record("extra"), s.record("second")
	s.awaitMetric("pennant_shards_waiting 0")
	s.dedicated.Signal(syscall.SIGKILL)
	delete(s.replicas, s.dedicated.id)
	s.Hub.Delete(s.extra)
	s.awaitMetric("pennant_shards_waiting 1")
	s.WaitReason(s.extra, pennantv1.ApprovalNeededReason, "6 of 6 clusters", "ConfigMap $NS/extra-c0")
	// The hold also outlasts a handover. The heir is the first to find the URL empty, and must not be the only one.
	s.serve("# nothing\n")
	held := s.Status(s.extra).Rollout.HeldWithdrawal
	s.dedicated = s.join("--shard-key=distant")
	s.settle(s.local)
	s.WaitReason(s.extra, pennantv1.ApprovalNeededReason, "6 of 6 clusters", held.ID)
	s.WaitReason(s.fetched, pennantv1.ApprovalNeededReason, "6 of 6 clusters")
	for _, recording := range extras {
		recording.ExpectNeverAbsent()
	}
	s.waitValues("fetched", "1 1 1 1 1 1")
	s.Hub.Annotate(s.fetched, names.ApproveAnnotation, s.Status(s.fetched).Rollout.HeldWithdrawal.ID)
	s.waitEverywhere("fetched", "-")

	s.Hub.Annotate(s.extra, names.ApproveAnnotation, rollout.ApproveDeletion)
	s.Hub.WaitAbsent(s.extra)
	if left := s.values("extra"); left != "- - - - - -" {
		s.t.Errorf("the profile has gone, and has left %s", left)
	}
	s.request("third")
	for _, recording := range answers {
		recording.ExpectNeverAbsent()
	}
}

func (s *story) freezeLeader() {
	leader := s.replicas[s.settle(s.local).Leader]
	s.waitAtRest()
	apps := s.record("app")
	s.publish("app", "bad")
	stuck := func(r libv1.Rollout) bool { return r.Updating == 2 && r.Waiting == 4 && len(r.Blocking) == 2 }
	s.waitRollout(s.app, "two to block", stuck)
	s.waitValues("app", "bad bad 1 1 1 1")
	stored := s.assignments()

	leader.Signal(syscall.SIGSTOP)
	delete(s.replicas, leader.id)
	s.settle(s.app)
	s.waitRollout(s.app, "two to block", stuck)
	stored.ExpectUntouched()

	s.Hub.Annotate(s.app, names.RollbackAfterAnnotation, "1s")
	s.WaitReason(s.app, pennantv1.RolledBackReason, "was rolled back")
	s.waitEverywhere("app", "1")
	s.Hub.Annotate(s.app, names.RollbackAfterAnnotation, "")
	s.awaitCompiled(s.app)
	s.publish("app", "2")
	s.waitEverywhere("app", "2")
	s.waitAtRest()

	// To the frozen process, every one of those changes is news.
	stored, status := s.assignments(), s.Hub.Snapshot(s.app)
	leader.Signal(syscall.SIGCONT)
	if err := leader.WaitExit(); err == nil {
		s.t.Error("the replica that lost its Lease ended without an error")
	}
	stored.ExpectUntouched()
	status.ExpectUntouched()
	for n, recording := range apps {
		want := []string{"1", "2"}
		if n < 2 {
			want = []string{"1", "bad", "1", "2"}
		}
		if got := recording.Values(".data.value"); !slices.Equal(got, want) {
			s.t.Errorf("%s had the values %q, want %q", s.clusters[n].Key, got, want)
		}
	}
}

func (s *story) returnToOne() {
	stored := s.assignments()
	for id, r := range s.replicas {
		r.Terminate()
		delete(s.replicas, id)
		break
	}
	s.settle(s.local)
	// It has to wait for the last replica.
	s.StartHub()
	s.Eventually("the single hub to wait", func() error {
		log, err := os.ReadFile(s.Fleet.HubLog)
		s.Must(err)
		if !strings.Contains(string(log), "Waiting for the replicas") {
			return errors.New("it has not said so")
		}
		return nil
	})
	if s.awaitQuiet(); len(s.documents()) == 0 {
		s.t.Error("it has taken over from a replica that runs")
	}
	for _, r := range s.replicas {
		r.Terminate()
	}
	s.awaitCompiled(s.local)
	stored.ExpectUntouched()
	if left := s.documents(); len(left) > 0 {
		s.t.Errorf("the replicas have left %q", left)
	}
}
