// Package join registers clusters with a hub, in push or pull mode, and deregisters them.
package join

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/names"
)

// Registration names a cluster on the hub.
type Registration struct {
	Namespace, Name string
	// Labels and Data are added to those that the cluster already has.
	Labels, Data map[string]string
}

// Validate reports the first name or label that Kubernetes would refuse.
func (r Registration) Validate() error {
	if err := invalid("cluster name", r.Name, validation.IsDNS1123Subdomain); err != nil {
		return err
	}
	if err := invalid("namespace", r.Namespace, validation.IsDNS1123Label); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(r.Labels)) {
		if err := invalid("label key", key, validation.IsQualifiedName); err != nil {
			return err
		}
		if err := invalid("label "+key+": value", r.Labels[key], validation.IsValidLabelValue); err != nil {
			return err
		}
	}
	if _, empty := r.Data[""]; empty {
		return errors.New("a key of the cluster's data must not be empty")
	}
	return nil
}

func invalid(what, value string, check func(string) []string) error {
	if faults := check(value); len(faults) > 0 {
		return fmt.Errorf("%s %q is not valid: %s", what, value, strings.Join(faults, "; "))
	}
	return nil
}

func (r Registration) key() types.NamespacedName {
	return types.NamespacedName{Namespace: r.Namespace, Name: r.Name}
}

// prepare returns the cluster as it is registered, or as it will be, and makes
// sure that its namespace exists.
func (r Registration) prepare(ctx context.Context, hub client.Client, pull bool) (*libv1.SveltosCluster, error) {
	cluster := &libv1.SveltosCluster{ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, Name: r.Name}}
	err := hub.Get(ctx, r.key(), cluster)
	switch {
	case meta.IsNoMatchError(err):
		return nil, fmt.Errorf("the cluster in the kubeconfig is not a hub, because it lacks Pennant's CRDs: %w", err)
	case apierrors.IsNotFound(err):
		return cluster, ensureNamespace(ctx, hub, r.Namespace)
	case err != nil:
		return nil, fmt.Errorf("reading SveltosCluster %s: %w", r.key(), err)
	case !cluster.DeletionTimestamp.IsZero():
		return nil, fmt.Errorf("SveltosCluster %s is being deleted; register it again when it is gone", r.key())
	case cluster.Spec.PullMode != pull:
		return nil, fmt.Errorf("SveltosCluster %s has pullMode: %t, which cannot be changed; deregister it first", r.key(), !pull)
	}
	return cluster, nil
}

// store creates the cluster or updates it, and writes nothing if it is as wanted.
// It calls off a withdrawal that was left unfinished.
func (r Registration) store(ctx context.Context, hub client.Client, set func(*libv1.SveltosCluster)) (*libv1.SveltosCluster, error) {
	cluster := &libv1.SveltosCluster{ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, Name: r.Name}}
	_, err := controllerutil.CreateOrPatch(ctx, hub, cluster, func() error {
		for key, value := range r.Labels {
			metav1.SetMetaDataLabel(&cluster.ObjectMeta, key, value)
		}
		if len(r.Data) > 0 {
			cluster.Spec.Data = labels.Merge(cluster.Spec.Data, r.Data)
		}
		delete(cluster.Annotations, names.WithdrawAnnotation)
		set(cluster)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("storing SveltosCluster %s: %w", r.key(), err)
	}
	return cluster, nil
}

// await polls until done, and reports false if the time ran out first.
func await(ctx context.Context, timeout time.Duration, done wait.ConditionWithContextFunc) (bool, error) {
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	pauses := wait.Backoff{Duration: 20 * time.Millisecond, Factor: 1.5, Steps: 10, Cap: 500 * time.Millisecond}
	err := pauses.DelayFunc().Until(waiting, true, true, done)
	if err != nil && ctx.Err() == nil && waiting.Err() != nil {
		return false, nil
	}
	return err == nil, err
}

// checkServer refuses an address to which client-go would not send a token, or which holds a password.
func checkServer(what, address string) error {
	server, err := url.Parse(address)
	if err != nil || server.User != nil {
		return fmt.Errorf("%s must be an https:// URL without a password", what)
	}
	if server.Scheme != "https" || server.Host == "" {
		return fmt.Errorf("%s must be an https:// URL, not %q", what, address)
	}
	return nil
}

// loopback reports whether a URL names the machine that uses it, so that a Pod would reach only itself.
func loopback(address string) bool {
	server, err := url.Parse(address)
	return err == nil && (server.Hostname() == "localhost" || net.ParseIP(server.Hostname()).IsLoopback())
}

func ensureNamespace(ctx context.Context, hub client.Client, name string) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
	err := hub.Get(ctx, client.ObjectKeyFromObject(namespace), namespace)
	// Somebody who is confined to one namespace may not read the Namespace itself.
	if apierrors.IsForbidden(err) {
		return nil
	}
	if apierrors.IsNotFound(err) {
		err = client.IgnoreAlreadyExists(hub.Create(ctx, namespace))
	}
	if err != nil {
		return fmt.Errorf("creating namespace %s: %w", name, err)
	}
	return nil
}
