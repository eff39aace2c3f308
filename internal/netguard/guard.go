// Package netguard keeps the hub from connecting to its own network on the word
// of somebody who has no access to that network.
//
// It judges the address of each connection as that is made. So it holds for
// redirects, for URLs that a server supplies, and for a name whose answer changes.
package netguard

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"syscall"
	"time"
)

const dialTimeout = 15 * time.Second

// ErrRefused is wrapped by the error of a connection that a Guard did not allow.
var ErrRefused = errors.New("is not a public address, and the hub's --allow-internal-hosts does not list it")

// Guard allows public addresses, and the hosts that the operator lists. The nil Guard allows everything.
type Guard struct {
	Allowed Hosts
}

// Key is equal for guards that allow the same.
func (g *Guard) Key() string {
	if g == nil {
		return ""
	}
	return "public," + g.Allowed.String()
}

func (g *Guard) trusts(host string) bool { return g == nil || g.Allowed.Lists(host) }

// DialContext is that of a net.Dialer.
func (g *Guard) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	dialer := net.Dialer{Timeout: dialTimeout}
	if !g.trusts(host) {
		dialer.Control = func(_, resolved string, _ syscall.RawConn) error { return g.judge(resolved) }
	}
	conn, err := dialer.DialContext(ctx, network, address)
	if errors.Is(err, ErrRefused) {
		// The dialer's own message would tell what an internal name resolves to.
		return nil, fmt.Errorf("%s %w", host, ErrRefused)
	}
	return conn, err
}

func (g *Guard) judge(resolved string) error {
	if address, err := netip.ParseAddrPort(resolved); err == nil && (public(address.Addr()) || g.Allowed.contains(address.Addr())) {
		return nil
	}
	return ErrRefused
}

// Transport is an http.RoundTripper behind a Guard.
type Transport struct {
	guard           *Guard
	trusted, direct *http.Transport
}

// Transport returns base, which it takes over, behind the Guard. A proxy
// resolves names out of the Guard's sight, so base's is used only for listed hosts.
func (g *Guard) Transport(base *http.Transport) *Transport {
	t := &Transport{guard: g, trusted: base, direct: base}
	if g != nil {
		t.direct = base.Clone()
		t.direct.Proxy, t.direct.DialContext = nil, g.DialContext
	}
	return t
}

// RoundTrip implements http.RoundTripper.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.guard.trusts(request.URL.Hostname()) {
		return t.trusted.RoundTrip(request)
	}
	return t.direct.RoundTrip(request)
}

// CloseIdleConnections is that of an http.Transport.
func (t *Transport) CloseIdleConnections() {
	t.trusted.CloseIdleConnections()
	t.direct.CloseIdleConnections()
}
