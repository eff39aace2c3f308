package registration

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/kubeconfig"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/paging"
)

const tokenSecretType corev1.SecretType = "pennant.dev/token"

const (
	tokenFormat = 1

	defaultRenewalKey = "re-kubeconfig"
)

// keptToken is the latest renewed token. It has a Secret of its own, because
// somebody else may revert or refuse a change to the kubeconfig's.
type keptToken struct {
	token string
	// renewed is by the hub's clock.
	renewed time.Time
	// origin is a digest of the kubeconfig that the renewals began with, and
	// previous of the one that was given at the last.
	origin, previous string
	// resourceVersion is empty while there is no Secret.
	resourceVersion string
}

// succeeds reports whether the token descends from a kubeconfig. Any other is a replacement, and takes over.
func (k keptToken) succeeds(digest, token string) bool {
	return k.token != "" && (digest == k.origin || digest == k.previous || token == k.token)
}

func tokenSecret(cluster types.NamespacedName) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: clusterObjects{cluster: cluster}.meta(names.Object("pennant-token-" + cluster.Name)), Type: tokenSecretType}
}

func renewalKey(option *libv1.TokenRequestRenewalOption) string {
	return cmp.Or(option.KubeconfigKeyName, defaultRenewalKey)
}

// keptToken returns the cluster's renewed token, or discards it if renewal is off.
func (r *reconciler) keptToken(ctx context.Context, cluster *libv1.SveltosCluster) (keptToken, error) {
	key := client.ObjectKeyFromObject(cluster)
	if cluster.Spec.TokenRequestRenewalOption == nil {
		return keptToken{}, r.discardToken(ctx, key)
	}
	var secret corev1.Secret
	if err := r.client.Get(ctx, client.ObjectKeyFromObject(tokenSecret(key)), &secret); err != nil {
		return keptToken{}, client.IgnoreNotFound(err)
	}
	if secret.Type != tokenSecretType {
		return keptToken{}, nil
	}
	format, _ := strconv.Atoi(string(secret.Data["format"]))
	if format > tokenFormat {
		// It may be the only token that still works, so it is not replaced.
		return keptToken{}, &paging.NewerFormatError{Document: "token in Secret " + secret.Name, Found: format, Known: tokenFormat}
	}
	kept := keptToken{resourceVersion: secret.ResourceVersion}
	if renewed, err := time.Parse(time.RFC3339Nano, string(secret.Data["renewed"])); err == nil && format == tokenFormat {
		kept.token, kept.renewed = string(secret.Data["token"]), renewed
		kept.origin, kept.previous = string(secret.Data["origin"]), string(secret.Data["previous"])
	}
	return kept, nil
}

func (r *reconciler) discardToken(ctx context.Context, cluster types.NamespacedName) error {
	var secret corev1.Secret
	err := r.client.Get(ctx, client.ObjectKeyFromObject(tokenSecret(cluster)), &secret)
	if err == nil && secret.Type == tokenSecretType {
		err = r.client.Delete(ctx, &secret)
	}
	return client.IgnoreNotFound(err)
}

// keep stores a token that was obtained with c. This one write completes a renewal.
func (r *reconciler) keep(ctx context.Context, cluster *libv1.SveltosCluster, c *credentials, token string) error {
	origin := c.digest()
	if c.renewed {
		origin = c.kept.origin
	}
	secret := tokenSecret(client.ObjectKeyFromObject(cluster))
	secret.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: libv1.GroupVersion.String(), Kind: libv1.SveltosClusterKind, Name: cluster.Name, UID: cluster.UID,
	}}
	secret.Data = map[string][]byte{
		"format": []byte(strconv.Itoa(tokenFormat)), "token": []byte(token), "renewed": []byte(time.Now().UTC().Format(time.RFC3339Nano)),
		"origin": []byte(origin), "previous": []byte(c.digest()),
	}
	var err error
	if secret.ResourceVersion = c.kept.resourceVersion; secret.ResourceVersion == "" {
		err = r.client.Create(ctx, secret)
	} else {
		err = r.client.Update(ctx, secret)
	}
	if err != nil {
		return fmt.Errorf("storing the token in Secret %s: %w", secret.Name, err)
	}
	return nil
}

// whyReadOnly says why the hub does not write to a kubeconfig's Secret, if it does not.
func whyReadOnly(secret *corev1.Secret) string {
	if owner := metav1.GetControllerOfNoCopy(secret); owner != nil && owner.Kind != libv1.SveltosClusterKind {
		return "is managed by " + owner.Kind + " " + owner.Name
	}
	if secret.Immutable != nil && *secret.Immutable {
		return "is immutable"
	}
	return ""
}

// share puts the kept token into the kubeconfig's Secret for others to read,
// and points the cluster at it. It does so once for each token, so that it
// never fights a tool that reverts either.
func (r *reconciler) share(ctx context.Context, cluster *libv1.SveltosCluster, known *memory, c *credentials) error {
	key := renewalKey(cluster.Spec.TokenRequestRenewalOption)
	if !c.renewed || whyReadOnly(c.secret) != "" || (known.shared.renewed.Equal(c.kept.renewed) && known.shared.key == key) {
		return nil
	}
	if there, err := c.parse(key); err != nil || kubeconfig.User(there).Token != c.kept.token {
		secret := c.secret.DeepCopy()
		if secret.Data[key], err = clientcmd.Write(*kubeconfig.WithToken(c.given, c.kept.token)); err != nil {
			return err
		}
		if err := r.client.Patch(ctx, secret, client.MergeFromWithOptions(c.secret, client.MergeFromWithOptimisticLock{})); err != nil {
			return fmt.Errorf("writing key %s of Secret %s: %w", key, secret.Name, withoutDetail(err))
		}
	}
	if cluster.Spec.KubeconfigKeyName != key {
		repointed := cluster.DeepCopy()
		repointed.Spec.KubeconfigKeyName = key
		if err := r.client.Patch(ctx, repointed, client.MergeFromWithOptions(cluster, client.MergeFromWithOptimisticLock{})); err != nil {
			return fmt.Errorf("setting spec.kubeconfigKeyName: %w", err)
		}
		*cluster, known.written = *repointed, repointed.ResourceVersion
	}
	known.shared = sharedToken{renewed: c.kept.renewed, key: key}
	return nil
}

// sharedToken says which token was last written to which key.
type sharedToken struct {
	renewed time.Time
	key     string
}

// withoutDetail hides the reasons for which a patch is invalid, which can quote all of it.
func withoutDetail(err error) error {
	if apierrors.IsInvalid(err) {
		return apierrors.NewBadRequest("the API server finds the change invalid")
	}
	return err
}
