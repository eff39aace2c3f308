package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	helmkube "helm.sh/helm/v4/pkg/kube"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/resource"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/patch"
	"github.com/pennant-fleet/pennant/internal/release"
)

// The metadata by which Helm knows a release's objects.
const (
	managedByLabel             = "app.kubernetes.io/managed-by"
	releaseNameAnnotation      = "meta.helm.sh/release-name"
	releaseNamespaceAnnotation = "meta.helm.sh/release-namespace"
)

// client is how Helm's actions touch objects. On top of Helm's own client it
// establishes CRDs before their instances, spares CRDs that others use, and
// keeps the live value of excluded fields. Its Namespace is the release's target.
type client struct {
	*helmkube.Client
	// ctx is a field because Helm's interface passes none.
	ctx         context.Context
	cluster     *kube.Client
	releaseName string
	exclusions  []libv1.DriftExclusion
	removeCRDs  bool

	// declared holds the kinds of the CRDs seen in manifests, which need not be served yet.
	declared map[schema.GroupVersionKind]kube.Resource
	// kept names the CRDs that were spared.
	kept []string
	// deleteErr is the cause that Helm's uninstall leaves out of its own error.
	deleteErr error
	// waitErr is the first failure to see deleted objects go, which Helm's uninstall carries on after.
	waitErr error

	awaited *awaitedObject
	// waiting, if set, is told which object a slow wait is for.
	waiting func(object string)
}

func newClient(ctx context.Context, cluster *kube.Client, getter *clientGetter, ref release.Ref) *client {
	inner := helmkube.New(getter)
	awaited := &awaitedObject{}
	inner.SetLogger(awaited)
	inner.WaitContext = ctx //nolint:staticcheck // The legacy waiter ignores the option that replaces this field.
	return &client{Client: inner, ctx: ctx, cluster: cluster, releaseName: ref.Name, awaited: awaited, declared: map[schema.GroupVersionKind]kube.Resource{}}
}

// Create implements Helm's kube.Interface.
func (c *client) Create(resources helmkube.ResourceList, options ...helmkube.ClientCreateOption) (*helmkube.Result, error) {
	crds, others := splitCRDs(resources)
	for _, batch := range []helmkube.ResourceList{crds, others} {
		if len(batch) == 0 {
			continue
		}
		if _, err := c.Client.Create(batch, options...); err != nil {
			return nil, err
		}
		if err := c.awaitServed(batch); err != nil {
			return nil, err
		}
	}
	return &helmkube.Result{Created: resources}, nil
}

// Update implements Helm's kube.Interface, whose callers read the result even after an error.
func (c *client) Update(originals, targets helmkube.ResourceList, options ...helmkube.ClientUpdateOption) (*helmkube.Result, error) {
	spared, err := c.crdsInUse(originals.Difference(targets))
	if err == nil {
		err = c.keepExcluded(targets)
	}
	if err != nil {
		return &helmkube.Result{}, err
	}

	crds, others := splitCRDs(targets)
	first, err := c.Client.Update(originals.Intersect(crds), crds, options...)
	if err == nil {
		err = c.awaitServed(crds)
	}
	if err != nil {
		return first, err
	}
	result, err := c.Client.Update(originals.Difference(crds).Difference(spared), others, options...)
	result.Created = slices.Concat(first.Created, result.Created)
	result.Updated = slices.Concat(first.Updated, result.Updated)
	if err == nil {
		// Helm does not prune what it cannot read, and calls that a success.
		err = cmp.Or(c.ctx.Err(), c.deleteOwn(originals.Difference(targets).Difference(spared).Difference(result.Deleted)))
	}
	return result, err
}

// deleteOwn deletes those of the candidates that exist and go with the release.
func (c *client) deleteOwn(candidates helmkube.ResourceList) error {
	var own helmkube.ResourceList
	for _, info := range candidates {
		// What may not be read was never written, and must not fail the release for good.
		live, err := c.live(info)
		if err != nil && !apierrors.IsForbidden(err) {
			return err
		}
		if live != nil && c.goesWithRelease(live) {
			own.Append(info)
		}
	}
	_, errs := c.Delete(own, metav1.DeletePropagationBackground)
	return errors.Join(errs...)
}

// Delete implements Helm's kube.Interface.
func (c *client) Delete(resources helmkube.ResourceList, policy metav1.DeletionPropagation) (*helmkube.Result, []error) {
	spared, err := c.crdsInUse(resources)
	if err != nil {
		c.deleteErr = err
		return nil, []error{err}
	}
	if resources = resources.Difference(spared); len(resources) == 0 {
		return &helmkube.Result{}, nil
	}
	result, errs := c.Client.Delete(resources, policy)
	c.deleteErr = errors.Join(errs...)
	return result, errs
}

// keepExcluded changes what is sent, but not the manifest that Helm records.
func (c *client) keepExcluded(targets helmkube.ResourceList) error {
	for _, target := range targets {
		desired := objectOf(target)
		pointers, err := patch.Exclude(desired, c.exclusions)
		if err != nil {
			return err
		}
		if len(pointers) == 0 {
			continue
		}
		live, err := c.live(target)
		if err != nil {
			return err
		}
		if live != nil {
			patch.KeepLive(desired, live, pointers)
			c.claim(desired)
		}
	}
	return nil
}

// live returns the object as it is in the cluster, or nil if it is absent.
func (c *client) live(info *resource.Info) (*unstructured.Unstructured, error) {
	if info.Name == "" {
		return nil, nil
	}
	o, err := c.cluster.Dynamic.Resource(info.Mapping.Resource).Namespace(info.Namespace).Get(c.ctx, info.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", describe(info), err)
	}
	return o, nil
}

// claim adds the metadata that Helm puts on what it applies.
func (c *client) claim(o *unstructured.Unstructured) {
	metadata := metav1.ObjectMeta{Labels: o.GetLabels(), Annotations: o.GetAnnotations()}
	metav1.SetMetaDataLabel(&metadata, managedByLabel, "Helm")
	metav1.SetMetaDataAnnotation(&metadata, releaseNameAnnotation, c.releaseName)
	metav1.SetMetaDataAnnotation(&metadata, releaseNamespaceAnnotation, c.Namespace)
	o.SetLabels(metadata.Labels)
	o.SetAnnotations(metadata.Annotations)
}

// goesWithRelease reports whether uninstalling the release is meant to delete o.
func (c *client) goesWithRelease(o metav1.Object) bool {
	annotations := o.GetAnnotations()
	return annotations[releaseNameAnnotation] == c.releaseName &&
		annotations[releaseNamespaceAnnotation] == c.Namespace &&
		annotations[helmkube.ResourcePolicyAnno] != helmkube.KeepPolicy
}

func describe(info *resource.Info) string {
	if info.Namespace == "" {
		return info.Mapping.GroupVersionKind.Kind + " " + info.Name
	}
	return info.Mapping.GroupVersionKind.Kind + " " + info.Namespace + "/" + info.Name
}
