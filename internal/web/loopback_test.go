package web

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestListenTakesOnlyLoopback(t *testing.T) {
	for address, want := range map[string]string{
		"127.0.0.1:0": "http://127.0.0.1:",
		"localhost:0": "http://127.0.0.1:",
		":0":          "http://127.0.0.1:",
		"0.0.0.0:0":   "0.0.0.0 is not a loopback address",
		"[::]:0":      ":: is not a loopback address",
		"8080":        `"8080" is not HOST:PORT`,
	} {
		var got string
		if listener, err := Listen(t.Context(), address); err != nil {
			got = err.Error()
		} else {
			got = URL(listener)
			_ = listener.Close()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}

func TestGuardAdmitsOnlyTheUsersOwnReading(t *testing.T) {
	d := start(t, &hub{clusters: 1, profiles: 1})
	for _, c := range []struct {
		method, host, site, destination string
		want                            int
	}{
		{"GET", "127.0.0.1:7366", "", "", http.StatusOK},
		{"GET", "LocalHost:9000", "same-origin", "empty", http.StatusOK},
		{"HEAD", "[::1]:7366", "none", "document", http.StatusOK},
		{"GET", "localhost", "cross-site", "document", http.StatusOK},
		{"GET", "example.com", "", "", http.StatusForbidden},
		{"GET", "localhost.example.com:7366", "same-origin", "empty", http.StatusForbidden},
		{"GET", "127.0.0.1.example.com", "", "", http.StatusForbidden},
		{"GET", "", "", "", http.StatusForbidden},
		{"GET", "localhost", "cross-site", "iframe", http.StatusForbidden},
		{"GET", "localhost", "same-site", "empty", http.StatusForbidden},
		{"POST", "localhost", "same-origin", "document", http.StatusMethodNotAllowed},
	} {
		request, response := httptest.NewRequestWithContext(t.Context(), c.method, "/", nil), httptest.NewRecorder()
		request.Host, request.Header = c.host, http.Header{"Sec-Fetch-Site": {c.site}, "Sec-Fetch-Dest": {c.destination}}
		d.handler().ServeHTTP(response, request)
		if shown := strings.Contains(response.Body.String(), "store-00000"); response.Code != c.want || shown != (c.want == http.StatusOK) {
			t.Errorf("%+v: status %d, and the fleet is shown: %v", c, response.Code, shown)
		}
		if policy := response.Header().Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") {
			t.Errorf("%+v: the policy is %q", c, policy)
		}
	}
}
