package registration

import (
	"net/http"
	"sync/atomic"

	"k8s.io/client-go/rest"
)

// bearer lets a link's token be replaced while its agent runs, so that a
// renewal interrupts neither a Helm operation nor a watch.
type bearer struct{ current atomic.Pointer[bearerToken] }

type bearerToken struct {
	text     string
	rejected atomic.Bool
}

// newBearer makes every client that is built from config send the current token.
func newBearer(config *rest.Config, token string) *bearer {
	b := &bearer{}
	b.current.Store(&bearerToken{text: token})
	// A client sends no token in clear, and prefers a file to it.
	if token != "" && config.BearerToken == token && config.BearerTokenFile == "" {
		config.Wrap(func(next http.RoundTripper) http.RoundTripper { return &bearerTransport{bearer: b, next: next} })
	}
	return b
}

// adopt reports whether the link can go on with token. It cannot after a
// rejection, since its agent may be waiting long to try again.
func (b *bearer) adopt(token string) bool {
	switch current := b.current.Load(); {
	case current.text == token:
	case current.rejected.Load():
		return false
	default:
		b.current.Store(&bearerToken{text: token})
	}
	return true
}

type bearerTransport struct {
	bearer *bearer
	next   http.RoundTripper
}

func (t *bearerTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	token := t.bearer.current.Load()
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+token.text)
	response, err := t.next.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		token.rejected.Store(true)
	}
	return response, err
}

// WrappedRoundTripper lets client-go find the transport underneath.
func (t *bearerTransport) WrappedRoundTripper() http.RoundTripper { return t.next }
