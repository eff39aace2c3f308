package e2e_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/pennant-fleet/pennant/internal/credential"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/join"
	"github.com/pennant-fleet/pennant/internal/kubeconfig"
	"github.com/pennant-fleet/pennant/internal/names"
)

func identityRef(c *harness.Cluster) string {
	return "Secret/" + c.AgentNamespace + "/" + credential.IdentityName
}

// holdingOf returns what a pull agent has stored, once it has finished joining.
func holdingOf(w *harness.World, c *harness.Cluster) (holding *credential.Holding) {
	w.Eventually("the agent's identity", func() error {
		identity, err := credential.Decode[credential.Identity](harness.Read[corev1.Secret](c.API, identityRef(c)).Data)
		if err != nil || identity.Current == nil || !identity.Current.Confirmed {
			return errors.Join(errors.New("it is not confirmed"), err)
		}
		holding = identity.Current
		return nil
	})
	return holding
}

// restartWith has the agent start from another stored identity.
func restartWith(w *harness.World, c *harness.Cluster, current *credential.Holding, pending *credential.Trade) {
	c.StopAgent()
	patchData(w, c.API, identityRef(c), credential.Encode(&credential.Identity{Cluster: c.Key.String(), Current: current, Pending: pending}))
	c.StartAgent()
}

func patchData(w *harness.World, api *harness.API, ref string, data map[string][]byte) {
	text, err := json.Marshal(data)
	w.Must(err)
	api.Patch(ref, "data: "+string(text))
}

// awaitOtherToken returns the agent's holding once its access token is not the given one.
func awaitOtherToken(w *harness.World, c *harness.Cluster, old string) (holding *credential.Holding) {
	w.Eventually("a new token", func() error {
		if holding = holdingOf(w, c); holding.Tokens.Access == old {
			return errors.New("the agent has the old one")
		}
		return nil
	})
	return holding
}

// manifestSecret picks the agent's Secret from a manifest.
func manifestSecret(w *harness.World, manifest []byte) (secret corev1.Secret) {
	for document := range bytes.SplitSeq(manifest, []byte("\n---\n")) {
		if bytes.Contains(document, []byte("\nkind: Secret\n")) {
			w.Must(yaml.Unmarshal(document, &secret))
		}
	}
	return secret
}

// registerAgain returns the Secret of a new manifest, which it does not apply.
func registerAgain(t *testing.T, w *harness.World, cluster types.NamespacedName) map[string][]byte {
	t.Helper()
	manifest, err := join.Pull(t.Context(), w.Hub.Client, w.Hub.Server.Config, join.Registration{Namespace: cluster.Namespace, Name: cluster.Name}, join.PullOptions{})
	w.Must(err)
	return manifestSecret(w, manifest).Data
}

func hubAs(w *harness.World, token string) *kubernetes.Clientset {
	config := rest.AnonymousClientConfig(w.Hub.Server.Config)
	config.BearerToken, config.QPS = token, -1
	hub, err := kubernetes.NewForConfig(config)
	w.Must(err)
	return hub
}

// awaitDead waits out the seconds for which an API server remembers a token.
func awaitDead(t *testing.T, w *harness.World, tokens ...string) {
	t.Helper()
	for i, token := range tokens {
		hub := hubAs(w, token)
		w.Eventually(fmt.Sprintf("token %d to be refused", i), func() error {
			if err := hub.RESTClient().Get().AbsPath("/api").Do(t.Context()).Error(); !apierrors.IsUnauthorized(err) {
				return errors.Join(errors.New("it is still known"), err)
			}
			return nil
		})
	}
}

