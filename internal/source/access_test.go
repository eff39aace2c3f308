package source

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pennant-fleet/pennant/internal/sandbox/chartrepo"
)

func signedIn(r *http.Request) bool {
	user, given, _ := r.BasicAuth()
	return user == "robot" && given == password || r.Header.Get("Authorization") == "Bearer "+password
}

// private fronts the repository with a sign-in: basic for charts, and a token
// service for the registry.
func private(t *testing.T, repo *chartrepo.Repository) *httptest.Server {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !signedIn(r):
			w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+r.Host+`/token"`)
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/token":
			_, _ = fmt.Fprintf(w, `{"token": %q}`, password)
		default:
			proxyTo(repo).ServeHTTP(w, r)
		}
	})
}

func dockerConfig(server, userAndPassword string) []byte {
	return fmt.Appendf(nil, `{"auths": {%q: {"auth": %q}}}`, server, base64.StdEncoding.EncodeToString([]byte(userAndPassword)))
}

func TestPrivateChartsNeedTheRightCredentials(t *testing.T) {
	bothKinds(t, []string{"1.0.0"}, func(t *testing.T, repo *chartrepo.Repository, url string) {
		repo.Serve("index.yaml", indexFor("web-1.0.0.tgz", ""))
		server, cache := private(t, repo), newCache(t)
		// The good credentials go first: what they fetched must not serve the rest.
		for _, tc := range []struct {
			access Access
			want   string
		}{
			{Access{Username: "robot", Password: password}, ""},
			{Access{Token: password + "\n"}, ""},
			{Access{DockerConfig: dockerConfig(server.URL+"/v1/", "robot:"+password)}, ""},
			{Access{}, "401"},
			{Access{Username: "other", Password: password}, "401"},
			{Access{DockerConfig: dockerConfig("other.invalid", "robot:"+password)}, "401"},
			{Access{DockerConfig: dockerConfig(server.URL, password)}, "Docker config is not valid"},
		} {
			cache.expect(ChartRequest{RepositoryURL: at(server, url), Name: "web", Access: tc.access}, tc.want)
		}
	})
}

func TestDockerConfigOfTheProcessIsNotRead(t *testing.T) {
	repo := newRepository(t, "1.0.0")
	server, folder := private(t, repo), t.TempDir()
	file := filepath.Join(folder, "config.json")
	check(t, os.WriteFile(file, dockerConfig(server.Listener.Addr().String(), "robot:"+password), 0o600))
	t.Setenv("DOCKER_CONFIG", folder)
	t.Setenv("HELM_REGISTRY_CONFIG", file)
	newCache(t).expect(ChartRequest{RepositoryURL: at(server, repo.OCIURL()), Name: "web"}, "401")
}

func TestDockerHubIsFoundUnderAnyOfItsNames(t *testing.T) {
	access := Access{DockerConfig: dockerConfig("https://index.docker.io/v1/", "robot:"+password)}
	if got := must(access.credential(t.Context(), "registry-1.docker.io")); got.Username != "robot" {
		t.Errorf("got user %q", got.Username)
	}
}

func TestCredentialsStayWithTheRepository(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ redirect, passAll, want bool }{
		"another host in the index": {},
		"unless all may have them":  {passAll: true, want: true},
		"a redirect":                {redirect: true},
		"a redirect, even then":     {redirect: true, passAll: true},
	} {
		t.Run(name, func(t *testing.T) {
			var seen atomic.Bool
			other := serve(t, func(w http.ResponseWriter, r *http.Request) {
				seen.Store(signedIn(r) || r.Referer() != "")
				_, _ = w.Write(must(web("1.0.0").Archive()))
			})
			home := serve(t, func(w http.ResponseWriter, r *http.Request) {
				switch {
				case !signedIn(r) || r.URL.RawQuery != "key=1":
					w.WriteHeader(http.StatusUnauthorized)
				case r.URL.Path != "/index.yaml":
					http.Redirect(w, r, other.URL, http.StatusFound)
				case tc.redirect:
					_, _ = w.Write(indexFor("web.tgz", ""))
				default:
					_, _ = w.Write(indexFor(other.URL, ""))
				}
			})
			url := strings.Replace(home.URL, "://", "://robot:"+password+"@", 1) + "?key=1"
			newCache(t).chart(ChartRequest{RepositoryURL: url, Name: "web", Access: Access{PassCredentialsAll: tc.passAll}})
			if seen.Load() != tc.want {
				t.Errorf("the other server saw credentials: %t", seen.Load())
			}
		})
	}
}

func TestSameServer(t *testing.T) {
	for pair, want := range map[string]bool{
		"https://a https://A:443": true, "http://a https://a": true,
		"https://a http://a": false, "https://a https://b.a": false, "https://a https://a:8443": false,
	} {
		home, target, _ := strings.Cut(pair, " ")
		if got := sameServer(must(url.Parse(home)), must(url.Parse(target))); got != want {
			t.Errorf("%s: got %t", pair, got)
		}
	}
}

func TestTLSSettingsApply(t *testing.T) {
	bothKinds(t, []string{"1.0.0"}, func(t *testing.T, repo *chartrepo.Repository, url string) {
		repo.Serve("index.yaml", indexFor("web-1.0.0.tgz", ""))
		server := httptest.NewUnstartedServer(proxyTo(repo))
		server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.StartTLS()
		t.Cleanup(server.Close)
		cert := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
		key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey))})

		cache := newCache(t)
		for _, tc := range []struct {
			access Access
			want   string
		}{
			{Access{CA: cert, ClientCert: cert, ClientKey: key}, ""},
			{Access{InsecureSkipTLSVerify: true, ClientCert: cert, ClientKey: key}, ""},
			{Access{ClientCert: cert, ClientKey: key}, "failed to verify certificate"},
			{Access{CA: cert}, "repository "},
			{Access{CA: []byte(password)}, "no PEM certificate"},
			{Access{CA: cert, ClientCert: cert}, "not a matching PEM pair"},
		} {
			cache.expect(ChartRequest{RepositoryURL: at(server, url), Name: "web", Access: tc.access}, tc.want)
		}
	})
}

func TestRedirectMayNotDropTLS(t *testing.T) {
	t.Parallel()
	server := httptest.NewTLSServer(http.RedirectHandler(newRepository(t, "1.0.0").URL()+"/index.yaml", http.StatusFound))
	t.Cleanup(server.Close)
	newCache(t).expect(ChartRequest{RepositoryURL: server.URL, Name: "web", Access: Access{InsecureSkipTLSVerify: true}}, "from https to http")
}

func TestErrorsLoseCredentialsAndLocalPorts(t *testing.T) {
	got := redact(errors.New(`Get "https://me:p@ss@host/a@b?sig=1": read tcp 10.0.0.1:5123->10.0.0.2:443: reset`))
	if want := `Get "https://host/a@b": read tcp 10.0.0.2:443: reset`; got.Error() != want {
		t.Errorf("got %v", got)
	}
	for _, malformed := range []string{"https://me:" + password + "/@host", "me:" + password + "@host", "ftp://host"} {
		_, err := parseURL(malformed, "https")
		expectError(t, err, "the URL ")
	}
}
