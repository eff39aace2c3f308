package membership

import (
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/rest"
)

// errFenced is what a write fails with once the replica's Lease may have lapsed.
var errFenced = errors.New("not sent, since this replica's Lease may have lapsed")

// Fence stops a replica's writes by its own clock, before any other can think it gone.
// A process that was frozen so writes nothing in the moment that it takes to notice.
// The zero value lets everything pass, since a replica without a Lease serves no cluster.
type Fence struct {
	mu    sync.RWMutex
	until time.Time
}

// extend does nothing once the fence has closed.
func (f *Fence) extend(until time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.openLocked() {
		f.until = until
	}
}

func (f *Fence) close() { f.extend(time.Now()) }

func (f *Fence) open() bool {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.openLocked()
}

// openLocked also asks the wall clock, since the monotonic one stands still while a machine is suspended.
func (f *Fence) openLocked() bool {
	now := time.Now()
	return f.until.IsZero() || (now.Before(f.until) && now.Round(0).Before(f.until.Round(0)))
}

// Guard returns a copy of config whose writes have to pass the fence.
func (f *Fence) Guard(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return &fencedTransport{next: next, fence: f} })
	return config
}

type fencedTransport struct {
	next  http.RoundTripper
	fence *Fence
}

func (t *fencedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet {
		return t.next.RoundTrip(request)
	}
	if !t.fence.open() {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, errFenced
	}
	if request.Body == nil || request.Body == http.NoBody {
		return t.next.RoundTrip(request)
	}
	// A request may yet wait for a connection, so the last look is when its body is sent.
	fenced := *request
	fenced.Body = fencedBody{request.Body, t.fence}
	if request.GetBody != nil {
		fenced.GetBody = func() (io.ReadCloser, error) {
			body, err := request.GetBody()
			return fencedBody{body, t.fence}, err
		}
	}
	return t.next.RoundTrip(&fenced)
}

// WrappedRoundTripper lets client-go find the transport underneath.
func (t *fencedTransport) WrappedRoundTripper() http.RoundTripper { return t.next }

type fencedBody struct {
	io.ReadCloser
	fence *Fence
}

func (b fencedBody) Read(p []byte) (int, error) {
	if !b.fence.open() {
		return 0, errFenced
	}
	return b.ReadCloser.Read(p)
}
