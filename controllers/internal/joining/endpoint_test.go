package joining_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/config/crd"
	"github.com/pennant-fleet/pennant/controllers/internal/joining"
	"github.com/pennant-fleet/pennant/internal/credential"
	"github.com/pennant-fleet/pennant/internal/join"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
	"github.com/pennant-fleet/pennant/internal/scheme"
)

// brokenConnection takes the headers and nothing more.
type brokenConnection struct{ *httptest.ResponseRecorder }

func (brokenConnection) Write([]byte) (int, error) { return 0, errors.New("connection reset") }

func TestDownloadThatFailsLeavesTheURLUnused(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, server := t.Context(), sandboxtest.Cluster(t)
	must(server.Apply(ctx, crd.Manifest()))
	hub, err := client.New(server.Config, client.Options{Scheme: scheme.New()})
	must(err)
	connection, err := kube.NewClient(server.Config)
	must(err)
	cluster := &libv1.SveltosCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "edge"}}
	must(hub.Create(ctx, cluster))
	// That is less than any token lasts.
	expires := time.Now().Add(credential.ShortestLife / 2)
	must(credential.New(cluster, credential.InvitationName("edge"), credential.InvitationSecret, &credential.Invitation{
		Expires: expires,
		Link:    &credential.Link{Token: credential.Hash("token"), Agent: credential.Installation{Namespace: "agent", Image: "agent"}},
	}).Replace(ctx, hub))

	handler := joining.NewHandler(ctx, hub, connection)
	request := func(ctx context.Context) *http.Request {
		return httptest.NewRequestWithContext(ctx, http.MethodGet, join.URLPath+"default/edge/token", nil)
	}
	expect := func(what string, want int) {
		t.Helper()
		answer := httptest.NewRecorder()
		if handler.ServeHTTP(answer, request(ctx)); answer.Code != want {
			t.Fatalf("%s: got status %d, want %d", what, answer.Code, want)
		}
	}

	expect("while no token can be minted", http.StatusServiceUnavailable)
	must(hub.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: credential.Exchange("edge")}}))
	hungUp, hangUp := context.WithCancel(ctx)
	hangUp()
	handler.ServeHTTP(httptest.NewRecorder(), request(hungUp))
	handler.ServeHTTP(brokenConnection{httptest.NewRecorder()}, request(ctx))
	stored, err := credential.ReadInvitation(ctx, hub, cluster)
	must(err)
	if !stored.Value.Expires.Equal(expires) {
		t.Errorf("failed downloads moved the expiry from %s to %s", expires, stored.Value.Expires)
	}
	expect("after three failures", http.StatusOK)
	expect("after a success", http.StatusGone)
}
