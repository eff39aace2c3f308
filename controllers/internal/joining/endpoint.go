// Package joining serves each join URL's manifest, once. Any number of
// replicas can: all that they know is stored in the cluster's Invitation.
package joining

import (
	"bytes"
	"context"
	"crypto/subtle"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/credential"
	"github.com/pennant-fleet/pennant/internal/join"
	"github.com/pennant-fleet/pennant/internal/kube"
)

// workTimeout bounds the requests to the API server that one download makes.
const workTimeout = 20 * time.Second

// refusal is an answer other than the manifest. kubectl shows only the status, so each cause has its own.
type refusal int

func (r refusal) Error() string {
	switch r {
	case http.StatusGone:
		return "This join URL has been used or has expired. Run 'pennant register --pull --url' for a new one."
	case http.StatusTooManyRequests:
		return "Too many requests. Try again shortly."
	case http.StatusNotAcceptable:
		return "This URL works once, so it is not served to browsers or link previews. Give it to 'kubectl apply -f' or curl."
	case http.StatusServiceUnavailable:
		return "The hub cannot answer now. Try again."
	default:
		return "This is not a join URL, or no longer one. Run 'pennant register --pull --url' for a new one."
	}
}

type endpoint struct {
	hub client.Client
	log logr.Logger
	// open holds the invitations that have a URL. It only decides which limit applies.
	open *kube.Subscription
	// strangers are limited by address, and the holders of a usable token by that token.
	strangers, holders *limiter
}

// NewHandler returns the join endpoint, which works until ctx ends. hub must not read from a cache.
func NewHandler(ctx context.Context, hub client.Client, connection *kube.Client) http.Handler {
	query := kube.Query{GVK: corev1.SchemeGroupVersion.WithKind("Secret"), LabelSelector: join.URLLabel}
	e := &endpoint{
		hub: hub, log: logr.FromContextOrDiscard(ctx), open: kube.NewWatcher(ctx, connection).Subscribe(query, nil),
		strangers: newLimiter(), holders: newLimiter(),
	}
	mux := http.NewServeMux()
	mux.Handle("GET "+join.URLPath+"{namespace}/{name}/{token}", e)
	return mux
}

// ServeHTTP never logs the URL, which holds the token.
func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	cluster := types.NamespacedName{Namespace: r.PathValue("namespace"), Name: r.PathValue("name")}
	err := e.serve(w, r, cluster, credential.Hash(r.PathValue("token")))
	if err == nil {
		return
	}
	status, refused := errors.AsType[refusal](err)
	if !refused {
		e.log.Error(err, "Cannot serve a join URL", "cluster", cluster)
		// kubectl tries again after this status.
		status = http.StatusServiceUnavailable
	}
	if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	http.Error(w, status.Error(), int(status))
}

func (e *endpoint) serve(w http.ResponseWriter, r *http.Request, cluster types.NamespacedName, token []byte) error {
	switch {
	case onlyLooking(r):
		return refusal(http.StatusNotAcceptable)
	case len(validation.IsDNS1123Label(cluster.Namespace))+len(validation.IsDNS1123Subdomain(cluster.Name)) > 0:
		return refusal(http.StatusNotFound)
	case !e.admit(r, cluster, token):
		return refusal(http.StatusTooManyRequests)
	}
	// A caller that hangs up must not leave it open whether the invitation was used.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), workTimeout)
	defer cancel()
	var taken download
	err := retry.RetryOnConflict(retry.DefaultRetry, func() (err error) {
		taken, err = e.take(ctx, cluster, token)
		return err
	})
	if err != nil {
		e.giveBack(ctx, cluster, taken)
		return err
	}
	if r.Context().Err() != nil || send(w, taken.manifest) != nil {
		e.giveBack(ctx, cluster, taken)
		return nil
	}
	e.log.Info("Join URL used", "cluster", cluster, "from", r.RemoteAddr)
	return nil
}

