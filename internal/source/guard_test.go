package source

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pennant-fleet/pennant/internal/netguard"
)

func serveOnSecondLoopback(t *testing.T, handler http.HandlerFunc) (address string) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.2:0")
	if err != nil {
		t.Skipf("this machine has one loopback address: %v", err)
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	server.Start()
	t.Cleanup(server.Close)
	return listener.Addr().String()
}

// The guard lists the address of the server in front. The one inside has a name that resolves to another.
func TestNoURLLeadsPastTheGuard(t *testing.T) {
	type fetch func(c *testCache, url string, guard *netguard.Guard) error
	remote := func(c *testCache, url string, guard *netguard.Guard) error {
		_, err := settled(c, c.Remote, RemoteRequest{URL: url, Access: Access{Guard: guard}})
		return err
	}
	chart := func(c *testCache, url string, guard *netguard.Guard) error {
		_, err := settled(c, c.Chart, ChartRequest{RepositoryURL: url, Name: "web", Version: "1.0.0", Access: Access{Guard: guard}})
		return err
	}
	artifact := func(c *testCache, url string, guard *netguard.Guard) error {
		_, err := settled(c, c.Artifact, ArtifactRequest{URL: url, Digest: "sha256:0", Guard: guard})
		return err
	}
	for name, tc := range map[string]struct {
		fetch fetch
		url   string
	}{
		"remoteURL":              {remote, "http://INSIDE/a.yaml"},
		"OCI artifact":           {remote, "oci://INSIDE/a"},
		"redirect":               {remote, "http://FRONT/moved"},
		"Flux artifact":          {artifact, "http://INSIDE/a.tar.gz"},
		"repository":             {chart, "http://INSIDE"},
		"URL in an index":        {chart, "http://FRONT/http"},
		"registry in an index":   {chart, "http://FRONT/oci"},
		"registry":               {chart, "oci://INSIDE/charts"},
		"redirect of a registry": {chart, "oci://FRONT/moved"},
		"realm of a registry":    {chart, "oci://FRONT/private"},
	} {
		t.Run(name, func(t *testing.T) {
			var reached atomic.Bool
			inside := serve(t, func(http.ResponseWriter, *http.Request) { reached.Store(true) }).Listener.Addr().String()
			inside = strings.Replace(inside, "127.0.0.1", "localhost", 1)
			front := serveOnSecondLoopback(t, func(w http.ResponseWriter, r *http.Request) {
				switch scheme, isIndex := strings.CutSuffix(r.URL.Path[1:], "/index.yaml"); {
				case isIndex:
					_, _ = w.Write(indexFor(scheme+"://"+inside+"/web", ""))
				case strings.Contains(r.URL.Path, "private"):
					w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+inside+`/token"`)
					w.WriteHeader(http.StatusUnauthorized)
				default:
					http.Redirect(w, r, "http://"+inside, http.StatusFound)
				}
			})
			url := strings.NewReplacer("INSIDE", inside, "FRONT", front).Replace(tc.url)

			cache := newCache(t)
			expectError(t, tc.fetch(cache, url, &netguard.Guard{Allowed: netguard.HostsOf("127.0.0.2")}), "localhost is not a public address")
			if reached.Load() {
				t.Error("the guarded request arrived")
			}
			if _ = tc.fetch(cache, url, nil); !reached.Load() {
				t.Error("the same request does not arrive without a guard either")
			}
		})
	}
}

func TestWhatWasFetchedWithoutAGuardServesNoGuardedRequest(t *testing.T) {
	repo, cache := newRepository(t, "1.0.0"), newCache(t)
	for _, url := range []string{repo.URL(), repo.OCIURL()} {
		request := ChartRequest{RepositoryURL: url, Name: "web", Version: "1.0.0"}
		cache.expect(request, "")
		request.Access.Guard = &netguard.Guard{}
		cache.expect(request, "is not a public address")
	}
}
