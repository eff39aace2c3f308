package registration_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/kube"
	kubeconfigs "github.com/pennant-fleet/pennant/internal/kubeconfig"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

// issuer is a managed cluster that grants tokens of any lifetime, which a real one does not.
type issuer struct {
	endpoint

	mu                sync.Mutex
	granted, asked    time.Duration
	forbids           bool
	tokens            []string
	revoked, lastUsed string
}

func newIssuer(t *testing.T, granted time.Duration) *issuer {
	s := &issuer{granted: granted}
	s.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		switch token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "); {
		case token == s.revoked:
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/echo":
			_, _ = fmt.Fprint(w, token)
		case r.URL.Path == "/version":
			s.probes.Add(1)
			s.lastUsed = token
			_, _ = fmt.Fprint(w, `{"gitVersion": "v1.33.2"}`)
		case r.URL.Path != "/api/v1/namespaces/system/serviceaccounts/hub/token":
			_, _ = fmt.Fprint(w, `{"status": {"allowed": true, "userInfo": {"username": "a-person"}}}`)
		case s.forbids:
			http.Error(w, "echoing "+token, http.StatusForbidden)
		default:
			var request authenticationv1.TokenRequest
			_ = json.NewDecoder(r.Body).Decode(&request)
			s.asked = time.Duration(*request.Spec.ExpirationSeconds) * time.Second
			s.tokens = append(s.tokens, accountToken(s.granted, len(s.tokens)))
			_, _ = fmt.Fprintf(w, `{"status": {"token": %q}}`, s.tokens[len(s.tokens)-1])
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func accountToken(lifetime time.Duration, serial int) string {
	now := time.Now()
	claims := fmt.Appendf(nil, `{"sub": "system:serviceaccount:system:hub", "iat": %d, "exp": %d}`, now.Unix(), now.Add(lifetime).Unix())
	return fmt.Sprintf("header.%s.%d", base64.RawURLEncoding.EncodeToString(claims), serial)
}

func (s *issuer) with(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// awaitUse waits until exactly count tokens have been granted, and the cluster is probed with the last.
func (s *issuer) awaitUse(t *testing.T, count int) (token string) {
	t.Helper()
	sandboxtest.Eventually(t, fmt.Sprintf("token %d in use", count), func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		if token = s.lastUsed; len(s.tokens) != count || token != s.tokens[count-1] {
			return fmt.Errorf("%d are granted, and %s is in use", len(s.tokens), token)
		}
		return nil
	})
	return token
}

func renewing(interval time.Duration) libv1.SveltosClusterSpec {
	return libv1.SveltosClusterSpec{TokenRequestRenewalOption: &libv1.TokenRequestRenewalOption{
		RenewTokenRequestInterval: metav1.Duration{Duration: interval}, SANamespace: "system", SAName: "hub",
	}}
}

func (h *hub) awaitRenewal(t *testing.T, cluster *libv1.SveltosCluster, status metav1.ConditionStatus, part string) {
	t.Helper()
	sandboxtest.Eventually(t, "the renewal of "+cluster.Name, func() error {
		must(t, h.Get(t.Context(), client.ObjectKeyFromObject(cluster), cluster))
		got := meta.FindStatusCondition(cluster.Status.Conditions, "TokenRenewal")
		if got == nil || got.Status != status || got.ObservedGeneration != cluster.Generation || !strings.Contains(got.Message, part) {
			return fmt.Errorf("its condition is %+v", got)
		}
		return nil
	})
}

func (h *hub) awaitShared(t *testing.T, cluster, key, token string) {
	t.Helper()
	sandboxtest.Eventually(t, "the token under "+key, func() error {
		secret := &corev1.Secret{ObjectMeta: named(names.Kubeconfig(cluster))}
		h.awaitObject(t, secret)
		config, err := kubeconfigs.Parse(secret.Data[key])
		if err == nil && kubeconfigs.User(config).Token != token {
			return fmt.Errorf("it is %s", kubeconfigs.User(config).Token)
		}
		return err
	})
}

func testRenewal(t *testing.T, h *hub) {
	s := newIssuer(t, 90*time.Minute)
	cluster := h.push(t, "renewed", &s.endpoint, renewing(time.Hour))
	first := s.awaitUse(t, 1)
	h.awaitShared(t, "renewed", "re-kubeconfig", first)
	h.awaitRenewal(t, cluster, metav1.ConditionTrue, "next renewal")
	last, err := time.Parse(time.RFC3339, cluster.Status.LastReconciledTokenRequestAt)
	must(t, err)
	h.awaitRenewal(t, cluster, metav1.ConditionTrue, last.Add(50*time.Minute).Format(time.RFC3339))
	s.with(func() {
		if s.asked != 90*time.Minute || cluster.Spec.KubeconfigKeyName != "re-kubeconfig" {
			t.Errorf("asked for %s, and the key in use is %q", s.asked, cluster.Spec.KubeconfigKeyName)
		}
	})

	// This is also what a crash after the renewal's first write leaves.
	h.stop()
	h.patch(t, &corev1.Secret{ObjectMeta: named(names.Kubeconfig("renewed"))}, `{"data": {"re-kubeconfig": null}}`)
	h.patch(t, cluster, `{"spec": {"kubeconfigKeyName": null}}`)
	h.start(t)
	h.awaitShared(t, "renewed", "re-kubeconfig", first)
	s.awaitProbes(t, 2)
	s.awaitUse(t, 1)

	// The kubeconfig that the renewals began with still works.
	s.with(func() { s.revoked = first })
	h.awaitShared(t, "renewed", "re-kubeconfig", s.awaitUse(t, 2))

	kept := &corev1.Secret{ObjectMeta: named("pennant-token-renewed")}
	h.awaitObject(t, kept)
	// Format 1, which every later release has to open.
	if keys := slices.Sorted(maps.Keys(kept.Data)); !slices.Equal(keys, []string{"format", "origin", "previous", "renewed", "token"}) || string(kept.Data["format"]) != "1" {
		t.Errorf("the token is stored under %q, in format %s", keys, kept.Data["format"])
	}
	h.patch(t, kept, `{"stringData": {"format": "99"}}`)
	sandboxtest.Eventually(t, "the refusal of a newer format", func() error {
		must(t, h.Get(t.Context(), client.ObjectKeyFromObject(cluster), cluster))
		if ready := meta.FindStatusCondition(cluster.Status.Conditions, pennantv1.ReadyCondition); !strings.Contains(ready.Message, "format version 99") {
			return fmt.Errorf("its condition is %+v", ready)
		}
		return nil
	})

	h.patch(t, cluster, `{"spec": {"tokenRequestRenewalOption": null}}`)
	h.awaitGone(t, kept)
}

func testShortTokens(t *testing.T, h *hub) {
	s := newIssuer(t, time.Second)
	given := accountToken(2*time.Second, -1)
	h.setKubeconfig(t, "fleeting", s.kubeconfig("token: "+given))
	spec := renewing(24 * time.Hour)
	spec.TokenRequestRenewalOption.SANamespace, spec.TokenRequestRenewalOption.SAName = "", ""
	spec.TokenRequestRenewalOption.KubeconfigKeyName = "any-key"
	cluster := h.register(t, "fleeting", spec)
	t.Cleanup(func() { must(t, h.Delete(context.WithoutCancel(t.Context()), cluster)) })

	sandboxtest.Eventually(t, "two renewals", func() (err error) {
		s.with(func() {
			if s.forbids = len(s.tokens) >= 2; !s.forbids {
				err = fmt.Errorf("%d so far", len(s.tokens))
			}
		})
		return err
	})
	h.awaitRenewal(t, cluster, metav1.ConditionFalse, "403 Forbidden; the token in use expire")
	h.awaitReason(t, cluster, pennantv1.ConnectedReason, "token renewal fails: asking for a token of ServiceAccount system/hub")
	if text := fmt.Sprint(cluster.Status); strings.Contains(text, "header.") {
		t.Errorf("status shows a token: %s", text)
	}
	var count int
	s.with(func() { s.forbids, s.granted, count = false, time.Hour, len(s.tokens) })
	latest := s.awaitUse(t, count+1)
	h.awaitShared(t, "fleeting", "any-key", latest)
	h.awaitRenewal(t, cluster, metav1.ConditionTrue, "next renewal")
	// Whatever the agent was doing went on through all of that.
	h.awaitAgent(t, "fleeting", agentRuns{started: 1, running: 1, token: given})
	config, _ := h.configs.Load("fleeting")
	agent, err := kube.NewClient(config.(*rest.Config))
	must(t, err)
	if sent, err := agent.REST.Get().AbsPath("/echo").DoRaw(t.Context()); string(sent) != latest {
		t.Errorf("the agent sends %s (%v), and not the latest token", sent, err)
	}
}

func testRevertedSecret(t *testing.T, h *hub) {
	s := newIssuer(t, time.Hour)
	spec := renewing(time.Hour)
	spec.TokenRequestRenewalOption.KubeconfigKeyName = "any-key"
	cluster := h.push(t, "reverted", &s.endpoint, spec)
	h.awaitShared(t, "reverted", "any-key", s.awaitUse(t, 1))
	h.awaitRenewal(t, cluster, metav1.ConditionTrue, "next renewal")

	s.with(func() { s.revoked = "hunter2" })
	h.setKubeconfig(t, "reverted", s.kubeconfig("token: hunter2"))
	s.awaitProbes(t, 3)
	s.awaitUse(t, 1)
	h.awaitShared(t, "reverted", "any-key", "hunter2")

	replacement := accountToken(time.Hour, -1)
	h.setKubeconfig(t, "reverted", s.kubeconfig("token: "+replacement))
	sandboxtest.Eventually(t, "the replacement in use", func() (err error) {
		s.with(func() {
			if s.lastUsed != replacement {
				err = fmt.Errorf("%s is in use", s.lastUsed)
			}
		})
		return err
	})
}

func testManagedSecret(t *testing.T, h *hub) {
	s := newIssuer(t, time.Hour)
	secret := &corev1.Secret{ObjectMeta: named("synced"), StringData: map[string]string{"kubeconfig": s.kubeconfig("token: hunter2")}}
	secret.OwnerReferences = []metav1.OwnerReference{{APIVersion: "example.com/v1", Kind: "ExternalSecret", Name: "prod", UID: "1", Controller: new(true)}}
	must(t, h.Create(t.Context(), secret))
	spec := renewing(time.Hour)
	spec.KubeconfigName, spec.TokenRequestRenewalOption.SAName = secret.Name, ""
	cluster := h.register(t, "managed", spec)
	h.awaitRenewal(t, cluster, metav1.ConditionFalse, "no ServiceAccount; set saNamespace and saName")

	h.patch(t, cluster, `{"spec": {"tokenRequestRenewalOption": {"saName": "hub"}}}`)
	s.awaitUse(t, 1)
	h.awaitRenewal(t, cluster, metav1.ConditionTrue, "Secret synced is managed by ExternalSecret prod")
	before := secret.ResourceVersion
	if h.awaitObject(t, secret); secret.ResourceVersion != before || cluster.Spec.KubeconfigKeyName != "" {
		t.Errorf("the Secret was written, or the key changed to %q", cluster.Spec.KubeconfigKeyName)
	}
	must(t, h.Delete(t.Context(), cluster))
	h.awaitGone(t, &corev1.Secret{ObjectMeta: named("pennant-token-managed")})
}
