package audit

import (
	"context"
	"errors"
	"fmt"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/fluxcd/pkg/apis/meta"
	"helm.sh/helm/v4/pkg/release/common"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/pennant-fleet/pennant/agent/internal/drift"
	"github.com/pennant-fleet/pennant/agent/internal/helm"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/release"
)

const fluxFieldManager = "helm-controller"

func about(ref release.Ref, latest helm.Latest) finding {
	return finding{Namespace: ref.Namespace, Name: ref.Name, Revision: int32(latest.Revision)}
}

// Release examines a release that the builtin engine has brought to what r describes.
func (p *Part) Release(ctx context.Context, r *release.Release, archive []byte) {
	if p.audit.releases == nil {
		return
	}
	latest := p.audit.releases[r.Ref()]
	switch {
	case r.Options.Uninstall && latest.Exists():
		p.add(about(r.Ref(), latest), pennantv1.FindingChangedRelease, "installed, although the profile uninstalls it")
	case !r.Options.Uninstall:
		p.examine(ctx, r, names.HelmFieldManager, func(revision *helm.Revision) (string, error) { return revision.Departure(r, archive) })
	}
}

// examine reports how a release was changed, or else the drift in its objects.
func (p *Part) examine(ctx context.Context, r *release.Release, manager string, departure func(*helm.Revision) (string, error)) {
	latest := p.audit.releases[r.Ref()]
	subject := about(r.Ref(), latest)
	if !latest.Exists() {
		p.add(subject, pennantv1.FindingChangedRelease, "uninstalled")
		return
	}
	revision, err := p.access.Helm.Inspect(ctx, r.Ref(), latest.Revision, r.User())
	if err != nil {
		p.add(subject, pennantv1.FindingUnexamined, "its record: "+cause(err))
		return
	}
	defer revision.Close()
	switch difference, err := departure(revision); {
	case err != nil:
		p.add(subject, pennantv1.FindingUnexamined, "its record cannot be compared with the profile")
	case difference == "":
		p.manifest(ctx, r, revision, manager)
	case revision.RolledBackTo() != 0:
		p.add(subject, pennantv1.FindingChangedRelease,
			fmt.Sprintf("rolled back to revision %d: revision %d has %s", revision.RolledBackTo(), latest.Revision, difference))
	default:
		p.add(subject, pennantv1.FindingChangedRelease, fmt.Sprintf("revision %d has %s", latest.Revision, difference))
	}
}

func (p *Part) manifest(ctx context.Context, r *release.Release, revision *helm.Revision, manager string) {
	subject := about(r.Ref(), p.audit.releases[r.Ref()])
	objects, err := revision.Objects()
	if err != nil {
		p.add(subject, pennantv1.FindingUnexamined, "its manifest: "+cause(err))
		return
	}
	var targets []drift.Target
	for _, object := range objects {
		ignore, whole, err := r.DriftIgnores(object)
		if err != nil {
			p.add(subject, pennantv1.FindingUnexamined, "its drift exclusions are invalid")
			return
		}
		if !whole && object.GetName() != "" {
			targets = append(targets, drift.Target{Object: object, FieldManager: manager, Ignore: ignore})
		}
	}
	p.compareAll(ctx, revision.Client(), targets, " (release "+r.Ref().String()+")")
	for _, object := range objects {
		if isHelmRelease(object) {
			p.fluxRelease(ctx, object.GetNamespace(), object.GetName())
		}
	}
}

func isHelmRelease(o *unstructured.Unstructured) bool {
	return o.GroupVersionKind().GroupKind() == helmv2.GroupVersion.WithKind(helmv2.HelmReleaseKind).GroupKind()
}

// fluxRelease examines the release that Flux runs for a HelmRelease, going by the revision that Flux says it made.
func (p *Part) fluxRelease(ctx context.Context, namespace, name string) {
	subject := finding{Kind: helmv2.HelmReleaseKind, Namespace: namespace, Name: name}
	hr, err := readHelmRelease(ctx, p.access.Client, namespace, name)
	if err != nil {
		p.add(subject, pennantv1.FindingUnexamined, cause(err))
		return
	}
	if hr == nil || p.audit.releases == nil {
		return
	}
	r := release.RunByFlux(hr)
	// A chart may hold the very HelmRelease that installs it.
	if p.audit.ofFlux[r.Ref()] {
		return
	}
	p.audit.ofFlux[r.Ref()] = true

	made, latest := hr.Status.History.Latest(), p.audit.releases[r.Ref()]
	if made == nil || made.Status != common.StatusDeployed.String() || apimeta.IsStatusConditionTrue(hr.Status.Conditions, meta.ReconcilingCondition) ||
		(latest.Exists() && latest.Status.IsPending()) {
		p.add(subject, pennantv1.FindingUnexamined, "Flux has not finished deploying its release")
		return
	}
	p.examine(ctx, r, fluxFieldManager, func(revision *helm.Revision) (string, error) {
		if latest.Revision == made.Version {
			return "", nil
		}
		return fmt.Sprintf("chart %s, and the last that Flux made is %d", revision.Chart(), made.Version), nil
	})
}

// Own counts the release of a HelmRelease as owned, without examining it. Call it after the parts.
func (a *Audit) Own(ctx context.Context, namespace, name string) {
	if hr, err := readHelmRelease(ctx, a.agent.Client, namespace, name); err != nil {
		a.found.add(finding{Type: pennantv1.FindingUnexamined, Kind: helmv2.HelmReleaseKind, Namespace: namespace, Name: name, Message: cause(err)})
	} else if hr != nil {
		a.ofFlux[release.RunByFlux(hr).Ref()] = true
	}
}

// readHelmRelease returns nil for one that is absent, or whose release is in another cluster.
func readHelmRelease(ctx context.Context, client *kube.Client, namespace, name string) (*helmv2.HelmRelease, error) {
	resource, err := client.AnyVersion(ctx, helmv2.GroupVersion.WithKind(helmv2.HelmReleaseKind).GroupKind())
	var object *unstructured.Unstructured
	if err == nil {
		object, err = client.Dynamic.Resource(resource.GroupVersionResource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	}
	if errors.Is(err, kube.ErrKindAbsent) || apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	hr := &helmv2.HelmRelease{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, hr); err != nil || hr.Spec.KubeConfig != nil {
		return nil, err
	}
	return hr, nil
}
