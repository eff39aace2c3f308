package check

import (
	"fmt"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

const (
	running   = "pending: it is running"
	succeeded = `{"status": {"startTime": "2030-01-01T00:00:00Z", "completionTime": "2030-01-01T00:00:01Z", "conditions": [
		{"type": "SuccessCriteriaMet", "status": "True"}, {"type": "Complete", "status": "True"}]}}`
	failed = `{"status": {"startTime": "2030-01-01T00:00:00Z", "conditions": [
		{"type": "FailureTarget", "status": "True"}, {"type": "Failed", "status": "True", "message": "too many retries"}]}}`
)

func (f *fixture) smokeTest() Check {
	manifest := fmt.Sprintf(`{"apiVersion": "batch/v1", "kind": "Job", "metadata": {"namespace": %q, "name": %q},
		"spec": {"template": {"spec": {"restartPolicy": "Never", "containers": [{"name": "probe", "image": "probe"}]}}}}`,
		f.namespace, strings.Repeat("smoke-test", 6))
	return Check{Check: libv1.Check{Name: "smoke", JobCheck: &libv1.JobCheck{}}, Job: []byte(manifest)}
}

func (f *fixture) jobs() dynamic.ResourceInterface {
	return f.client.Dynamic.Resource(batchv1.SchemeGroupVersion.WithResource("jobs")).Namespace(f.namespace)
}

func (f *fixture) awaitJobs(count int) (jobs []unstructured.Unstructured) {
	f.t.Helper()
	sandboxtest.Eventually(f.t, fmt.Sprintf("%d Jobs", count), func() error {
		list, err := f.jobs().List(f.t.Context(), metav1.ListOptions{})
		if err != nil {
			return err
		}
		if jobs = list.Items; len(jobs) != count {
			return fmt.Errorf("there are %d", len(jobs))
		}
		return nil
	})
	return jobs
}

func (f *fixture) finishJob(status string) types.UID {
	f.t.Helper()
	job, err := f.jobs().Patch(f.t.Context(), f.awaitJobs(1)[0].GetName(), types.MergePatchType, []byte(status), metav1.PatchOptions{}, "status")
	sandboxtest.Must(f.t, err)
	return job.GetUID()
}

func TestJobRunsOnceAfterEarlierChecksAndIsCleanedUp(t *testing.T) {
	f := newFixture(t)
	w := f.open(Deploy, "run", f.configMaps("", ""), f.smokeTest())
	w.expect("found no ConfigMap")
	f.awaitJobs(0)

	f.put("a", "up")
	w.await(running)
	f.finishJob(succeeded)
	w.await("")
	f.awaitJobs(0)
	sandboxtest.Must(t, w.Evaluate(t.Context()))
	f.awaitJobs(0)
}

func TestRestartedAgentResumesTheJobOfItsRunOnly(t *testing.T) {
	f := newFixture(t)
	f.open(Deploy, "first", f.smokeTest()).expect(running)
	f.finishJob(succeeded)

	next := f.open(Deploy, "second", f.smokeTest())
	next.expect(running)
	f.awaitJobs(2)
	next.Close()
	f.awaitJobs(1)
	f.open(Deploy, "first", f.smokeTest()).expect("")
}

func TestFailedJobStaysForAPauseAndIsThenTriedAgain(t *testing.T) {
	f := newFixture(t)
	f.recheck = 100 * time.Millisecond
	w := f.open(Deploy, "run", f.smokeTest())
	first := f.finishJob(failed)
	w.await("failed: too many retries")
	f.awaitJobs(1)

	w.await(running)
	if f.finishJob(succeeded) == first {
		t.Error("the failed Job was not replaced")
	}
	w.await("")
}

func TestJobFailsAtItsTimeout(t *testing.T) {
	f := newFixture(t)
	check := f.smokeTest()
	check.JobCheck.Timeout = &metav1.Duration{Duration: 300 * time.Millisecond}
	f.open(Deploy, "run", check).await("did not finish within 300ms")
	if deadline, _, _ := unstructured.NestedInt64(f.awaitJobs(1)[0].Object, "spec", "activeDeadlineSeconds"); deadline != 1 {
		t.Errorf("activeDeadlineSeconds = %d, so the Pods would run on", deadline)
	}
}

func TestStrangersJobIsNeitherAdoptedNorDeleted(t *testing.T) {
	f := newFixture(t)
	probe := f.open(Deploy, "run", f.smokeTest())
	name := f.awaitJobs(1)[0].GetName()
	probe.Close()
	f.awaitJobs(0)

	stranger := &unstructured.Unstructured{}
	sandboxtest.Must(t, stranger.UnmarshalJSON(f.smokeTest().Job))
	stranger.SetName(name)
	_, err := f.jobs().Create(t.Context(), stranger, metav1.CreateOptions{})
	sandboxtest.Must(t, err)
	uid := f.finishJob(succeeded)

	w := f.open(Deploy, "run", f.smokeTest())
	w.expect("that the check did not create")
	w.Close()
	f.open(Deploy, "run", f.smokeTest()).expect("that the check did not create")
	if f.awaitJobs(1)[0].GetUID() != uid {
		t.Error("the stranger's Job was replaced")
	}
}

func TestJobCheckRefusesOtherManifests(t *testing.T) {
	f := newFixture(t)
	for manifest, want := range map[string]string{
		"": "manifest is missing", "[]": "not a Kubernetes object", `{"apiVersion": "v1", "kind": "Pod"}`: "a v1 Pod, not a batch/v1 Job",
	} {
		check := f.smokeTest()
		check.Job = []byte(manifest)
		f.open(Deploy, "run", f.smokeTest(), check).expect(want)
	}
	f.awaitJobs(0)
}
