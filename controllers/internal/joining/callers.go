package joining

import (
	"hash/maphash"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/pennant-fleet/pennant/internal/join"
)

const (
	// Callers are hashed into a fixed number of buckets, which bounds both the
	// memory and the load on the API server, however many addresses there are.
	buckets      = 32
	burst        = 10
	refillPeriod = time.Second
	// networkBits is what one IPv6 subscriber has at least.
	networkBits = 64
)

type limiter struct {
	seed    maphash.Seed
	buckets [buckets]*rate.Limiter
}

func newLimiter() *limiter {
	l := &limiter{seed: maphash.MakeSeed()}
	for i := range l.buckets {
		l.buckets[i] = rate.NewLimiter(rate.Every(refillPeriod), burst)
	}
	return l
}

func (l *limiter) allow(caller string) bool {
	return l.buckets[maphash.String(l.seed, caller)%buckets].Allow()
}

// source ignores forwarding headers, which anybody can write.
func source(r *http.Request) string {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	address := peer.Addr().Unmap()
	if address.Is6() {
		return netip.PrefixFrom(address, networkBits).Masked().String()
	}
	return address.String()
}

// onlyLooking recognises browsers, the previews of chat programs and the scanners
// of mail, which fetch any URL that they are shown. It is a courtesy, not a defence.
func onlyLooking(r *http.Request) bool {
	agent := strings.ToLower(r.UserAgent())
	return r.Method != http.MethodGet || r.Header.Get("Range") != "" || strings.Contains(r.Header.Get("Accept"), "text/html") ||
		slices.ContainsFunc([]string{"mozilla", "bot", "preview", "externalhit", "whatsapp", "slack"}, func(word string) bool {
			return strings.Contains(agent, word)
		})
}

// WithPrefix serves next also below the path of the public URL, whether or not a proxy in between strips that.
func WithPrefix(prefix string, next http.Handler) http.Handler {
	prefix = strings.TrimSuffix(prefix, "/")
	stripped := http.StripPrefix(prefix, next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, prefix+join.URLPath) {
			stripped.ServeHTTP(w, r)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}