// admit applies the rate limits. A usable token is recognised without asking the
// API server, so no amount of junk keeps its holder out, even from the same address.
func (e *endpoint) admit(r *http.Request, cluster types.NamespacedName, token []byte) bool {
	var secret corev1.Secret
	object, _ := e.open.Get(cluster.Namespace, credential.InvitationName(cluster.Name))
	if object != nil && runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &secret) == nil {
		if invitation, err := credential.Decode[credential.Invitation](secret.Data); err == nil && check(invitation, token) == nil {
			return e.holders.allow(string(token))
		}
	}
	return e.strangers.allow(source(r))
}

// check tells only the holder of the token that there is an invitation.
func check(invitation *credential.Invitation, token []byte) error {
	switch {
	case invitation.Link == nil || subtle.ConstantTimeCompare(invitation.Link.Token, token) != 1:
		return refusal(http.StatusNotFound)
	case len(invitation.Bootstrap) > 0 || !time.Now().Before(invitation.Expires):
		return refusal(http.StatusGone)
	}
	return nil
}

// download is one attempt to use an invitation.
type download struct {
	manifest []byte
	// bootstrap is the hash of the manifest's token, if that may have been stored.
	bootstrap []byte
	// expires is the URL's own time, which the token's replaces in the invitation.
	expires time.Time
}

// take uses the invitation up. All that can fail comes before the one conditional write that does so.
func (e *endpoint) take(ctx context.Context, cluster types.NamespacedName, token []byte) (download, error) {
	stored, err := e.read(ctx, cluster)
	if err != nil {
		return download{}, err
	}
	invitation := stored.Value
	if err := check(invitation, token); err != nil {
		return download{}, err
	}
	// A URL that is fetched at its last moment still leaves the agent time to start.
	life := max(time.Until(invitation.Expires), credential.ShortestLife)
	bootstrap, life, err := stored.Mint(ctx, e.hub, credential.Exchange(cluster.Name), life)
	if err != nil {
		return download{}, err
	}
	manifest, err := join.Manifest(cluster, invitation.Link.Agent, bootstrap)
	if err != nil {
		return download{}, err
	}
	taken := download{manifest: manifest, bootstrap: credential.Hash(bootstrap), expires: invitation.Expires}
	invitation.Bootstrap, invitation.Expires = taken.bootstrap, time.Now().Add(life)
	if err = stored.Update(ctx, e.hub); apierrors.IsConflict(err) {
		return download{}, err
	}
	return taken, err
}

// giveBack makes the URL usable again after a download that is known to have
// failed. Should its manifest have arrived after all, that admits nobody.
func (e *endpoint) giveBack(ctx context.Context, cluster types.NamespacedName, failed download) {
	if failed.bootstrap == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), workTimeout)
	defer cancel()
	stored, err := e.read(ctx, cluster)
	if err == nil && stored.Value.ClaimedBy == nil && bytes.Equal(stored.Value.Bootstrap, failed.bootstrap) {
		stored.Value.Bootstrap, stored.Value.Expires = nil, failed.expires
		err = stored.Update(ctx, e.hub)
	}
	if err != nil {
		e.log.Error(err, "Cannot restore a join URL whose download failed", "cluster", cluster)
	}
}

func (e *endpoint) read(ctx context.Context, key types.NamespacedName) (*credential.Stored[credential.Invitation], error) {
	cluster := &libv1.SveltosCluster{}
	err := e.hub.Get(ctx, key, cluster)
	if client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	if err != nil || !cluster.DeletionTimestamp.IsZero() {
		return nil, refusal(http.StatusNotFound)
	}
	stored, err := credential.ReadInvitation(ctx, e.hub, cluster)
	if stored == nil && (err == nil || errors.Is(err, credential.ErrDamaged)) {
		return nil, refusal(http.StatusNotFound)
	}
	return stored, err
}

func send(w http.ResponseWriter, manifest []byte) error {
	w.Header().Set("Content-Type", "application/yaml")
	// With the length, a download that breaks off is an error and not a shorter manifest.
	w.Header().Set("Content-Length", strconv.Itoa(len(manifest)))
	if _, err := w.Write(manifest); err != nil {
		return err
	}
	return http.NewResponseController(w).Flush()
}
