package registration

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/kubeconfig"
	"github.com/pennant-fleet/pennant/internal/names"
)

// pushContact keeps a link open with the cluster's current kubeconfig, and judges by its probes.
func (r *reconciler) pushContact(ctx context.Context, cluster *libv1.SveltosCluster, known *memory, now time.Time) (contact, error) {
	key := client.ObjectKeyFromObject(cluster)
	threshold := cluster.Spec.GetConsecutiveFailureThreshold()
	if key == names.Management() {
		probes, err := r.links.open(key, "hub", "", func() (*rest.Config, error) {
			config := rest.CopyConfig(r.hubConfig)
			config.QPS, config.RateLimiter = -1, nil
			return config, nil
		})
		return probes.verdict(threshold), err
	}

	var secret corev1.Secret
	source := types.NamespacedName{Namespace: cluster.Namespace, Name: cluster.GetKubeconfigName()}
	refuse := func(fault error) (contact, error) {
		// An agent must not go on with credentials that were taken away.
		last := r.links.close(key)
		return contact{state: refused, reason: pennantv1.InvalidKubeconfigReason, cause: fmt.Sprintf("kubeconfig Secret %s: %v", source, fault), last: last}, nil
	}
	if err := r.client.Get(ctx, source, &secret); apierrors.IsNotFound(err) {
		return refuse(errors.New("it does not exist"))
	} else if err != nil {
		return contact{}, fmt.Errorf("reading Secret %s: %w", source, err)
	}
	kept, err := r.keptToken(ctx, cluster)
	if err != nil {
		return contact{}, err
	}
	c, err := readCredentials(cluster, &secret, kept, r.options.AllowKubeconfigExec)
	if err != nil {
		return refuse(err)
	}
	probes, err := r.links.open(key, c.identity(), c.token(), func() (*rest.Config, error) { return kubeconfig.RESTConfig(c.inUse) })
	if err != nil {
		return refuse(fmt.Errorf("key %s: %w", c.key, err))
	}
	if cluster.Spec.TokenRequestRenewalOption != nil {
		err = r.keepFresh(ctx, cluster, known, c, probes.unauthorized, now)
	}
	return probes.verdict(threshold), err
}
