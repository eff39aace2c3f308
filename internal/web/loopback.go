package web

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Listen opens HOST:PORT if it is on loopback, which an empty host means too.
func Listen(ctx context.Context, address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%q is not HOST:PORT, such as 127.0.0.1:8080", address)
	case host == "" || strings.EqualFold(host, "localhost"):
		host = "127.0.0.1"
	case !isLoopback(host):
		return nil, fmt.Errorf("%s is not a loopback address: the dashboard has no login, and shows whoever reaches it what your kubeconfig may see. From another machine, use ssh -L", host)
	}
	var config net.ListenConfig
	return config.Listen(ctx, "tcp", net.JoinHostPort(host, port))
}

// URL returns the address of the first page.
func URL(listener net.Listener) string { return "http://" + listener.Addr().String() + "/" }

// isLoopback resolves no name, since the owner of a name decides where it points.
func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || (err == nil && address.IsLoopback())
}

// guard keeps other sites in the user's browser away from the pages. Any port will do, so that tunnels work.
func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		site := r.Header.Get("Sec-Fetch-Site")
		switch {
		case !isLoopback((&url.URL{Host: r.Host}).Hostname()):
			http.Error(w, "The dashboard answers only as localhost or a loopback address.", http.StatusForbidden)
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			header.Set("Allow", "GET, HEAD")
			http.Error(w, "The dashboard is read-only.", http.StatusMethodNotAllowed)
		case (site == "cross-site" || site == "same-site") && r.Header.Get("Sec-Fetch-Dest") != "document":
			http.Error(w, "Other sites may link to the dashboard, but not load it.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}
