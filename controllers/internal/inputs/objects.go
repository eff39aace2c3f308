package inputs

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/kube"
)

// firstAnswer is how long a new watch is waited for. After a restart, that keeps status from flickering.
const firstAnswer = time.Second

// preparedData holds a *prepared for each assignment.Ref that has been read.
type preparedData struct{ byRef sync.Map }

type prepared struct {
	resourceVersion string
	data            *compile.Data
}

func (in *Inputs) dataChanged(kind string, object client.Object) {
	ref := assignment.Ref{Kind: kind, Namespace: object.GetNamespace(), Name: object.GetName()}
	in.data.byRef.Delete(ref)
	in.readers.changed(dataKey(ref))
	if kind == libv1.SecretKind {
		in.readers.changed(observationKey(client.ObjectKeyFromObject(object)))
	}
}

// cached returns a ConfigMap or Secret, which must not be changed, or nil.
func (v *View) cached(ref assignment.Ref) client.Object {
	v.note(dataKey(ref))
	var object client.Object = &corev1.ConfigMap{}
	if ref.Kind == libv1.SecretKind {
		object = &corev1.Secret{}
	} else if ref.Kind != libv1.ConfigMapKind {
		return nil
	}
	if !v.in.get(types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name}, object) {
		return nil
	}
	return object
}

// get reads from the cache, which has synced and so fails only for what does
// not exist. It ignores the hub's shutdown, which must not look like an absence.
func (in *Inputs) get(key types.NamespacedName, object client.Object) bool {
	return in.cache.Get(context.WithoutCancel(in.ctx), key, object, client.UnsafeDisableDeepCopy) == nil
}

// Data implements compile.Inputs.
func (v *View) Data(ref assignment.Ref) *compile.Data {
	object := v.cached(ref)
	if object == nil {
		return nil
	}
	known, _ := v.in.data.byRef.Load(ref)
	if p, ok := known.(*prepared); ok && p.resourceVersion == object.GetResourceVersion() {
		return p.data
	}
	p := &prepared{resourceVersion: object.GetResourceVersion()}
	switch typed := object.(type) {
	case *corev1.ConfigMap:
		p.data = compile.ConfigMapData(typed)
	case *corev1.Secret:
		p.data = compile.SecretData(typed)
	}
	v.in.data.byRef.Store(ref, p)
	return p.data
}

// Object implements compile.Inputs.
func (v *View) Object(kind schema.GroupVersionKind, key types.NamespacedName) (compile.Object, error) {
	var typed client.Object
	switch kind {
	case corev1.SchemeGroupVersion.WithKind(libv1.ConfigMapKind), corev1.SchemeGroupVersion.WithKind(libv1.SecretKind):
		typed = v.cached(assignment.Ref{Kind: kind.Kind, Namespace: key.Namespace, Name: key.Name})
	case libv1.GroupVersion.WithKind(libv1.SveltosClusterKind):
		if cluster := v.Cluster(assignment.ClusterOf(key)); cluster != nil {
			typed = cluster
		}
	default:
		return v.watched(kindKey{kind: kind}, key)
	}
	if typed == nil {
		return nil, nil
	}
	object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		return nil, err
	}
	object["apiVersion"], object["kind"] = kind.ToAPIVersionAndKind()
	return object, nil
}

var _ compile.ScopedInputs = (*View)(nil)

// NamespacedObject implements compile.ScopedInputs.
func (v *View) NamespacedObject(kind schema.GroupVersionKind, key types.NamespacedName) (compile.Object, error) {
	if kind == libv1.GroupVersion.WithKind(libv1.SveltosClusterKind) {
		return v.Object(kind, key)
	}
	ctx, cancel := context.WithTimeout(v.in.ctx, firstAnswer)
	defer cancel()
	// If discovery fails, the watch says why, and tells when to ask again.
	if resource, err := v.in.kinds.watcher.Resource(ctx, kind); err == nil && !resource.Namespaced {
		return nil, compile.ErrClusterScoped
	}
	return v.watched(kindKey{kind, key.Namespace}, key)
}

// kinds holds a watch of each other kind that is read.
type kinds struct {
	watcher *kube.Watcher

	mu      sync.Mutex
	watches map[kindKey]*kindWatch
}

type kindWatch struct {
	*kube.Subscription
	began time.Time
}

func (v *View) watched(scope kindKey, key types.NamespacedName) (compile.Object, error) {
	v.note(scope)
	// The kind may turn out to be cluster-scoped.
	v.note(objectKey{scope.kind, key.Namespace, key.Name})
	v.note(objectKey{scope.kind, "", key.Name})

	watch := v.in.watch(scope)
	ctx, cancel := context.WithDeadline(v.in.ctx, watch.began.Add(firstAnswer))
	defer cancel()
	_ = watch.Wait(ctx)
	object, err := watch.Get(key.Namespace, key.Name)
	if object == nil && err == nil && scope.namespace == "" {
		object, err = watch.Get("", key.Name)
	}
	switch {
	case errors.Is(err, kube.ErrNotSynced) || v.in.ctx.Err() != nil:
		return nil, compile.ErrPending
	case object != nil:
		return object.Object, nil
	case errors.Is(err, kube.ErrKindAbsent):
		return nil, nil
	}
	return nil, err
}

func (in *Inputs) watch(scope kindKey) *kindWatch {
	k := &in.kinds
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.watches == nil {
		k.watches = map[kindKey]*kindWatch{}
	}
	if k.watches[scope] == nil {
		query := kube.Query{GVK: scope.kind, Namespace: scope.namespace}
		k.watches[scope] = &kindWatch{began: time.Now(), Subscription: k.watcher.Subscribe(query, func(namespace, name string) {
			if name == "" {
				in.readers.changed(scope)
			} else {
				in.readers.changed(objectKey{scope.kind, namespace, name})
			}
		})}
	}
	return k.watches[scope]
}

func (in *Inputs) tidyKinds() {
	in.kinds.mu.Lock()
	defer in.kinds.mu.Unlock()
	maps.DeleteFunc(in.kinds.watches, func(scope kindKey, watch *kindWatch) bool {
		unused := !in.readers.any(scope)
		if unused {
			watch.Close()
		}
		return unused
	})
}
