package helm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	helmkube "helm.sh/helm/v4/pkg/kube"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/cli-runtime/pkg/resource"
	watchtools "k8s.io/client-go/tools/watch"
)

func waitStrategy(disabled bool, name helmv2.WaitStrategyName) helmkube.WaitStrategy {
	switch {
	case disabled:
		return helmkube.HookOnlyStrategy
	case name == helmv2.WaitStrategyLegacy:
		return helmkube.LegacyStrategy
	default:
		return helmkube.StatusWatcherStrategy
	}
}

// GetWaiterWithOptions implements Helm's kube.InterfaceWaitOptions.
func (c *client) GetWaiterWithOptions(strategy helmkube.WaitStrategy, options ...helmkube.WaitOption) (helmkube.Waiter, error) {
	inner, err := c.Client.GetWaiterWithOptions(strategy, options...)
	if err != nil {
		return nil, err
	}
	if inner = (tellingWaiter{Waiter: inner, client: c}); strategy == helmkube.HookOnlyStrategy {
		return inner, nil
	}
	return deletionWaiter{Waiter: inner, client: c}, nil
}

// deletionWaiter replaces Helm's wait for deletion, which would wait for the
// CRDs that were spared.
type deletionWaiter struct {
	helmkube.Waiter
	client *client
}

func (w deletionWaiter) WaitForDelete(resources helmkube.ResourceList, timeout time.Duration) error {
	ctx, cancel := watchtools.ContextWithOptionalTimeout(w.client.ctx, timeout)
	defer cancel()
	for _, info := range resources {
		if isCRD(objectOf(info)) && slices.Contains(w.client.kept, info.Name) {
			continue
		}
		if err := w.client.awaitGone(ctx, info); err != nil {
			err = fmt.Errorf("wait for %s to be deleted: %w", describe(info), err)
			w.client.waitErr = cmp.Or(w.client.waitErr, err)
			return err
		}
	}
	return nil
}

func (c *client) awaitGone(ctx context.Context, info *resource.Info) error {
	objects := c.cluster.Metadata.Resource(info.Mapping.Resource).Namespace(info.Namespace)
	named := metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", info.Name).String()}
	for {
		live, err := objects.Get(ctx, info.Name, metav1.GetOptions{})
		// Without a deletion under way, this is a successor that a controller made.
		if apierrors.IsNotFound(err) || (err == nil && live.DeletionTimestamp == nil) {
			return nil
		}
		if err != nil {
			return err
		}
		// The object's own version may be too old to watch from; the list's is not.
		list, err := objects.List(ctx, named)
		if err == nil && len(list.Items) > 0 {
			since := named
			since.ResourceVersion = list.ResourceVersion
			var changes watch.Interface
			if changes, err = objects.Watch(ctx, since); err == nil {
				<-changes.ResultChan()
				changes.Stop()
			}
		}
		if err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
}
