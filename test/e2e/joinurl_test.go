package e2e_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/agent"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/config/crd"
	"github.com/pennant-fleet/pennant/controllers"
	"github.com/pennant-fleet/pennant/internal/credential"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/join"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
	"github.com/pennant-fleet/pennant/internal/scheme"
)

// joinBase is where a load balancer would stand.
const joinBase = "https://join.example.com/fleet"

// joinHub is a leader and a standby with the join endpoint, on an API server of their own.
type joinHub struct {
	client.Client
	w        *harness.World
	server   *servers.Cluster
	dir      string
	replicas []string
	web      *http.Client
}

func TestJoinURL(t *testing.T) {
	w := harness.New(t)
	_, err := join.PullURL(t.Context(), w.Hub.Client, w.Hub.Server.Config, join.Registration{Namespace: w.Name, Name: "edge"}, join.PullOptions{})
	if err == nil || !strings.Contains(err.Error(), "no join endpoint") {
		t.Errorf("asking a hub without the endpoint for a URL: %v", err)
	}
	w.Hub.Delete("SveltosCluster/edge")

	h := &joinHub{w: w, server: sandboxtest.Cluster(t), dir: t.TempDir()}
	w.Must(h.server.Apply(t.Context(), crd.Manifest()))
	h.Client, err = client.New(h.server.Config, client.Options{Scheme: scheme.New()})
	w.Must(err)
	h.refusesBadFlags(t)
	h.rotateCertificate()
	h.startReplica(t)
	h.startReplica(t)

	// The order matters: the last two use up the limit for wrong tokens.
	h.joinsOnceDespitePreviews(t)
	h.refusesExpiredAndReplacedTokens(t)
	h.rotateCertificate()
	h.awaitServing(t)
	h.servesOneOfManyAtOnce(t)
	h.servesTheHonestAmidJunk(t)
}

func (h *joinHub) refusesBadFlags(t *testing.T) {
	const address = "127.0.0.1:0"
	absent := filepath.Join(h.dir, "absent")
	for want, options := range map[string]controllers.JoinOptions{
		"need --join-bind-address": {URL: joinBase},
		"needs --join-url":         {Address: address},
		"must be an https:// URL":  {Address: address, URL: "http://join.example.com", CertFile: absent, KeyFile: absent},
		"endpoint's certificate":   {Address: address, URL: joinBase, CertFile: absent, KeyFile: absent},
		"must be between 10m":      {AgentTokenDuration: time.Minute},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		if err := controllers.Run(ctx, h.server.Config, controllers.Options{Join: options}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got error %v, want %q", options, err, want)
		}
		cancel()
	}
}

// rotateCertificate writes a new certificate, and trusts only that.
func (h *joinHub) rotateCertificate() {
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	h.w.Must(err)
	h.w.Must(os.WriteFile(filepath.Join(h.dir, "tls.crt"), certificate, 0o600))
	h.w.Must(os.WriteFile(filepath.Join(h.dir, "tls.key"), key, 0o600))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	h.web = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
}

