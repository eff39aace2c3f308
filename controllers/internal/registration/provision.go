package registration

import (
	"context"
	"fmt"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/hublink"
	"github.com/pennant-fleet/pennant/internal/names"
)

// provision creates the objects that a cluster's agent writes to and, for a
// pull agent, its access to them. It returns the agent's report, to be read only.
func (r *reconciler) provision(ctx context.Context, cluster *libv1.SveltosCluster) (*pennantv1.AgentReport, error) {
	objects := clusterObjects{cluster: client.ObjectKeyFromObject(cluster), hubNamespace: r.options.Namespace, period: r.options.HeartbeatPeriod}
	blank := objects.report()
	report, err := ensure(ctx, r, cluster, blank, false)
	if err != nil {
		return nil, err
	}
	newcomer := report == blank
	if _, err := ensure(ctx, r, cluster, objects.observation(), newcomer); err != nil {
		return nil, err
	}
	wanted := report.Status.PagesWanted
	pages := append(
		r.pageNames(ctx, objects.cluster, names.ReportPage, wanted.Report),
		r.pageNames(ctx, objects.cluster, names.ObservationPage, wanted.Observation)...)
	for _, page := range pages {
		if _, err := ensure(ctx, r, cluster, objects.page(page), false); err != nil {
			return nil, err
		}
	}
	if cluster.Spec.PullMode && newcomer {
		// Tracking who wrote each field is much of what a report costs the API server. One empty entry ends it.
		if err := r.client.Patch(ctx, objects.report(), client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"managedFields":[{}]}}`))); client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("preparing AgentReport %s: %w", objects.cluster, err)
		}
	}
	if cluster.Spec.PullMode {
		err = r.grant(ctx, cluster, objects, pages, newcomer)
	}
	return report, err
}

// pageNames lists the pages that are wanted, and any that exist beyond them:
// an agent that needs fewer than before still has to read and empty the rest.
func (r *reconciler) pageNames(ctx context.Context, cluster types.NamespacedName, name func(string, int) string, wanted int32) []string {
	var pages []string
	for page := 0; ; page++ {
		key := types.NamespacedName{Namespace: cluster.Namespace, Name: name(cluster.Name, page)}
		if page >= int(wanted) && r.client.Get(ctx, key, &corev1.Secret{}, client.UnsafeDisableDeepCopy) != nil {
			return pages
		}
		pages = append(pages, key.Name)
	}
}

func (r *reconciler) grant(ctx context.Context, cluster *libv1.SveltosCluster, objects clusterObjects, pages []string, newcomer bool) error {
	if _, err := ensure(ctx, r, nil, chunkReaderRole(r.options.Namespace), false); err != nil {
		return err
	}
	for _, step := range []struct {
		object client.Object
		owner  *libv1.SveltosCluster
	}{
		{objects.lease(), cluster},
		{objects.role(pages), cluster},
		{objects.binding(), cluster},
		{objects.chunkBinding(), nil},
		{objects.request(), cluster},
		{objects.exchangeRole(), cluster},
		{objects.exchangeBinding(), cluster},
		// The accounts are last, so that their first tokens already work.
		{objects.account(), cluster},
		{objects.exchangeAccount(), cluster},
	} {
		if _, err := ensure(ctx, r, step.owner, step.object, newcomer); err != nil {
			return err
		}
	}
	return nil
}

// ensure makes want exist, owned by owner if there is one. The content that an
// agent has written is left alone. The result is want if that was created, and may else be shared with the cache.
// For a newcomer, whose objects hardly ever exist, it tries to create before it asks.
func ensure[T client.Object](ctx context.Context, r *reconciler, owner *libv1.SveltosCluster, want T, newcomer bool) (T, error) {
	if owner != nil {
		want.SetOwnerReferences([]metav1.OwnerReference{{
			APIVersion: libv1.GroupVersion.String(), Kind: libv1.SveltosClusterKind,
			Name: owner.Name, UID: owner.UID, Controller: new(true),
		}})
	}
	kind := reflect.TypeOf(want).Elem()
	have, _ := reflect.New(kind).Interface().(T)
	key := client.ObjectKeyFromObject(want)

	err := r.client.Get(ctx, key, have, client.UnsafeDisableDeepCopy)
	if apierrors.IsNotFound(err) && newcomer && r.client.Create(ctx, want) == nil {
		return want, nil
	}
	if apierrors.IsNotFound(err) {
		// The cache may lag, or not select an object that lost its label.
		err = r.live.Get(ctx, key, have)
	}
	switch {
	case apierrors.IsNotFound(err):
		have, err = want, client.IgnoreAlreadyExists(r.client.Create(ctx, want))
	case err != nil:
	case mustReplace(have, want):
		have, err = want, r.replace(ctx, have, want)
	default:
		err = r.repair(ctx, have, want)
	}
	if err != nil {
		return have, fmt.Errorf("providing %s %s: %w", kind.Name(), key, err)
	}
	return have, nil
}

// mustReplace is true for what an earlier registration of the same name left
// behind: its reports describe another cluster, and its tokens have to lapse.
// It is also true for what cannot be edited: a binding to another role, and a frozen Secret.
func mustReplace(have, want client.Object) bool {
	if secret, ok := have.(*corev1.Secret); ok && frozen(secret) {
		if wanted, ok := want.(*corev1.Secret); ok && secret.Type == wanted.Type {
			return true
		}
	}
	if binding, ok := have.(*rbacv1.RoleBinding); ok {
		if wanted, ok := want.(*rbacv1.RoleBinding); ok && binding.RoleRef != wanted.RoleRef {
			return true
		}
	}
	previous, current := metav1.GetControllerOfNoCopy(have), metav1.GetControllerOfNoCopy(want)
	return previous != nil && current != nil &&
		previous.Kind == current.Kind && previous.Name == current.Name && previous.UID != current.UID
}

// frozen is true of an immutable Secret. Whoever may write one can make it so, which would lock any later agent out.
func frozen(object client.Object) bool {
	secret, ok := object.(*corev1.Secret)
	return ok && secret.Immutable != nil && *secret.Immutable
}

func (r *reconciler) replace(ctx context.Context, have, want client.Object) error {
	if err := r.client.Delete(ctx, have, client.Preconditions{UID: new(have.GetUID())}); client.IgnoreNotFound(err) != nil {
		return err
	}
	if len(have.GetFinalizers()) > 0 {
		// An agent can put a finalizer on what it may write, which must not keep its successor out.
		released, _ := have.DeepCopyObject().(client.Object)
		released.SetFinalizers(nil)
		if err := r.client.Patch(ctx, released, client.MergeFrom(have)); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return r.client.Create(ctx, want)
}

// repair restores the marks and permissions that want has. It does not change have.
func (r *reconciler) repair(ctx context.Context, have, want client.Object) error {
	if secret, ok := have.(*corev1.Secret); ok {
		if wanted, ok := want.(*corev1.Secret); ok && secret.Type != wanted.Type {
			return fmt.Errorf("the name is taken by a Secret of type %s", secret.Type)
		}
	}
	if hasMarks(have, want) && equality.Semantic.DeepEqual(permissions(have), permissions(want)) {
		return nil
	}
	fixed, _ := have.DeepCopyObject().(client.Object)
	fixed.SetLabels(labels.Merge(have.GetLabels(), want.GetLabels()))
	delete(fixed.GetAnnotations(), hublink.PeriodAnnotation)
	fixed.SetAnnotations(labels.Merge(fixed.GetAnnotations(), want.GetAnnotations()))
	fixed.SetOwnerReferences(want.GetOwnerReferences())
	switch object := fixed.(type) {
	case *rbacv1.Role:
		object.Rules = permissions(want).Rules
	case *rbacv1.RoleBinding:
		object.Subjects = permissions(want).Subjects
	}
	return r.client.Update(ctx, fixed)
}

func hasMarks(have, want client.Object) bool {
	includes := func(all, some map[string]string) bool {
		for key, value := range some {
			if all[key] != value {
				return false
			}
		}
		return true
	}
	return includes(have.GetLabels(), want.GetLabels()) && includes(have.GetAnnotations(), want.GetAnnotations()) &&
		have.GetAnnotations()[hublink.PeriodAnnotation] == want.GetAnnotations()[hublink.PeriodAnnotation] &&
		equality.Semantic.DeepEqual(have.GetOwnerReferences(), want.GetOwnerReferences())
}

// access is what a Role or RoleBinding allows, and to whom.
type access struct {
	Rules    []rbacv1.PolicyRule
	Subjects []rbacv1.Subject
}

func permissions(object client.Object) access {
	switch object := object.(type) {
	case *rbacv1.Role:
		return access{Rules: object.Rules}
	case *rbacv1.RoleBinding:
		return access{Subjects: object.Subjects}
	default:
		return access{}
	}
}
