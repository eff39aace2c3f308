package registration_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/controllers/internal/registration"
	"github.com/pennant-fleet/pennant/internal/credential"
	"github.com/pennant-fleet/pennant/internal/hublink"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
	"github.com/pennant-fleet/pennant/internal/scheme"
)

// pullAgent acts on the hub with the token of one pull cluster.
type pullAgent struct {
	client.Client
	cluster *libv1.SveltosCluster
}

func (h *hub) pull(t *testing.T, name string, threshold int32) *pullAgent {
	t.Helper()
	cluster := h.register(t, name, libv1.SveltosClusterSpec{PullMode: true, ConsecutiveFailureThreshold: &threshold})
	h.awaitReason(t, cluster, pennantv1.ConnectingReason, "has not reported")
	var request authenticationv1.TokenRequest
	must(t, h.SubResource("token").Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: named(names.Agent(name))}, &request))
	config := rest.AnonymousClientConfig(h.server.Config)
	config.BearerToken = request.Status.Token
	c, err := client.New(config, client.Options{Scheme: scheme.New(), Mapper: h.RESTMapper()})
	must(t, err)
	sandboxtest.Eventually(t, "the authorizer knows the agent's role", func() error {
		return c.Get(t.Context(), client.ObjectKeyFromObject(cluster), &pennantv1.AgentReport{})
	})
	return &pullAgent{Client: c, cluster: cluster}
}

func (a *pullAgent) report(t *testing.T, status string) {
	t.Helper()
	must(t, a.Status().Patch(t.Context(), &pennantv1.AgentReport{ObjectMeta: named(a.cluster.Name)}, merge(`{"status": `+status+`}`)))
}

func (a *pullAgent) beat(t *testing.T, at time.Time) {
	t.Helper()
	patch := fmt.Sprintf(`{"spec": {"renewTime": %q}}`, at.UTC().Format(metav1.RFC3339Micro))
	must(t, a.Patch(t.Context(), &coordinationv1.Lease{ObjectMeta: named(names.Agent(a.cluster.Name))}, merge(patch)))
}

func merge(patch string) client.Patch { return client.RawPatch(types.MergePatchType, []byte(patch)) }

func secret(name string) *corev1.Secret { return &corev1.Secret{ObjectMeta: named(name)} }

// pullObjects lists all that the hub makes for a pull cluster with one page of each sort.
func pullObjects(namespace, cluster string) []client.Object {
	in := func(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: namespace, Name: name} }
	agent, exchange := in(names.Agent(cluster)), in(credential.Exchange(cluster))
	return []client.Object{
		&corev1.Secret{ObjectMeta: in(names.Observation(cluster))},
		&corev1.Secret{ObjectMeta: in(names.ReportPage(cluster, 0))},
		&corev1.Secret{ObjectMeta: in(names.ObservationPage(cluster, 0))},
		&coordinationv1.Lease{ObjectMeta: agent},
		&rbacv1.Role{ObjectMeta: agent},
		&rbacv1.RoleBinding{ObjectMeta: agent},
		&rbacv1.RoleBinding{ObjectMeta: metav1.ObjectMeta{
			Namespace: names.ChunkNamespace(names.SystemNamespace), Name: names.Joined("pennant-agent", namespace, cluster),
		}},
		&corev1.ServiceAccount{ObjectMeta: agent},
		&corev1.Secret{ObjectMeta: in(credential.RequestName(cluster))},
		&rbacv1.Role{ObjectMeta: exchange},
		&rbacv1.RoleBinding{ObjectMeta: exchange},
		&corev1.ServiceAccount{ObjectMeta: exchange},
		&pennantv1.AgentReport{ObjectMeta: in(cluster)},
	}
}

func (h *hub) wantPages(t *testing.T, namespace, cluster string) {
	t.Helper()
	report := &pennantv1.AgentReport{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: cluster}}
	h.awaitObject(t, report)
	must(t, h.Status().Patch(t.Context(), report, merge(`{"status": {"pagesWanted": {"report": 1, "observation": 1}}}`)))
	for _, object := range pullObjects(namespace, cluster) {
		h.awaitObject(t, object)
	}
}