func TestPullAgentsTokensReachOnlyItsOwnObjects(t *testing.T) {
	w := harness.New(t)
	own := w.Cluster("own", harness.Pull)
	other := w.Cluster("other", harness.Pull)
	w.Cluster("pushed", harness.Push)
	w.Source("app", harness.ConfigMap("{{ .Cluster.metadata.name }}", "x"), names.TemplateAnnotation)
	w.WaitProgress(w.ClusterProfile("app", harness.PolicyRefs("app")), "3/3")
	held := holdingOf(w, own).Tokens
	holdingOf(w, other)
	registerAgain(t, w, other.Key)
	bootstrap := string(registerAgain(t, w, own.Key)[credential.BootstrapKey])

	exchange := []string{"get secrets/pennant-grant-own", "patch secrets/pennant-request-own"}
	for token, want := range map[string][]string{bootstrap: exchange, held.Renewal: exchange, held.Access: {
		"get agentreports/own", "get,list,watch secrets/pennant-assignment-own", "get,update,patch leases/pennant-agent-own",
		"get,update,patch secrets/pennant-observation-own", "update,patch agentreports/status/own",
	}} {
		hub := hubAs(w, token)
		if got := rightsIn(t, w, hub); !slices.Equal(got, want) {
			t.Errorf("a token may %q, want %q", got, want)
		}
		for _, call := range trespasses(w, hub.RESTClient()) {
			if err := call.Param("dryRun", metav1.DryRunAll).Do(t.Context()).Error(); !apierrors.IsForbidden(err) {
				t.Errorf("%s is not forbidden: %v", call.URL(), err)
			}
		}
	}
	if life := kubeconfig.ClaimsOf(held.Access).Lifetime(); life != time.Hour {
		t.Errorf("the agent works with a token that lasts %s", life)
	}
	grant, err := credential.Decode[credential.Grant](harness.Read[corev1.Secret](w.Hub, "Secret/"+credential.GrantName("own")).Data)
	w.Must(err)
	if _, err := grant.Open(holdingOf(w, other).Key); err == nil || bytes.Contains(grant.Sealed, []byte(held.Access)) {
		t.Error("the Grant shows its tokens to somebody without the agent's key")
	}
}

// rightsIn lists all that a token may do in the World's namespace, beyond what every user may.
func rightsIn(t *testing.T, w *harness.World, hub *kubernetes.Clientset) (rights []string) {
	review := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: w.Name}}
	review, err := hub.AuthorizationV1().SelfSubjectRulesReviews().Create(t.Context(), review, metav1.CreateOptions{})
	w.Must(err)
	for _, rule := range review.Status.ResourceRules {
		if resource := strings.Join(rule.Resources, ","); !strings.HasPrefix(resource, "selfsubject") && resource != "clustertrustbundles" {
			rights = append(rights, strings.Join(rule.Verbs, ",")+" "+resource+"/"+strings.Join(rule.ResourceNames, ","))
		}
	}
	slices.Sort(rights)
	return rights
}

// trespasses tries every verb on each object in the World's namespace, but for those of cluster "own" that its agent uses.
func trespasses(w *harness.World, api rest.Interface) (calls []*rest.Request) {
	used := []string{
		"AgentReport/own", "Lease/pennant-agent-own", "Secret/pennant-assignment-own", "Secret/pennant-observation-own",
		"Secret/pennant-request-own", "Secret/pennant-grant-own",
	}
	for kind, group := range map[string]string{
		"Secret": "/api/v1", "ConfigMap": "/api/v1", "ServiceAccount": "/api/v1", "Lease": "/apis/coordination.k8s.io/v1",
		"Role": "/apis/rbac.authorization.k8s.io/v1", "RoleBinding": "/apis/rbac.authorization.k8s.io/v1",
		"AgentReport": "/apis/pennant.dev/v1alpha1", "SveltosCluster": "/apis/lib.projectsveltos.io/v1beta1",
	} {
		all := group + "/namespaces/" + w.Name + "/" + strings.ToLower(kind) + "s"
		calls = append(calls, api.Get().AbsPath(all), api.Post().AbsPath(all), api.Delete().AbsPath(all))
		for _, object := range w.Hub.List(kind) {
			one, byName := all+"/"+object.GetName(), "metadata.name="+object.GetName()
			calls = append(calls, api.Delete().AbsPath(one), api.Post().AbsPath(one, "token"))
			if slices.Contains(used, kind+"/"+object.GetName()) {
				continue
			}
			for _, verb := range []string{http.MethodGet, http.MethodPut, http.MethodPatch} {
				calls = append(calls, api.Verb(verb).AbsPath(one), api.Verb(verb).AbsPath(one, "status"))
			}
			calls = append(calls, api.Get().AbsPath(all).Param("fieldSelector", byName),
				api.Get().AbsPath(all).Param("fieldSelector", byName).Param("watch", "true"))
		}
	}
	return append(calls, api.Get().AbsPath("/api/v1/namespaces", names.ChunkNamespace(names.SystemNamespace), "secrets"),
		api.Get().AbsPath("/apis/config.projectsveltos.io/v1beta1/clusterprofiles"))
}

