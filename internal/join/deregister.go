package join

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/clusterapi"
	"github.com/pennant-fleet/pennant/internal/credential"
	"github.com/pennant-fleet/pennant/internal/kubeconfig"
	"github.com/pennant-fleet/pennant/internal/names"
)

// DefaultDeregisterTimeout is how long Deregister waits for a withdrawal, and again for the hub.
const DefaultDeregisterTimeout = 5 * time.Minute

// DeregisterOptions adjusts Deregister. The zero value keeps the add-ons.
type DeregisterOptions struct {
	// Withdraw removes the add-ons first, for which the cluster keeps its credentials until they are gone.
	Withdraw bool
	// Timeout defaults to DefaultDeregisterTimeout.
	Timeout time.Duration
	// Notes receives progress, and what is left in the cluster.
	Notes io.Writer
}

// Deregister takes a cluster out of the fleet and revokes its credentials. It is safe to repeat after a failure.
func Deregister(ctx context.Context, hub client.Client, key types.NamespacedName, options DeregisterOptions) error {
	options.Timeout = cmp.Or(options.Timeout, DefaultDeregisterTimeout)
	cluster, err := deregistrable(ctx, hub, key)
	if err != nil {
		return err
	}
	if options.Withdraw {
		if err := withdraw(ctx, hub, cluster, options); err != nil {
			return err
		}
	}
	if clusterapi.Registers(cluster) {
		if err := ignoreCluster(ctx, hub, cluster, options.Notes); err != nil {
			return err
		}
	}
	// The cluster goes first, since the hub would make again whatever a live one lacks.
	if err := hub.Delete(ctx, cluster, client.Preconditions{UID: &cluster.UID}); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting SveltosCluster %s: %w", key, err)
	}
	if cluster.Spec.PullMode {
		err = revokeAgent(ctx, hub, cluster, options.Notes)
	} else {
		err = revokeKubeconfig(ctx, hub, cluster, options.Notes)
	}
	if err != nil {
		return err
	}
	return awaitGone(ctx, hub, cluster, options.Timeout)
}

func deregistrable(ctx context.Context, hub client.Client, key types.NamespacedName) (*libv1.SveltosCluster, error) {
	if key == names.Management() {
		return nil, fmt.Errorf("%s is the hub's own cluster, which the hub registers whenever it starts; "+
			"to withdraw its add-ons, annotate it with %s=true", key, names.WithdrawAnnotation)
	}
	cluster := &libv1.SveltosCluster{}
	switch err := hub.Get(ctx, key, cluster); {
	case apierrors.IsNotFound(err):
		return nil, fmt.Errorf("no cluster %q is registered in namespace %q%s", key.Name, key.Namespace, namesake(ctx, hub, key.Name))
	case err != nil:
		return nil, fmt.Errorf("reading SveltosCluster %s: %w", key, err)
	}
	return cluster, nil
}

// namesake points out a cluster of that name in another namespace, if the user may see one.
func namesake(ctx context.Context, hub client.Client, name string) string {
	var clusters libv1.SveltosClusterList
	if err := hub.List(ctx, &clusters, client.MatchingFields{metav1.ObjectNameField: name}); err != nil || len(clusters.Items) == 0 {
		return ""
	}
	return fmt.Sprintf("; did you mean %s?", client.ObjectKeyFromObject(&clusters.Items[0]))
}