// agentActions lists what an agent has to be able to do to the objects of a cluster.
func agentActions(ctx context.Context, c client.Client, cluster string) map[string]func() error {
	write := merge(`{"data": {"a": "YQ=="}}`)
	return map[string]func() error{
		"get the Assignment": func() error {
			return c.Get(ctx, client.ObjectKeyFromObject(secret(names.Assignment(cluster))), &corev1.Secret{})
		},
		"list the Assignment": func() error {
			return c.List(ctx, &corev1.SecretList{}, client.InNamespace(fleet), client.MatchingFields{"metadata.name": names.Assignment(cluster)})
		},
		"write the observation":     func() error { return c.Patch(ctx, secret(names.Observation(cluster)), write) },
		"write a report page":       func() error { return c.Patch(ctx, secret(names.ReportPage(cluster, 0)), write) },
		"write an observation page": func() error { return c.Patch(ctx, secret(names.ObservationPage(cluster, 0)), write) },
		"get the report": func() error {
			return c.Get(ctx, client.ObjectKey{Namespace: fleet, Name: cluster}, &pennantv1.AgentReport{})
		},
		"write the report": func() error {
			return c.Status().Patch(ctx, &pennantv1.AgentReport{ObjectMeta: named(cluster)}, merge(`{}`))
		},
		"renew the Lease": func() error {
			return c.Patch(ctx, &coordinationv1.Lease{ObjectMeta: named(names.Agent(cluster))}, merge(`{}`))
		},
	}
}

func testPullAccess(t *testing.T, h *hub) {
	ctx := t.Context()
	agent := h.pull(t, "edge", 3)
	h.pull(t, "neighbour", 3)
	chunk := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: names.ChunkNamespace(names.SystemNamespace), Name: "chunk"}}
	must(t, h.Create(ctx, chunk))
	for _, cluster := range []string{"edge", "neighbour"} {
		must(t, h.Create(ctx, secret(names.Assignment(cluster))))
		h.wantPages(t, fleet, cluster)
	}

	for what, action := range agentActions(ctx, agent, "edge") {
		sandboxtest.Eventually(t, "the agent may "+what, action)
	}
	must(t, agent.Get(ctx, client.ObjectKeyFromObject(chunk), chunk))

	forbidden := agentActions(ctx, agent, "neighbour")
	forbidden["list Secrets"] = func() error { return agent.List(ctx, &corev1.SecretList{}, client.InNamespace(fleet)) }
	forbidden["list chunks"] = func() error { return agent.List(ctx, &corev1.SecretList{}, client.InNamespace(chunk.Namespace)) }
	forbidden["write a chunk"] = func() error { return agent.Update(ctx, chunk) }
	forbidden["write its Assignment"] = func() error { return agent.Patch(ctx, secret(names.Assignment("edge")), merge(`{}`)) }
	forbidden["create a page"] = func() error { return agent.Create(ctx, secret(names.ReportPage("edge", 1))) }
	forbidden["delete its observation"] = func() error { return agent.Delete(ctx, secret(names.Observation("edge"))) }
	forbidden["label its cluster"] = func() error { return agent.Patch(ctx, agent.cluster, merge(`{}`)) }
	for what, action := range forbidden {
		if err := action(); !apierrors.IsForbidden(err) {
			t.Errorf("%s: got error %v, want Forbidden", what, err)
		}
	}

	agent.report(t, `{"pagesWanted": {"report": 0, "observation": 2}}`)
	sandboxtest.Eventually(t, "the agent may write its second page", func() error {
		return agent.Patch(ctx, secret(names.ObservationPage("edge", 1)), merge(`{}`))
	})
	if err := agent.Patch(ctx, secret(names.ReportPage("edge", 0)), merge(`{"data": null}`)); err != nil {
		t.Errorf("emptying a page that is no longer wanted: %v", err)
	}
}

