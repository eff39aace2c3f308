// Package mirror keeps a SveltosCluster for each Cluster of Cluster API. It
// only reads Cluster API's objects, and costs one idle watch where there are none.
package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/controllers/internal/classifier"
	"github.com/pennant-fleet/pennant/controllers/internal/informer"
	"github.com/pennant-fleet/pennant/controllers/internal/pool"
	"github.com/pennant-fleet/pennant/internal/clusterapi"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/names"
)

const workers = 4

// Config is what a Controller works with.
type Config struct {
	Client     client.Client
	Connection *kube.Client
	Handlers   *informer.Set
	Recorder   events.EventRecorder
	Log        logr.Logger
}

// Controller creates, updates and deletes mirrors.
type Controller struct {
	Config
	queue     workqueue.TypedRateLimitingInterface[types.NamespacedName]
	clusters  *clusters
	providers *providers

	// mirrors holds the name of each mirror, and warned the UID of each Cluster that was told that its name is taken.
	mirrors, warned sync.Map
}

// New attaches a Controller to the cache. ctx has to last for as long as it runs.
func New(ctx context.Context, config Config) (*Controller, error) {
	c := &Controller{Config: config, queue: workqueue.NewTypedRateLimitingQueueWithConfig(
		workqueue.NewTypedItemExponentialFailureRateLimiter[types.NamespacedName](50*time.Millisecond, 5*time.Minute),
		workqueue.TypedRateLimitingQueueConfig[types.NamespacedName]{Name: "mirror"})}
	context.AfterFunc(ctx, c.queue.ShutDown)
	watcher := kube.NewWatcher(ctx, config.Connection)
	c.clusters = &clusters{watcher: watcher, client: config.Client, log: config.Log, changed: c.queue.Add, anyChanged: c.reviewAll}
	c.providers = &providers{watcher: watcher, connection: config.Connection, changed: c.reviewAll}
	return c, informer.On(ctx, config.Handlers, func(before, after *libv1.SveltosCluster) {
		key := client.ObjectKeyFromObject(cmp.Or(after, before))
		if isMirror(after) {
			c.mirrors.Store(key, true)
		} else {
			c.mirrors.Delete(key)
		}
		c.queue.Add(key)
	})
}

func isMirror(registration *libv1.SveltosCluster) bool {
	return registration != nil && metav1.HasAnnotation(registration.ObjectMeta, clusterapi.Annotation)
}

func (c *Controller) reviewAll() {
	for key := range c.mirrors.Range {
		if name, ok := key.(types.NamespacedName); ok {
			c.queue.Add(name)
		}
	}
}

// Start implements manager.Runnable.
func (c *Controller) Start(ctx context.Context) error {
	if !c.Handlers.Wait(ctx) {
		return nil
	}
	var following sync.WaitGroup
	defer following.Wait()
	following.Go(func() { c.clusters.follow(ctx) })
	pool.Run(ctx, c.queue, workers, c.handle)
	return nil
}

func (c *Controller) handle(ctx context.Context, key types.NamespacedName) {
	// After these two, a newer version is on its way and will bring us back.
	if err := c.reconcile(ctx, key); err == nil || apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		c.queue.Forget(key)
	} else if ctx.Err() == nil {
		c.Log.Error(err, "Cannot mirror a Cluster", "cluster", key)
		c.queue.AddRateLimited(key)
	}
}

func (c *Controller) reconcile(ctx context.Context, key types.NamespacedName) error {
	cluster, gone, known := c.clusters.get(key)
	if !known {
		return nil
	}
	registration := &libv1.SveltosCluster{}
	if err := c.Handlers.Cache.Get(ctx, key, registration); apierrors.IsNotFound(err) {
		registration = nil
	} else if err != nil {
		return err
	}

	var err error
	switch {
	case registration != nil && registration.DeletionTimestamp != nil:
	case isMirror(registration):
		err = c.follow(ctx, registration, cluster, gone)
	case !wantsMirror(cluster):
	case registration != nil || key == names.Management():
		c.warnTaken(cluster, registration)
	default:
		err = c.register(ctx, cluster)
	}
	if err == nil && gone != nil {
		c.clusters.forget(key, gone)
		c.warned.Delete(gone.GetUID())
	}
	return err
}

// register reads the Cluster again, because its watch may be behind that of the
// mirrors. It would otherwise undo a deregistration, which annotates the one and deletes the other.
func (c *Controller) register(ctx context.Context, seen *unstructured.Unstructured) error {
	cluster := &unstructured.Unstructured{}
	cluster.SetGroupVersionKind(seen.GroupVersionKind())
	if err := c.Client.Get(ctx, client.ObjectKeyFromObject(seen), cluster); err != nil {
		return client.IgnoreNotFound(err)
	}
	if !wantsMirror(cluster) {
		return nil
	}
	versions := c.providers.lookUp(ctx)
	return cmp.Or(c.Client.Create(ctx, clusterapi.Mirror(seen, versions.of)), versions.err)
}

func wantsMirror(cluster *unstructured.Unstructured) bool {
	return cluster != nil && cluster.GetDeletionTimestamp() == nil && !clusterapi.Ignored(cluster) && clusterapi.Initialized(cluster)
}

// follow brings a mirror in line with its Cluster. gone is the last state of a Cluster that was seen to go.
func (c *Controller) follow(ctx context.Context, mirror *libv1.SveltosCluster, cluster, gone *unstructured.Unstructured) error {
	if gone == nil && cluster != nil && cluster.GetDeletionTimestamp() != nil {
		gone = cluster
	}
	if gone != nil {
		switch deliberate, err := c.clusters.deliberate(ctx, gone); {
		case err != nil:
			return err
		case deliberate:
			c.Log.Info("Deregistering a Cluster that was deleted", "cluster", client.ObjectKeyFromObject(mirror))
			return client.IgnoreNotFound(c.Client.Delete(ctx, mirror, client.Preconditions{UID: &mirror.UID}))
		}
	}

	want, versions := mirror.DeepCopy(), c.providers.lookUp(ctx)
	if cluster == nil {
		clusterapi.MarkMissing(want)
	} else {
		clusterapi.Update(want, cluster, versions.of, classifier.ClaimedLabels(&mirror.ObjectMeta))
	}
	if equality.Semantic.DeepEqual(want, mirror) {
		return versions.err
	}
	if err := c.Client.Patch(ctx, want, client.MergeFromWithOptions(mirror, client.MergeFromWithOptimisticLock{})); client.IgnoreNotFound(err) != nil {
		return errors.Join(fmt.Errorf("updating its SveltosCluster: %w", err), versions.err)
	}
	return versions.err
}

func (c *Controller) warnTaken(cluster *unstructured.Unstructured, registration *libv1.SveltosCluster) {
	if registration != nil && clusterapi.Registers(registration) {
		return
	}
	if _, told := c.warned.LoadOrStore(cluster.GetUID(), true); !told {
		c.Recorder.Eventf(cluster, nil, corev1.EventTypeWarning, "NameTaken", "Register",
			"not registered with Pennant, because there is another SveltosCluster of this name")
	}
}
