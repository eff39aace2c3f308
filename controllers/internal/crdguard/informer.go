package crdguard

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
)

// NewInformer is for the option of that name of the hub's cache.
func (g *Guard) NewInformer(
	source toolscache.ListerWatcher, example runtime.Object, resync time.Duration, indexers toolscache.Indexers,
) toolscache.SharedIndexInformer {
	kind, err := g.live.GroupVersionKindFor(example)
	if err == nil && (kind.Group == configv1.GroupVersion.Group || kind.Group == libv1.GroupVersion.Group) {
		f := filter{Guard: g, kind: kind, source: toolscache.ToListerWatcherWithContext(source)}
		source = &toolscache.ListWatch{ListWithContextFunc: f.list, WatchFuncWithContext: f.watch}
	}
	return toolscache.NewSharedIndexInformer(source, example, resync, indexers)
}

// filter stands between the API server and the informer of one kind.
type filter struct {
	*Guard
	kind   schema.GroupVersionKind
	source toolscache.ListerWatcherWithContext
}

func (f filter) list(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	list, err := f.source.ListWithContext(ctx, options)
	if err != nil {
		return nil, err
	}
	var shown []runtime.Object
	err = meta.EachListItem(list, func(item runtime.Object) error {
		hidden, err := f.hides(ctx, f.kind, item)
		if !hidden {
			shown = append(shown, item)
		}
		return err
	})
	if err == nil && len(shown) < meta.LenList(list) {
		err = meta.SetList(list, shown)
	}
	return list, err
}

func (f filter) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	incoming, err := f.source.WatchWithContext(ctx, options)
	if err != nil {
		return nil, err
	}
	events := make(chan watch.Event)
	outgoing := watch.NewProxyWatcher(events)
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		select {
		case <-outgoing.StopChan():
		case <-ctx.Done():
		}
		cancel()
		incoming.Stop()
	}()
	go func() {
		defer close(events)
		defer cancel()
		f.relay(ctx, incoming.ResultChan(), events)
	}()
	return outgoing, nil
}

func (f filter) relay(ctx context.Context, incoming <-chan watch.Event, outgoing chan<- watch.Event) {
	for event := range incoming {
		if event.Type == watch.Added || event.Type == watch.Modified {
			hidden, err := f.hides(ctx, f.kind, event.Object)
			if err != nil {
				return
			}
			if hidden {
				event.Type = watch.Deleted
			}
		}
		select {
		case outgoing <- event:
		case <-ctx.Done():
			return
		}
	}
}
