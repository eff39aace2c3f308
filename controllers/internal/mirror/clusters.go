package mirror

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/internal/clusterapi"
	"github.com/pennant-fleet/pennant/internal/kube"
)

const clusterCRD = "clusters." + clusterapi.Group

func crdKind() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}
}

// clusters watches Clusters for as long as their CRD exists, in the best version that it serves.
type clusters struct {
	watcher    *kube.Watcher
	client     client.Reader
	log        logr.Logger
	changed    func(types.NamespacedName)
	anyChanged func()

	mu      sync.Mutex
	version string
	watch   *kube.Subscription
	// known is false while it cannot be told which Clusters exist.
	known bool
	// gone holds the last state of those that were seen to go, until that has been acted on.
	present, gone map[types.NamespacedName]*unstructured.Unstructured
}

// get returns a Cluster, and its predecessor if that was seen to go. Either may be nil.
func (s *clusters) get(key types.NamespacedName) (cluster, gone *unstructured.Unstructured, known bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.present[key], s.gone[key], s.known
}

func (s *clusters) forget(key types.NamespacedName, gone *unstructured.Unstructured) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gone[key] == gone {
		delete(s.gone, key)
	}
}

// follow returns when ctx ends.
func (s *clusters) follow(ctx context.Context) {
	changed := make(chan struct{}, 1)
	definition := s.watcher.Subscribe(kube.Query{GVK: crdKind(), Name: clusterCRD}, func(string, string) {
		select {
		case changed <- struct{}{}:
		default:
		}
	})
	defer definition.Close()
	for {
		select {
		case <-ctx.Done():
			return
		case <-changed:
		}
		if crd, err := definition.Get("", clusterCRD); err == nil {
			s.watchIn(bestVersion(crd))
		} else if ctx.Err() == nil && !errors.Is(err, kube.ErrNotSynced) {
			s.log.Error(err, "Cannot tell whether Cluster API is installed")
		}
	}
}

// bestVersion is empty if there is no CRD, or it serves no version that can be read.
func bestVersion(crd *unstructured.Unstructured) string {
	if crd == nil {
		return ""
	}
	field, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "versions")
	entries, _ := field.([]any)
	for _, name := range clusterapi.Versions() {
		if slices.ContainsFunc(entries, func(entry any) bool {
			version, _ := entry.(map[string]any)
			return version["name"] == name && version["served"] == true
		}) {
			return name
		}
	}
	return ""
}

func (s *clusters) watchIn(version string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gone != nil && version == s.version {
		return
	}
	if s.gone == nil {
		s.gone = map[types.NamespacedName]*unstructured.Unstructured{}
	}
	if s.watch != nil {
		s.watch.Close()
	}
	s.version, s.watch, s.present, s.known = version, nil, nil, version == ""
	if version == "" {
		s.anyChanged()
		return
	}
	s.log.Info("Watching the Clusters of Cluster API", "version", version)
	kind := schema.GroupVersionKind{Group: clusterapi.Group, Version: version, Kind: clusterapi.Kind}
	s.watch = s.watcher.SubscribeFresh(kube.Query{GVK: kind}, s.note)
}

// note runs before the watch moves on, and so sees each state that a Cluster passes through.
func (s *clusters) note(namespace, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.watch == nil {
		return
	}
	if name == "" {
		s.noteAll()
		return
	}
	key := types.NamespacedName{Namespace: namespace, Name: name}
	cluster, err := s.watch.Get(namespace, name)
	if err != nil || !s.known {
		return
	}
	if last := s.present[key]; last != nil && (cluster == nil || cluster.GetUID() != last.GetUID()) {
		s.gone[key] = last
	}
	if delete(s.present, key); cluster != nil {
		s.present[key] = cluster
	}
	s.changed(key)
}

func (s *clusters) noteAll() {
	list, err := s.watch.List()
	s.present, s.known = make(map[types.NamespacedName]*unstructured.Unstructured, len(list)), err == nil
	if err != nil && !errors.Is(err, kube.ErrNotSynced) && !errors.Is(err, kube.ErrKindAbsent) && !errors.Is(err, context.Canceled) {
		s.log.Error(err, "Cannot read the Clusters of Cluster API")
	}
	for _, cluster := range list {
		s.present[client.ObjectKeyFromObject(cluster)] = cluster
		s.changed(client.ObjectKeyFromObject(cluster))
	}
	s.anyChanged()
}

// deliberate reports whether the deletion of a Cluster is the end of that
// cluster. It is not in a move, nor when a CRD takes its objects along.
func (s *clusters) deliberate(ctx context.Context, cluster *unstructured.Unstructured) (bool, error) {
	if clusterapi.Moving(cluster) {
		return false, nil
	}
	// The watch of the CRD may be behind that of its objects.
	crd := &metav1.PartialObjectMetadata{}
	crd.SetGroupVersionKind(crdKind())
	if err := s.client.Get(ctx, types.NamespacedName{Name: clusterCRD}, crd); err != nil {
		return false, client.IgnoreNotFound(fmt.Errorf("reading CRD %s: %w", clusterCRD, err))
	}
	reinstalled := crd.CreationTimestamp.After(cluster.GetCreationTimestamp().Time)
	return crd.DeletionTimestamp == nil && !reinstalled, nil
}
