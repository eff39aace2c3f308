// Package identity keeps a pull agent's tokens for the hub valid. Package credential describes the protocol.
package identity

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/pennant-fleet/pennant/internal/credential"
	"github.com/pennant-fleet/pennant/internal/hublink"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/pause"
)

// settled is how long tokens must have worked before a refusal is answered without a pause.
const settled = time.Minute

// Keeper trades the manifest's bootstrap token for tokens of the agent's own, and renews them.
type Keeper struct {
	secrets  corev1client.SecretInterface
	settings settings
	exchange exchange
	// access is nil until there is a token.
	access atomic.Pointer[string]
	ready  chan struct{}
	// refused receives access tokens that the hub did not accept.
	refused chan string

	// Only Run touches these.
	identity credential.Identity
	version  string
}

// Open reads the manifest's Secret from the agent's namespace. It does not contact the hub.
func Open(ctx context.Context, core corev1client.SecretsGetter, namespace string) (*Keeper, error) {
	k := &Keeper{secrets: core.Secrets(namespace), ready: make(chan struct{}), refused: make(chan string, 1)}
	var err error
	if k.settings, err = readSettings(ctx, k.secrets, namespace); err != nil {
		return nil, err
	}
	hub, err := kube.NewClient(k.settings.hub)
	if err != nil {
		return nil, err
	}
	k.exchange = exchange{hub: hub.REST, cluster: k.settings.cluster}
	return k, nil
}

// Cluster is the registration that the agent serves.
func (k *Keeper) Cluster() types.NamespacedName { return k.settings.cluster }

// Config reaches the hub with whichever token is current, so a renewal disturbs no client and no watch.
func (k *Keeper) Config() *rest.Config {
	config := rest.CopyConfig(k.settings.hub)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return &bearer{next: next, keeper: k} })
	return config
}

// Ready is closed once Config has credentials to try.
func (k *Keeper) Ready() <-chan struct{} { return k.ready }

// Run returns when ctx ends.
func (k *Keeper) Run(ctx context.Context) {
	if k.settings.bootstrap == "" {
		// The kubeconfig brings credentials that somebody else looks after.
		close(k.ready)
		return
	}
	var refused string
	for pauses := hublink.Backoff(); ctx.Err() == nil; {
		err := k.maintain(ctx, refused)
		if err == nil {
			since := time.Now()
			if refused = k.rest(ctx); time.Since(since) > settled {
				pauses = hublink.Backoff()
			}
		} else if ctx.Err() == nil {
			logr.FromContextOrDiscard(ctx).Error(err, "Cannot get credentials for the hub")
		}
		pause.For(ctx, pauses.Step())
	}
}

// rest waits until the tokens are due for renewal, or returns the one that the hub refuses.
func (k *Keeper) rest(ctx context.Context) string {
	current := k.identity.Current
	due := time.After(time.Until(current.RenewAt))
	for {
		select {
		case <-ctx.Done():
			return ""
		case <-due:
			return ""
		case token := <-k.refused:
			if token == current.Tokens.Access {
				return token
			}
		}
	}
}

// maintain does all that is due. If it succeeds, there are current tokens.
func (k *Keeper) maintain(ctx context.Context, refused string) error {
	if err := k.load(ctx); err != nil {
		return err
	}
	joinErr := k.join(ctx)
	current := k.identity.Current
	switch {
	case current == nil && apierrors.IsUnauthorized(joinErr):
		return fmt.Errorf("the manifest's token has been used, replaced or revoked, or has expired; %s", credential.RejoinAdvice(k.Cluster()))
	case current == nil:
		return joinErr
	case apierrors.IsUnauthorized(joinErr):
		// An old manifest was applied again.
		joinErr = nil
	}

	var err error
	if refused == current.Tokens.Access || !time.Now().Before(current.RenewAt) {
		err = k.renew(ctx)
	}
	if err == nil && !k.identity.Current.Confirmed {
		err = k.confirm(ctx)
	}
	if apierrors.IsUnauthorized(err) {
		err = fmt.Errorf("the agent's credentials were revoked or have expired; unless the cluster was deregistered on purpose, %s",
			credential.RejoinAdvice(k.Cluster()))
	}
	return errors.Join(joinErr, err)
}

// join trades a bootstrap token that is new, or finishes a trade that was interrupted.
func (k *Keeper) join(ctx context.Context) error {
	err := k.begin(ctx)
	trade := k.identity.Pending
	if trade == nil {
		return err
	}
	hash := credential.Hash(trade.Bootstrap)
	holding, tradeErr := k.exchange.obtain(ctx, trade.Bootstrap, credential.Holding{Key: trade.Key, Bootstrap: hash}, true)
	if tradeErr != nil {
		if err != nil && apierrors.IsUnauthorized(tradeErr) {
			return err
		}
		return tradeErr
	}
	if err := k.store(ctx, holding, nil); err != nil {
		return err
	}
	logr.FromContextOrDiscard(ctx).Info("Joined the hub")
	return nil
}

// begin stores a new key for the manifest's token, unless that is known or dead.
func (k *Keeper) begin(ctx context.Context) error {
	offered, current, pending := k.offered(ctx), k.identity.Current, k.identity.Pending
	if (current != nil && bytes.Equal(current.Bootstrap, credential.Hash(offered))) || (pending != nil && pending.Bootstrap == offered) {
		return nil
	}
	if _, err := k.exchange.grant(ctx, offered); err != nil {
		return err
	}
	key, err := credential.NewKey()
	if err != nil {
		return err
	}
	return k.store(ctx, current, &credential.Trade{Key: key, Bootstrap: offered})
}

func (k *Keeper) renew(ctx context.Context) error {
	current := k.identity.Current
	next, err := k.exchange.obtain(ctx, current.Tokens.Renewal, *current, false)
	if err == nil {
		err = k.store(ctx, next, k.identity.Pending)
	}
	if err == nil {
		logr.FromContextOrDiscard(ctx).V(1).Info("Renewed the credentials", "next", next.RenewAt)
	}
	return err
}

// confirm tells the hub that the tokens are stored, upon which it revokes the bootstrap token.
func (k *Keeper) confirm(ctx context.Context) error {
	confirmed := *k.identity.Current
	if err := k.exchange.ask(ctx, confirmed.Tokens.Renewal, confirmed, false); err != nil {
		return err
	}
	confirmed.Confirmed = true
	return k.store(ctx, &confirmed, k.identity.Pending)
}

// adopt puts a stored identity to use.
func (k *Keeper) adopt(identity credential.Identity, version string) {
	k.identity, k.version = identity, version
	if identity.Current != nil && k.access.Swap(&identity.Current.Tokens.Access) == nil {
		close(k.ready)
	}
}

// bearer signs each request with the current token, and reports its refusal.
type bearer struct {
	next   http.RoundTripper
	keeper *Keeper
}

func (b *bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	token := b.keeper.access.Load()
	if token == nil {
		return b.next.RoundTrip(request)
	}
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+*token)
	response, err := b.next.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		select {
		case b.keeper.refused <- *token:
		default:
		}
	}
	return response, err
}

// WrappedRoundTripper lets client-go find the transport underneath.
func (b *bearer) WrappedRoundTripper() http.RoundTripper { return b.next }