// background runs until the test ends, with its most detailed log in one file.
func (h *joinHub) background(t *testing.T, run func(context.Context, logr.Logger) error) {
	file, err := os.OpenFile(filepath.Join(h.dir, "log"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	h.w.Must(err)
	ended := make(chan error)
	go func() {
		ended <- run(t.Context(), logr.FromSlogHandler(slog.NewTextHandler(file, &slog.HandlerOptions{Level: slog.LevelDebug})))
	}()
	t.Cleanup(func() {
		if err := errors.Join(<-ended, file.Close()); err != nil {
			t.Error(err)
		}
	})
}

func (h *joinHub) startReplica(t *testing.T) {
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	h.w.Must(err)
	h.w.Must(free.Close())
	h.replicas = append(h.replicas, "https://"+free.Addr().String())
	h.background(t, func(ctx context.Context, log logr.Logger) error {
		return controllers.Run(ctx, rest.CopyConfig(h.server.Config), controllers.Options{
			Logger: log, Election: controllers.ElectionOptions{Enabled: true},
			Join: controllers.JoinOptions{
				Address: free.Addr().String(), URL: joinBase, CertFile: filepath.Join(h.dir, "tls.crt"), KeyFile: filepath.Join(h.dir, "tls.key"),
			},
		})
	})
	h.awaitServing(t)
}

func (h *joinHub) awaitServing(t *testing.T) {
	for replica := range h.replicas {
		h.w.Eventually("a replica to serve the current certificate", func() error {
			_, _, err := h.fetch(t, replica, http.MethodGet, joinBase+"/", "")
			return err
		})
	}
}

// fetch stands for a proxy that passes the public path on to one replica, and strips it for the other.
func (h *joinHub) fetch(t *testing.T, replica int, method, url, userAgent string) (int, string, error) {
	url = strings.Replace(url, joinBase, h.replicas[replica]+[]string{"/fleet", ""}[replica], 1)
	request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	if err != nil {
		return 0, "", err
	}
	if userAgent != "" {
		request.Header.Set("User-Agent", userAgent)
	}
	response, err := h.web.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return response.StatusCode, string(body), err
}

func (h *joinHub) expect(t *testing.T, what string, replica int, url string, want int) string {
	t.Helper()
	status, body, err := h.fetch(t, replica, http.MethodGet, url, "")
	if status != want || err != nil || (want != http.StatusOK && strings.Contains(body, "kind:")) {
		t.Fatalf("%s: got status %d and error %v, want %d", what, status, err, want)
	}
	return body
}

func (h *joinHub) register(t *testing.T, name string) string {
	url, err := join.PullURL(t.Context(), h, h.server.Config, join.Registration{Namespace: "fleet", Name: name}, join.PullOptions{})
	h.w.Must(err)
	return url
}

func (h *joinHub) cluster(t *testing.T, name string) *libv1.SveltosCluster {
	cluster := &libv1.SveltosCluster{}
	h.w.Must(h.Get(t.Context(), client.ObjectKey{Namespace: "fleet", Name: name}, cluster))
	return cluster
}

func (h *joinHub) joinsOnceDespitePreviews(t *testing.T) {
	url := h.register(t, "edge")
	for _, look := range [][2]string{
		{http.MethodHead, ""}, {http.MethodGet, "Slackbot-LinkExpanding 1.0"}, {http.MethodGet, "Mozilla/5.0 (X11; Linux x86_64)"},
	} {
		if status, _, err := h.fetch(t, 0, look[0], url, look[1]); status != http.StatusNotAcceptable {
			t.Errorf("%q: got status %d and error %v", look, status, err)
		}
	}
	manifest := h.expect(t, "the first download", 1, url, http.StatusOK)
	h.expect(t, "a second download", 0, url, http.StatusGone)
	secrets := []string{path.Base(url), string(manifestSecret(h.w, []byte(manifest)).Data[credential.BootstrapKey])}
	secrets = append(secrets, base64.StdEncoding.EncodeToString([]byte(secrets[0])), base64.StdEncoding.EncodeToString([]byte(secrets[1])))
	var stored corev1.SecretList
	h.w.Must(h.List(t.Context(), &stored, client.InNamespace("fleet")))

	// The hub's own API server plays the managed cluster too.
	h.w.Must(h.server.Apply(t.Context(), manifest))
	h.background(t, func(ctx context.Context, log logr.Logger) error {
		return agent.RunPull(ctx, h.server.Config, agent.PullOptions{Logger: log})
	})
	h.w.Eventually("the cluster to be ready", func() error {
		if status := h.cluster(t, "edge").Status; !status.Ready {
			return errors.New("it is not")
		}
		return nil
	})

	seen, err := os.ReadFile(filepath.Join(h.dir, "log"))
	h.w.Must(err)
	for _, secret := range stored.Items {
		for _, value := range secret.Data {
			seen = append(seen, value...)
		}
	}
	if !strings.Contains(string(seen), "Join URL used") || slices.ContainsFunc(secrets, func(s string) bool { return strings.Contains(string(seen), s) }) {
		t.Error("the download was not logged, or a token was logged or stored")
	}
}

func (h *joinHub) refusesExpiredAndReplacedTokens(t *testing.T) {
	replaced, url, neighbour := h.register(t, "late"), h.register(t, "late"), h.register(t, "neighbour")
	h.expect(t, "a replaced URL", 0, replaced, http.StatusNotFound)
	h.expect(t, "a neighbour's token", 1, strings.Replace(neighbour, "/neighbour/", "/late/", 1), http.StatusNotFound)

	invitation, err := credential.ReadInvitation(t.Context(), h, h.cluster(t, "late"))
	h.w.Must(err)
	invitation.Value.Expires = time.Now().Add(-time.Second)
	h.w.Must(invitation.Update(t.Context(), h))
	h.expect(t, "an expired URL", 0, url, http.StatusGone)

	h.w.Must(join.Deregister(t.Context(), h, client.ObjectKey{Namespace: "fleet", Name: "neighbour"}, join.DeregisterOptions{}))
	h.expect(t, "the URL of a deregistered cluster", 1, neighbour, http.StatusNotFound)
}

func (h *joinHub) servesOneOfManyAtOnce(t *testing.T) {
	url, statuses := h.register(t, "contested"), make([]int, 8)
	var downloads sync.WaitGroup
	for i := range statuses {
		downloads.Go(func() { statuses[i], _, _ = h.fetch(t, i%len(h.replicas), http.MethodGet, url, "") })
	}
	downloads.Wait()
	if slices.Sort(statuses); statuses[0] != http.StatusOK || statuses[1] != http.StatusGone {
		t.Errorf("downloads at the same time got statuses %v", statuses)
	}
}

func (h *joinHub) servesTheHonestAmidJunk(t *testing.T) {
	url := h.register(t, "honest")
	for status, tries := 0, 0; status != http.StatusTooManyRequests; tries++ {
		var err error
		if status, _, err = h.fetch(t, 0, http.MethodGet, url+"X", ""); err != nil || tries > 100 {
			t.Fatalf("wrong token %d: got status %d and error %v", tries, status, err)
		}
	}
	h.expect(t, "the right token from the same address", 0, url, http.StatusOK)
}