// ignoreCluster keeps the hub from registering a Cluster API cluster again. The cluster itself is not touched.
func ignoreCluster(ctx context.Context, hub client.Client, cluster *libv1.SveltosCluster, notes io.Writer) error {
	key := client.ObjectKeyFromObject(cluster)
	mapping, err := hub.RESTMapper().RESTMapping(schema.GroupKind{Group: clusterapi.Group, Kind: clusterapi.Kind})
	if err == nil {
		ignored := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
		ignored.SetGroupVersionKind(mapping.GroupVersionKind)
		patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:"true"}}}`, clusterapi.IgnoreAnnotation)
		err = hub.Patch(ctx, ignored, client.RawPatch(types.MergePatchType, patch))
	}
	switch {
	case meta.IsNoMatchError(err), apierrors.IsNotFound(err):
	case err != nil:
		return fmt.Errorf("annotating Cluster %s, without which the hub would register it again: %w", key, err)
	default:
		note(notes, "Cluster %s now has the annotation %s. Remove it to register the cluster again.", key, clusterapi.IgnoreAnnotation)
	}
	return nil
}

// revokeAgent does not leave it to the hub, which may be down. The bindings go first:
// an API server accepts a dead token for some seconds more, but notices a lost permission at once.
func revokeAgent(ctx context.Context, hub client.Client, cluster *libv1.SveltosCluster, notes io.Writer) error {
	agent := metav1.ObjectMeta{Namespace: cluster.Namespace, Name: names.Agent(cluster.Name)}
	exchange := metav1.ObjectMeta{Namespace: cluster.Namespace, Name: credential.Exchange(cluster.Name)}
	var failures []error
	for _, object := range []client.Object{
		&rbacv1.RoleBinding{ObjectMeta: agent}, &rbacv1.RoleBinding{ObjectMeta: exchange},
		&corev1.ServiceAccount{ObjectMeta: agent}, &corev1.ServiceAccount{ObjectMeta: exchange},
	} {
		// What the caller may not delete, the hub deletes before it lets the cluster go.
		if err := hub.Delete(ctx, object); client.IgnoreNotFound(err) != nil && !apierrors.IsForbidden(err) {
			failures = append(failures, fmt.Errorf("revoking %s: %w", client.ObjectKeyFromObject(object), err))
		}
	}
	note(notes, "The agent stays in the cluster, and corrects drift until it stops. To remove it from its default namespace, run there:\n"+
		"  kubectl -n %s delete deployment/pennant-agent serviceaccount/pennant-agent clusterrolebinding/pennant-agent secret/%s secret/%s",
		names.SystemNamespace, names.HubCredentials, credential.IdentityName)
	return errors.Join(failures...)
}

// revokeKubeconfig deletes what registering created, and names what it did not.
func revokeKubeconfig(ctx context.Context, hub client.Client, cluster *libv1.SveltosCluster, notes io.Writer) error {
	key, secret := types.NamespacedName{Namespace: cluster.Namespace, Name: cluster.GetKubeconfigName()}, &corev1.Secret{}
	err := hub.Get(ctx, key, secret)
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("reading Secret %s: %w", key, err)
	}
	shared, err := sharesKubeconfig(ctx, hub, cluster)
	if err != nil {
		return err
	}
	if shared {
		note(notes, "Secret %s and the credentials in it stay, because another cluster uses them.", key)
		return nil
	}
	renewal := cluster.Spec.TokenRequestRenewalOption
	if created(renewal) {
		if err := deleteAccount(ctx, secret.Data[cmp.Or(cluster.Spec.KubeconfigKeyName, kubeconfig.SecretKey)], renewal.SAName); err != nil {
			note(notes, "Warning: the hub's ServiceAccount is still in the cluster (%v). To remove it, run there:\n"+
				"  kubectl delete clusterrolebinding %s", err, renewal.SAName)
		}
	} else if secret.UID != "" {
		note(notes, "The credentials in Secret %s were not issued by Pennant, and stay valid until you revoke them in the cluster.", key)
	}
	if secret.UID == "" {
		return nil
	}
	if secret.Annotations[createdByAnnotation] != createdByRegister {
		note(notes, "Secret %s stays, because something else made it.", key)
		return nil
	}
	if err := hub.Delete(ctx, secret, client.Preconditions{UID: &secret.UID}); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting Secret %s: %w", key, err)
	}
	return nil
}

func sharesKubeconfig(ctx context.Context, hub client.Client, cluster *libv1.SveltosCluster) (bool, error) {
	var list libv1.SveltosClusterList
	if err := hub.List(ctx, &list, client.InNamespace(cluster.Namespace)); err != nil {
		return false, fmt.Errorf("listing the clusters of namespace %s: %w", cluster.Namespace, err)
	}
	return slices.ContainsFunc(list.Items, func(other libv1.SveltosCluster) bool {
		return other.UID != cluster.UID && !other.Spec.PullMode && other.GetKubeconfigName() == cluster.GetKubeconfigName()
	}), nil
}

func awaitGone(ctx context.Context, hub client.Client, cluster *libv1.SveltosCluster, timeout time.Duration) error {
	key := client.ObjectKeyFromObject(cluster)
	gone, err := await(ctx, timeout, func(ctx context.Context) (bool, error) {
		var found libv1.SveltosCluster
		err := hub.Get(ctx, key, &found)
		return apierrors.IsNotFound(err) || (err == nil && found.UID != cluster.UID), client.IgnoreNotFound(err)
	})
	if err != nil {
		return fmt.Errorf("waiting for SveltosCluster %s to go: %w", key, err)
	}
	if !gone {
		return fmt.Errorf("SveltosCluster %s is marked for deletion, but still there after %s; "+
			"it goes once pennant-hub runs and has withdrawn what the cluster caused in other clusters", key, timeout)
	}
	return nil
}
