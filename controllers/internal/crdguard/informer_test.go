package crdguard

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
)

func profileKind() schema.GroupVersionKind {
	return configv1.GroupVersion.WithKind(configv1.ClusterProfileKind)
}

// flakyServer fails each first read of the CRD, which a real one cannot be made to do.
type flakyServer struct {
	client.Client
	crd   *metav1.ObjectMeta
	reads int
}

func (*flakyServer) RESTMapper() meta.RESTMapper {
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(profileKind(), meta.RESTScopeRoot)
	return mapper
}

func (s *flakyServer) Get(_ context.Context, key client.ObjectKey, object client.Object, _ ...client.GetOption) error {
	if s.reads++; s.reads%2 == 1 {
		return errors.New("connection reset")
	}
	if s.crd == nil || key.Name != "clusterprofiles.config.projectsveltos.io" {
		return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
	}
	object.SetCreationTimestamp(s.crd.CreationTimestamp)
	object.SetDeletionTimestamp(s.crd.DeletionTimestamp)
	return nil
}

func TestDeletionIsShownOnlyOnceItsCRDIsKnownToStay(t *testing.T) {
	at := func(second int64) metav1.Time { return metav1.NewTime(time.Unix(second, 0)) }
	deleted := configv1.ClusterProfile{ObjectMeta: metav1.ObjectMeta{Name: "deleted", CreationTimestamp: at(10), DeletionTimestamp: new(at(20))}}
	for name, test := range map[string]struct {
		crd    *metav1.ObjectMeta
		event  watch.EventType
		listed int
	}{
		"stays":                {&metav1.ObjectMeta{CreationTimestamp: at(5)}, watch.Modified, 2},
		"made by a fast clock": {&metav1.ObjectMeta{CreationTimestamp: at(11)}, watch.Modified, 2},
		"terminating":          {&metav1.ObjectMeta{CreationTimestamp: at(5), DeletionTimestamp: new(at(20))}, watch.Deleted, 1},
		"gone":                 {nil, watch.Deleted, 1},
		"installed again":      {&metav1.ObjectMeta{CreationTimestamp: at(20)}, watch.Deleted, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			events := watch.NewRaceFreeFake()
			events.Modify(&deleted)
			f := filter{Guard: New(t.Context(), &flakyServer{crd: test.crd}, logr.Discard()), kind: profileKind(), source: &toolscache.ListWatch{
				ListWithContextFunc: func(context.Context, metav1.ListOptions) (runtime.Object, error) {
					return &configv1.ClusterProfileList{Items: []configv1.ClusterProfile{deleted, {}}}, nil
				},
				WatchFuncWithContext: func(context.Context, metav1.ListOptions) (watch.Interface, error) { return events, nil },
			}}
			if list, err := f.list(t.Context(), metav1.ListOptions{}); err != nil || meta.LenList(list) != test.listed {
				t.Errorf("got list %v and error %v, want %d items", list, err, test.listed)
			}
			watcher, err := f.watch(t.Context(), metav1.ListOptions{})
			if err != nil {
				t.Fatal(err)
			}
			if event := <-watcher.ResultChan(); event.Type != test.event {
				t.Errorf("got event %q, want %q", event.Type, test.event)
			}
			watcher.Stop()
			if _, open := <-watcher.ResultChan(); open {
				t.Error("the watch goes on after Stop")
			}
		})
	}
}