func testHeartbeats(t *testing.T, h *hub) {
	agent := h.pull(t, "beating", 100_000)
	cluster := agent.cluster
	agent.report(t, `{"kubernetesVersion": "v1.32.7-eks-5d4a308"}`)
	h.awaitReason(t, cluster, pennantv1.ConnectedReason)
	if !cluster.Status.Ready || cluster.Labels[names.VersionLabel] != "v1.32.7" || cluster.Status.AgentLastReportTime == nil {
		t.Errorf("after the first report: labels %v, status %+v", cluster.Labels, cluster.Status)
	}

	// Neither a clock that is ahead nor one that is behind may fool the hub.
	agent.beat(t, time.Now().AddDate(1, 0, 0))
	h.patch(t, cluster, `{"spec": {"consecutiveFailureThreshold": 2}}`)
	h.awaitReason(t, cluster, pennantv1.UnreachableReason, "stopped sending heartbeats", "last contact 2")
	if !cluster.Status.Ready || cluster.Status.AgentLastReportTime.After(time.Now()) {
		t.Errorf("after the agent fell silent: %+v", cluster.Status)
	}
	h.patch(t, cluster, `{"spec": {"consecutiveFailureThreshold": 100000}}`)
	agent.beat(t, time.Now().AddDate(-1, 0, 0))
	h.awaitReason(t, cluster, pennantv1.ConnectedReason)
}

func testHeartbeatPeriod(t *testing.T, h *hub) {
	slow, clock := h.pull(t, "slow", 2), h.pull(t, "clock", 10)
	lease := &coordinationv1.Lease{ObjectMeta: named(names.Agent("slow"))}
	h.patch(t, lease, `{"metadata": {"annotations": {"`+hublink.PeriodAnnotation+`": "1h"}}, "spec": {"leaseDurationSeconds": 3600}}`)
	sandboxtest.Eventually(t, "the Lease asks for the hub's period", func() error {
		must(t, h.Get(t.Context(), client.ObjectKeyFromObject(lease), lease))
		if asked := lease.Annotations[hublink.PeriodAnnotation]; asked != "100ms" {
			return fmt.Errorf("it asks for %q", asked)
		}
		return nil
	})
	slow.report(t, `{"kubernetesVersion": "v1.32.7"}`)
	h.awaitReason(t, slow.cluster, pennantv1.ConnectedReason)
	clock.report(t, `{"kubernetesVersion": "v1.32.7"}`)
	h.awaitReason(t, clock.cluster, pennantv1.UnreachableReason)
	// It has been silent for longer than the other, but has yet to hear of the shorter period.
	h.awaitReason(t, slow.cluster, pennantv1.ConnectedReason)
	must(t, slow.Patch(t.Context(), lease, merge(`{"spec": {"leaseDurationSeconds": null}}`)))
	h.awaitReason(t, slow.cluster, pennantv1.UnreachableReason)
}

func testRecreation(t *testing.T, h *hub) {
	h.pull(t, "fragile", 3)
	h.wantPages(t, fleet, "fragile")
	shared := &rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Namespace: names.ChunkNamespace(names.SystemNamespace), Name: "pennant-chunk-reader"}}
	for _, object := range append(pullObjects(fleet, "fragile"), shared) {
		must(t, h.Delete(t.Context(), object))
		h.awaitObject(t, object)
	}

	request := secret(credential.RequestName("fragile"))
	h.patch(t, request, `{"immutable": true}`)
	sandboxtest.Eventually(t, "a frozen Request can be written again", func() error {
		return h.Patch(t.Context(), request, merge(`{"data": {"a": "YQ=="}}`))
	})

	role := &rbacv1.Role{ObjectMeta: named(names.Agent("fragile"))}
	h.patch(t, role, `{"metadata": {"labels": null}, "rules": [{"apiGroups": [""], "resources": ["secrets"], "verbs": ["*"]}]}`)
	sandboxtest.Eventually(t, "the widened role is put right", func() error {
		h.awaitObject(t, role)
		if len(role.Labels) == 0 || len(role.Rules[0].ResourceNames) == 0 {
			return fmt.Errorf("labels %v, rules %v", role.Labels, role.Rules)
		}
		return nil
	})
}

