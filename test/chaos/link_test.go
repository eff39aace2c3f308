package chaos_test

import (
	"context"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
)

// link carries one process's requests to one API server. It ends TLS, so that
// it can strike at a chosen request, and impairs the TCP connections underneath.
type link struct {
	name   string
	server *servers.Cluster
	front  *httptest.Server
	proxy  *httputil.ReverseProxy
	trap   atomic.Pointer[trap]

	mu      sync.Mutex
	changed *sync.Cond
	conns   set[*conn]
	// cut resets connections, and stalled holds their bytes back.
	cut, stalled bool
}

// trap strikes once, at a request that is on its way.
type trap struct {
	matches func(*http.Request) bool
	// stored lets the API server act on the request first, so that it is the answer which the fault meets.
	stored bool
	strike func()
	// sprung receives the request's method and path.
	sprung chan string
}

type connKey struct{}

func newLink(t *testing.T, name string, server *servers.Cluster) *link {
	l := &link{name: name, server: server, conns: set[*conn]{}}
	l.changed = sync.NewCond(&l.mu)
	target, err := url.Parse(server.Config.Host)
	must(t, err)
	// Each request brings its own token.
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(server.Config))
	must(t, err)
	silent := log.New(io.Discard, "", 0)
	l.proxy = &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, Transport: transport, ErrorLog: silent,
		ErrorHandler: func(_ http.ResponseWriter, r *http.Request, _ error) { hangUp(r) },
	}
	l.front = httptest.NewUnstartedServer(l)
	l.front.EnableHTTP2, l.front.Listener, l.front.Config.ErrorLog = true, listener{l.front.Listener, l}, silent
	l.front.Config.ConnContext = func(ctx context.Context, c net.Conn) context.Context {
		return context.WithValue(ctx, connKey{}, c.(interface{ NetConn() net.Conn }).NetConn())
	}
	l.front.StartTLS()
	t.Cleanup(func() {
		l.sever()
		l.front.Close()
	})
	return l
}

// hangUp makes an API server that has died look so to the client. One that gave up by itself keeps its connection.
func hangUp(r *http.Request) {
	if r.Context().Err() == nil {
		_ = r.Context().Value(connKey{}).(*conn).Close()
	}
}

func (l *link) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer func() {
		// That is how the proxy ends a response which breaks off.
		if cause := recover(); cause != nil {
			hangUp(r)
			panic(cause)
		}
	}()
	t := l.trap.Load()
	if t == nil || !t.matches(r) || !l.trap.CompareAndSwap(t, nil) {
		l.proxy.ServeHTTP(w, r)
		return
	}
	spring := sync.OnceFunc(func() {
		t.strike()
		t.sprung <- r.Method + " " + r.URL.Path
	})
	defer spring()
	proxy := *l.proxy
	if t.stored {
		proxy.ModifyResponse = func(*http.Response) error {
			spring()
			return nil
		}
	} else if spring(); !l.carries(r.Context().Value(connKey{}).(*conn)) {
		return
	}
	proxy.ServeHTTP(w, r)
}

// config reaches the server through the link, without credentials.
func (l *link) config() *rest.Config {
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: l.front.Certificate().Raw})
	return &rest.Config{Host: l.front.URL, TLSClientConfig: rest.TLSClientConfig{CAData: authority}}
}

func (l *link) kubeconfig(t *testing.T) []byte {
	config := l.config()
	text, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"link": {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"link": {Token: l.server.Config.BearerToken}},
		Contexts:       map[string]*clientcmdapi.Context{"link": {Cluster: "link", AuthInfo: "link"}},
		CurrentContext: "link",
	})
	must(t, err)
	return text
}

func (l *link) change(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
	l.changed.Broadcast()
}

// hangUpAll breaks the connections that there are.
func (l *link) hangUpAll() {
	l.change(func() {
		for c := range l.conns {
			c.closeLocked()
		}
	})
}

// sever breaks all connections, and new ones at once.
func (l *link) sever() {
	l.change(func() { l.cut = true })
	l.hangUpAll()
}

// stall holds back all bytes, which arrive late once the link is mended.
func (l *link) stall() { l.change(func() { l.stalled = true }) }

// blackhole silences the connections that there are for good, as a NAT does that has forgotten them.
func (l *link) blackhole() {
	l.change(func() {
		for c := range l.conns {
			c.forgotten = true
		}
	})
}

func (l *link) mend() { l.change(func() { l.cut, l.stalled = false, false }) }

// carries waits out a stall, and reports whether bytes then get through.
func (l *link) carries(c *conn) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.stalled && l.conns[c] {
		l.changed.Wait()
	}
	return l.conns[c] && !c.forgotten
}

type listener struct {
	net.Listener
	link *link
}

func (l listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &conn{Conn: accepted, link: l.link}
	l.link.change(func() {
		if l.link.conns[c] = true; l.link.cut {
			c.closeLocked()
		}
	})
	return c, nil
}

type conn struct {
	net.Conn
	link *link
	// forgotten is under the link's lock.
	forgotten bool
}

func (c *conn) Read(p []byte) (int, error) {
	for {
		if n, err := c.Conn.Read(p); err != nil || c.link.carries(c) {
			return n, err
		}
	}
}

func (c *conn) Write(p []byte) (int, error) {
	if !c.link.carries(c) {
		return len(p), nil
	}
	return c.Conn.Write(p)
}

func (c *conn) Close() error {
	c.link.change(c.closeLocked)
	return nil
}

func (c *conn) closeLocked() {
	delete(c.link.conns, c)
	_ = c.Conn.Close()
}