func TestAgentRenewsItsTokensAndRecoversWithoutThem(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("edge", harness.Pull)
	w.WaitReady(w.ClusterProfile("steady", detectDrift+asManifest(w, "steady", "steady", "x")))
	deployed := c.Snapshot("ConfigMap/steady")

	held := holdingOf(w, c)
	if wait := time.Until(held.RenewAt); wait < 15*time.Minute || wait > 30*time.Minute {
		t.Errorf("a token of an hour is renewed in %s", wait)
	}
	// The agent opens its watch with the old token, and renews while that runs.
	held.RenewAt = time.Now().Add(time.Second)
	restartWith(w, c, held, nil)
	held = awaitOtherToken(w, c, held.Tokens.Access)
	c.Barrier()

	// An API server answers an expired token as it does this one. The agent's clock says that it is still good.
	held.Tokens.Access = "expired"
	restartWith(w, c, held, nil)
	held = awaitOtherToken(w, c, "expired")
	c.Barrier()
	deployed.ExpectUntouched()

	// With its renewal token gone too, it takes a new manifest, but no restart.
	held.Tokens.Access, held.Tokens.Renewal = "expired", "expired"
	restartWith(w, c, held, nil)
	patchData(w, c.API, "Secret/"+c.AgentNamespace+"/"+names.HubCredentials, registerAgain(t, w, c.Key))
	awaitOtherToken(w, c, "expired")
	c.Barrier()
	deployed.ExpectUntouched()
}

func TestTradeSurvivesACrashAndKillsEveryEarlierToken(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("edge", harness.Pull)
	old := holdingOf(w, c)
	manifest := "Secret/" + c.AgentNamespace + "/" + names.HubCredentials
	first := string(harness.Read[corev1.Secret](c.API, manifest).Data[credential.BootstrapKey])
	unused := string(registerAgain(t, w, c.Key)[credential.BootstrapKey])
	bootstrap := string(registerAgain(t, w, c.Key)[credential.BootstrapKey])
	c.StopAgent()

	ask := func(proof string) (private, public []byte) {
		private, err := credential.NewKey()
		w.Must(err)
		public, err = credential.PublicKey(private)
		w.Must(err)
		request := &credential.Request{Key: public, Nonce: "lost", Proof: credential.Prove(credential.Hash(proof), public)}
		patchData(w, w.Hub, "Secret/"+credential.RequestName("edge"), credential.Encode(request))
		return private, public
	}
	grant := "Secret/" + credential.GrantName("edge")
	// Neither the old agent's renewal token nor a voided manifest admits a key.
	ask(old.Tokens.Renewal)
	ask(unused)
	// The agent asks with a new manifest's token, and crashes before it reads the answer.
	private, public := ask(bootstrap)
	w.Eventually("the hub's answer", func() error { return grantedTo(t, w, c.Key, public) })
	answered := w.Hub.Field(grant, ".metadata.uid")
	// A second holder of the same manifest is too late.
	ask(bootstrap)

	// Meanwhile the first manifest has been applied again.
	restartWith(w, c, old, &credential.Trade{Key: private, Bootstrap: bootstrap})
	awaitOtherToken(w, c, old.Tokens.Access)
	w.Hub.WaitAbsent("Secret/" + credential.InvitationName("edge"))
	if w.Hub.Field(grant, ".metadata.uid") != answered {
		t.Error("the Grant was replaced again, so another key had been admitted")
	}
	awaitDead(t, w, first, unused, bootstrap, old.Tokens.Access, old.Tokens.Renewal)
	c.RestartAgent()
	c.Barrier()
	w.Must(grantedTo(t, w, c.Key, public))
}

func grantedTo(t *testing.T, w *harness.World, cluster types.NamespacedName, key []byte) error {
	var secret corev1.Secret
	if err := w.Hub.Client.Get(t.Context(), types.NamespacedName{Namespace: cluster.Namespace, Name: credential.GrantName(cluster.Name)}, &secret); err != nil {
		return err
	}
	grant, err := credential.Decode[credential.Grant](secret.Data)
	if err == nil && (!bytes.Equal(grant.Key, key) || grant.Sealed == nil) {
		err = errors.New("the Grant has no tokens for this key")
	}
	return err
}

func TestStatusSaysHowAClusterWithoutCredentialsRejoins(t *testing.T) {
	w := harness.New(t)
	w.Hub.Apply("apiVersion: lib.projectsveltos.io/v1beta1\nkind: SveltosCluster\nmetadata: {name: edge}\nspec: {pullMode: true}")
	const cluster, advice = "SveltosCluster/edge", "run 'pennant register edge -n $NS --pull'"
	w.WaitNotReady(cluster, "it has no credentials", advice)
	registerAgain(t, w, types.NamespacedName{Namespace: w.Name, Name: "edge"})
	w.WaitNotReady(cluster, "apply the manifest or join URL to the cluster before 2")

	invitation := "Secret/" + credential.InvitationName("edge")
	patchData(w, w.Hub, invitation, credential.Encode(&credential.Invitation{Expires: time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)}))
	// This stands in for the timer that fires at the expiry.
	w.Hub.Label(cluster, "look", "again")
	w.WaitNotReady(cluster, "expired at 2020-01-02T03:04:05Z", advice)
}