func testForeignSecret(t *testing.T, h *hub) {
	foreign := secret(names.Observation("clash"))
	must(t, h.Create(t.Context(), foreign))
	cluster := h.register(t, "clash", libv1.SveltosClusterSpec{PullMode: true})
	h.awaitReason(t, cluster, pennantv1.FailedReason, foreign.Name, "type Opaque")
	h.awaitGone(t, &rbacv1.Role{ObjectMeta: named(names.Agent("clash"))})

	must(t, registration.Cleanup(t.Context(), h, "", client.ObjectKeyFromObject(cluster)))
	must(t, h.Delete(t.Context(), foreign))
	h.awaitReason(t, cluster, pennantv1.ConnectingReason)
}

func testDeletion(t *testing.T, h *hub) {
	ctx := t.Context()
	namesake := &libv1.SveltosCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "prod"}, Spec: libv1.SveltosClusterSpec{PullMode: true}}
	must(t, h.Create(ctx, namesake))
	h.wantPages(t, "default", "prod")
	spared := pullObjects("default", "prod")
	cluster := h.pull(t, "prod", 3).cluster
	h.wantPages(t, fleet, "prod")
	assignment := secret(names.Assignment("prod"))
	assignment.Labels = map[string]string{names.ClusterLabel: "prod"}
	must(t, h.Create(ctx, assignment))

	// With the controller stopped, Cleanup has to do it all.
	h.patch(t, cluster, `{"metadata": {"finalizers": ["`+names.Finalizer+`"]}}`)
	h.stop()
	must(t, h.Delete(ctx, cluster))
	must(t, registration.Cleanup(ctx, h, "", client.ObjectKeyFromObject(cluster)))
	for _, object := range append(spared, assignment) {
		must(t, h.Get(ctx, client.ObjectKeyFromObject(object), object))
	}
	h.start(t)

	// A cluster without a finalizer is swept by the controller.
	h.setKubeconfig(t, "unguarded", newEndpoint(t).kubeconfig("token: a"))
	unguarded := h.register(t, "unguarded", libv1.SveltosClusterSpec{})
	h.awaitAgent(t, "unguarded", agentRuns{started: 1, running: 1, token: "a"})
	must(t, h.Delete(ctx, unguarded))
	h.awaitAgent(t, "unguarded", agentRuns{started: 1, token: "a"})
	for _, object := range append(pullObjects(fleet, "prod"), pullObjects(fleet, "unguarded")...) {
		h.awaitGone(t, object)
	}
}

func testReregistration(t *testing.T, h *hub) {
	old := h.pull(t, "reborn", 100_000)
	old.report(t, `{"kubernetesVersion": "v1.30.0"}`)
	h.awaitReason(t, old.cluster, pennantv1.ConnectedReason)
	account := &corev1.ServiceAccount{ObjectMeta: named(names.Agent("reborn"))}
	h.awaitObject(t, account)
	oldAccount := account.UID
	must(t, old.Patch(t.Context(), secret(names.Observation("reborn")), merge(`{"metadata": {"finalizers": ["example.com/squat"]}}`)))

	h.stop()
	must(t, h.Delete(t.Context(), old.cluster))
	cluster := h.register(t, "reborn", libv1.SveltosClusterSpec{PullMode: true})
	h.start(t)
	h.awaitReason(t, cluster, pennantv1.ConnectingReason, "has not reported")
	h.awaitObject(t, account)
	if account.UID == oldAccount {
		t.Error("the old ServiceAccount remains, and with it the old agent's token")
	}
}
