package health

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/controllers/internal/notify"
	"github.com/pennant-fleet/pennant/controllers/internal/survey"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

const fleetSize = 15_000

func clusterID(i int) assignment.Cluster { return assignment.Cluster(fmt.Sprintf("fleet/c%05d", i)) }

func addonsCheck(name string) libv1.LivenessCheck {
	return libv1.LivenessCheck{Name: name, Type: libv1.LivenessTypeAddons}
}

func scriptCheck(name, healthCheck string) libv1.LivenessCheck {
	return libv1.LivenessCheck{Name: name, Type: libv1.LivenessTypeHealthCheck, LivenessSourceRef: &corev1.ObjectReference{Name: healthCheck}}
}

// planOf knows the HealthChecks pods and broken.
func planOf(checks ...libv1.LivenessCheck) *plan {
	object := &libv1.ClusterHealthCheck{ObjectMeta: metav1.ObjectMeta{Name: "hc", Generation: 1}, Spec: libv1.ClusterHealthCheckSpec{
		ClusterSelector: metav1.LabelSelector{MatchLabels: map[string]string{"env": "prod"}}, LivenessChecks: checks,
	}}
	return newPlan(object, map[string]*source{
		"pods":   {object: &libv1.HealthCheck{ObjectMeta: metav1.ObjectMeta{Name: "pods"}}, questionName: "pods"},
		"broken": {invalid: errors.New("line 1")},
	})
}

func factsOf(id assignment.Cluster, addons pennantv1.State) survey.Facts {
	return survey.Facts{
		ID: id, Addons: survey.Addons{State: addons, Owner: assignment.Ref{Kind: "ClusterProfile", Name: "mesh"}, Message: "cause"},
		Cluster: &libv1.SveltosCluster{
			ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"env": "prod"}},
			Status:     libv1.SveltosClusterStatus{Ready: true, ConnectionStatus: libv1.ConnectionHealthy},
		},
	}
}

// listener is a recipient that keeps its record in the stored form.
type listener struct {
	mu       sync.Mutex
	data     map[string][]byte
	stores   int
	attempts []time.Time
	messages []notify.Message
	// refusal fails each attempt, and unstorable each store.
	refusal, unstorable error
}

// locked is for a test's use of the fields, since an outbox that a timer wakes is not ordered after it.
func (l *listener) locked(use func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	use()
}

func (l *listener) refuse(err error) { l.locked(func() { l.refusal = err }) }

func (l *listener) sender(context.Context) (notify.Sender, error) {
	return func(_ context.Context, message notify.Message) error {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.attempts = append(l.attempts, time.Now()); l.refusal == nil {
			l.messages = append(l.messages, message)
		}
		return l.refusal
	}, nil
}

func (l *listener) load(context.Context) (record, error) {
	if l.data == nil {
		return nil, nil
	}
	return decodeRecord(l.data)
}

func (l *listener) store(ctx context.Context, told record) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.unstorable != nil {
		return l.unstorable
	}
	l.stores++
	l.data, err = told.encode(ctx)
	return err
}

// rig is a board with one outbox, on a virtual clock.
type rig struct {
	*listener
	t      *testing.T
	plan   *plan
	board  *board
	outbox *outbox
	stop   func()
}

func withRig(t *testing.T, body func(*rig), checks ...libv1.LivenessCheck) {
	// The coders of records are shared by the process, and would belong to the bubble that used them first.
	data, _ := record{}.encode(t.Context())
	if _, err := decodeRecord(data); err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		if checks == nil {
			checks = append(checks, addonsCheck("addons"))
		}
		r := &rig{listener: &listener{}, t: t, plan: planOf(checks...), stop: func() {}}
		r.restart()
		r.board.warmUp()
		body(r)
	})
}

// restart loses all but the record and the failure in status. The board is cold afterwards.
func (r *rig) restart() {
	r.stop()
	synctest.Wait()
	failure := ""
	if r.outbox != nil {
		failure = r.failure()
	}
	r.board = newBoard()
	r.board.follow(r.plan, nil)
	r.outbox = newOutbox(r.board, r.listener, failure, func() {})
	ctx, stop := context.WithCancel(r.t.Context())
	r.stop = stop
	go r.outbox.run(ctx)
	synctest.Wait()
}

func (r *rig) hear(facts survey.Facts) {
	if r.board.hear(r.plan, facts, time.Now()) {
		r.outbox.ring()
	}
}

// hold puts a cluster's add-ons in a state, and lets time pass.
func (r *rig) hold(cluster int, addons pennantv1.State, d time.Duration) {
	r.hear(factsOf(clusterID(cluster), addons))
	r.pass(d)
}

func (r *rig) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (r *rig) failure() string { return r.outbox.standing.Load().failure }

// expect checks the titles of the messages since the last call.
func (r *rig) expect(totals ...string) {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	var got []string
	for _, message := range r.messages {
		got = append(got, strings.TrimPrefix(message.Title, "ClusterHealthCheck hc: "))
	}
	if r.messages = nil; !slices.Equal(got, totals) {
		r.t.Fatalf("got messages %q, want %q", got, totals)
	}
}
