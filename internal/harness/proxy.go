package harness

import (
	"io"
	"net"
	"net/url"
	"sync"
)

type linkState int

const (
	open linkState = iota
	cut
	stalled
)

// Proxy forwards TCP on loopback to one of the sandbox's servers, until it is cut or stalled.
type Proxy struct {
	// URL stands in for the server's.
	URL string

	mu       sync.Mutex
	state    linkState
	conns    map[net.Conn]struct{}
	attempts int
}

// Proxy starts a Proxy for a server's URL. It ends with the World.
func (w *World) Proxy(server string) *Proxy {
	w.t.Helper()
	target, err := url.Parse(w.Expand(server))
	w.Must(err)
	var config net.ListenConfig
	listener, err := config.Listen(w.ctx, "tcp", "127.0.0.1:0")
	w.Must(err)
	front := *target
	front.Host = listener.Addr().String()
	p := &Proxy{URL: front.String(), conns: map[net.Conn]struct{}{}}
	w.closers = append(w.closers, func() {
		_ = listener.Close()
		p.Cut()
	})
	go func() {
		var dialer net.Dialer
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(conn, func() (net.Conn, error) { return dialer.DialContext(w.ctx, "tcp", target.Host) })
		}
	}()
	return p
}

// Cut breaks all connections, and new ones at once.
func (p *Proxy) Cut() { p.enter(cut) }

// Stall breaks all connections. New ones are accepted and never answered.
func (p *Proxy) Stall() { p.enter(stalled) }

// Restore breaks stalled connections and forwards new ones.
func (p *Proxy) Restore() { p.enter(open) }

// Attempts counts the connections made since the last Cut, Stall or Restore.
func (p *Proxy) Attempts() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.attempts
}

func (p *Proxy) enter(state linkState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.state == state {
		return
	}
	p.state, p.attempts = state, 0
	for conn := range p.conns {
		_ = conn.Close()
	}
}

func (p *Proxy) serve(conn net.Conn, dial func() (net.Conn, error)) {
	p.mu.Lock()
	state := p.state
	p.attempts++
	p.conns[conn] = struct{}{}
	p.mu.Unlock()
	defer func() {
		_ = conn.Close()
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.conns, conn)
	}()

	switch state {
	case stalled:
		_, _ = io.Copy(io.Discard, conn)
	case open:
		server, err := dial()
		if err != nil {
			return
		}
		go func() {
			_, _ = io.Copy(server, conn)
			_ = server.Close()
		}()
		_, _ = io.Copy(conn, server)
	}
}
