package registration_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/config/crd"
	"github.com/pennant-fleet/pennant/controllers/internal/registration"
	"github.com/pennant-fleet/pennant/controllers/internal/survey"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
	"github.com/pennant-fleet/pennant/internal/scheme"
)

const fleet = "fleet"

// hub is an API server with the controller, whose agents do nothing but get counted.
type hub struct {
	client.Client
	server *servers.Cluster
	stop   func()
	checks survey.Survey

	mu     sync.Mutex
	agents map[string]*agentRuns
	// configs holds the *rest.Config of each cluster's latest agent.
	configs sync.Map
}

type agentRuns struct {
	started, running, overlaps int
	token                      string
}

func TestRegistration(t *testing.T) {
	log.SetLogger(logr.Discard())
	h := &hub{server: sandboxtest.Cluster(t), agents: map[string]*agentRuns{}}
	must(t, h.server.Apply(t.Context(), crd.Manifest()))
	var err error
	h.Client, err = client.New(h.server.Config, client.Options{Scheme: scheme.New()})
	must(t, err)
	must(t, h.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: fleet}}))
	h.start(t)
	t.Cleanup(func() { h.stop() })

	for _, test := range []struct {
		name string
		run  func(*testing.T, *hub)
	}{
		// These two count writes, so they come before the clusters that are left failing.
		{"the hub registers itself and keeps the user's labels", testManagement},
		{"a restarted hub writes nothing and takes no verdict back", testQuietRestart},
		{"a restart changes no verdict of a check", testChecksAcrossRestart},
		{"a failing liveness check is tolerated up to the threshold", testLivenessThreshold},
		{"an outage and a failing check do not hide each other", testLivenessAndOutage},
		{"a deletion that lasts says what it waits for", testSlowDeletion},
		{"a late kubeconfig and its rotation take effect", testKubeconfigLifecycle},
		{"a token is renewed, also across a crash and a revocation", testRenewal},
		{"short tokens are renewed in time, and restart no agent", testShortTokens},
		{"a reverted Secret is not fought, and a replaced one takes over", testRevertedSecret},
		{"a Secret that somebody else manages is not written", testManagedSecret},
		{"a kubeconfig may not reach into the hub", testHostAccess},
		{"an outage is reported with the last contact", testOutage},
		{"silent clusters delay no other", testSilentClusters},
		{"an agent that returns is started again", testAgentRestart},
		{"unsupported fields are named", testUnsupportedFields},
		{"the window sets paused at its edges only", testWindow},
		{"a pull agent reaches only its own objects", testPullAccess},
		{"a pull cluster follows its heartbeats", testHeartbeats},
		{"an agent is held to a period only once it has heard of it", testHeartbeatPeriod},
		{"what vanishes is made again", testRecreation},
		{"a stranger's Secret is never granted", testForeignSecret},
		{"deletion leaves nothing and spares a namesake", testDeletion},
		{"a newcomer inherits nothing from its predecessor", testReregistration},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, h) })
	}
}

func (h *hub) start(t *testing.T) {
	t.Helper()
	must(t, registration.EnsureNamespaces(t.Context(), h, ""))
	mgr, err := manager.New(h.server.Config, manager.Options{
		Scheme: scheme.New(), Metrics: server.Options{BindAddress: "0"}, Cache: cache.Options{ByObject: registration.CacheOptions()},
	})
	must(t, err)
	must(t, registration.Setup(mgr, registration.Options{
		RunAgent: h.runAgent, ProbePeriod: 300 * time.Millisecond, HeartbeatPeriod: 100 * time.Millisecond,
		AddSurvey: func(s survey.Survey) { h.checks = s },
	}))
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- mgr.Start(ctx) }()
	h.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			panic(err)
		}
	})
}

func (h *hub) runAgent(ctx context.Context, cluster types.NamespacedName, config *rest.Config) error {
	h.configs.Store(cluster.Name, config)
	h.mu.Lock()
	runs := h.agents[cluster.Name]
	if runs == nil {
		runs = &agentRuns{}
		h.agents[cluster.Name] = runs
	}
	runs.overlaps += runs.running
	runs.started++
	runs.running++
	runs.token = config.BearerToken
	crash := cluster.Name == "crashing" && runs.started == 1
	h.mu.Unlock()
	if !crash {
		<-ctx.Done()
		// A real agent takes a while to wind down, which a successor must wait out.
		time.Sleep(100 * time.Millisecond)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	runs.running--
	return ctx.Err()
}

func (h *hub) awaitAgent(t *testing.T, cluster string, want agentRuns) {
	t.Helper()
	sandboxtest.Eventually(t, "the agent of "+cluster, func() error {
		if got := h.runsOf(cluster); got != want {
			return fmt.Errorf("got %+v, want %+v", got, want)
		}
		return nil
	})
}

func (h *hub) runsOf(cluster string) agentRuns {
	h.mu.Lock()
	defer h.mu.Unlock()
	if runs := h.agents[cluster]; runs != nil {
		return *runs
	}
	return agentRuns{}
}

func (h *hub) register(t *testing.T, name string, spec libv1.SveltosClusterSpec) *libv1.SveltosCluster {
	t.Helper()
	cluster := &libv1.SveltosCluster{ObjectMeta: named(name), Spec: spec}
	must(t, h.Create(t.Context(), cluster))
	return cluster
}

// awaitReason refreshes cluster until Ready describes its generation, with this reason and a message that holds parts.
func (h *hub) awaitReason(t *testing.T, cluster *libv1.SveltosCluster, reason string, parts ...string) {
	t.Helper()
	sandboxtest.Eventually(t, cluster.Name+" is "+reason, func() error {
		var fresh libv1.SveltosCluster
		if err := h.Get(t.Context(), client.ObjectKeyFromObject(cluster), &fresh); err != nil {
			return err
		}
		*cluster = fresh
		ready := meta.FindStatusCondition(cluster.Status.Conditions, pennantv1.ReadyCondition)
		if ready == nil || ready.Reason != reason || ready.ObservedGeneration != cluster.Generation {
			return fmt.Errorf("condition Ready is %+v at generation %d", ready, cluster.Generation)
		}
		if (ready.Status == metav1.ConditionTrue) != (reason == pennantv1.ConnectedReason) {
			return fmt.Errorf("condition Ready is %s with reason %s", ready.Status, reason)
		}
		for _, part := range parts {
			if !strings.Contains(ready.Message, part) {
				return fmt.Errorf("message %q lacks %q", ready.Message, part)
			}
		}
		return nil
	})
}

func (h *hub) patch(t *testing.T, object client.Object, patch string) {
	t.Helper()
	must(t, h.Patch(t.Context(), object, client.RawPatch(types.MergePatchType, []byte(patch))))
}

func (h *hub) awaitObject(t *testing.T, object client.Object) {
	t.Helper()
	sandboxtest.Eventually(t, fmt.Sprintf("%T %s", object, object.GetName()), func() error {
		return h.Get(t.Context(), client.ObjectKeyFromObject(object), object)
	})
}

func (h *hub) awaitGone(t *testing.T, object client.Object) {
	t.Helper()
	sandboxtest.Eventually(t, fmt.Sprintf("%T %s is gone", object, object.GetName()), func() error {
		err := h.Get(t.Context(), client.ObjectKeyFromObject(object), object)
		if err == nil {
			return errors.New("it is still there")
		}
		return client.IgnoreNotFound(err)
	})
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: fleet, Name: name} }

func management() *libv1.SveltosCluster {
	return &libv1.SveltosCluster{ObjectMeta: metav1.ObjectMeta{Namespace: names.Management().Namespace, Name: names.Management().Name}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
