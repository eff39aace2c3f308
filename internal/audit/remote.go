package audit

import (
	"context"
	"fmt"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/fleetview"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/release"
)

const pageSize = 500

// remoteReleases are those that Flux installs from the management cluster through
// a kubeconfig. A profile owns them, which their own cluster's agent cannot know.
type remoteReleases struct {
	client client.Client
	// known is nil until the HelmReleases are first needed.
	known map[remoteKey]remoteRelease
	err   error
}

type remoteKey struct {
	kubeconfig types.NamespacedName
	release    release.Ref
}

type remoteRelease struct {
	helmRelease string
	// revision is the last that Flux made, or 0 while it is at work.
	revision int
}

// settle reports whether an unowned release is in order after all. It rewrites the finding for one that was changed.
func (r *remoteReleases) settle(ctx context.Context, agent *fleetview.Agent, found *pennantv1.AuditFinding) bool {
	if r.known == nil {
		r.known = map[remoteKey]remoteRelease{}
		r.err = r.load(ctx)
	}
	// The second name is Cluster API's.
	for _, secret := range []string{agent.Registration.GetKubeconfigName(), agent.Name + "-kubeconfig"} {
		remote, owned := r.known[remoteKey{
			types.NamespacedName{Namespace: agent.Namespace, Name: secret}, release.Ref{Namespace: found.Namespace, Name: found.Name},
		}]
		switch {
		case !owned:
			continue
		case remote.revision == 0:
			found.Type, found.Message = pennantv1.FindingUnexamined, "Flux has not finished deploying HelmRelease "+remote.helmRelease
		case int(found.Revision) > remote.revision:
			found.Type = pennantv1.FindingChangedRelease
			found.Message += fmt.Sprintf("; the last that HelmRelease %s made is %d", remote.helmRelease, remote.revision)
		default:
			return true
		}
		break
	}
	return false
}

func (r *remoteReleases) load(ctx context.Context) error {
	for next := ""; ; {
		page := &unstructured.UnstructuredList{}
		page.SetGroupVersionKind(helmv2.GroupVersion.WithKind(helmv2.HelmReleaseKind + "List"))
		err := r.client.List(ctx, page, client.HasLabels{names.FeatureLabel}, client.Limit(pageSize), client.Continue(next))
		if meta.IsNoMatchError(err) {
			return nil
		} else if err != nil {
			return client.IgnoreNotFound(err)
		}
		for _, object := range page.Items {
			hr := &helmv2.HelmRelease{}
			if runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, hr) == nil {
				r.add(hr)
			}
		}
		if next = page.GetContinue(); next == "" {
			return nil
		}
	}
}

func (r *remoteReleases) add(hr *helmv2.HelmRelease) {
	if hr.Spec.KubeConfig == nil || hr.Spec.KubeConfig.SecretRef == nil || hr.Annotations[names.ClusterAnnotation] == "" {
		return
	}
	remote := remoteRelease{helmRelease: hr.Namespace + "/" + hr.Name}
	if made := hr.Status.History.Latest(); made != nil && !meta.IsStatusConditionTrue(hr.Status.Conditions, pennantv1.ReconcilingCondition) {
		remote.revision = made.Version
	}
	r.known[remoteKey{types.NamespacedName{Namespace: hr.Namespace, Name: hr.Spec.KubeConfig.SecretRef.Name}, release.RunByFlux(hr).Ref()}] = remote
}

func (r *remoteReleases) warnings() []string {
	if r.err == nil {
		return nil
	}
	return []string{"releases that Flux installs from the management cluster count as unowned, since its HelmReleases cannot be listed: " + r.err.Error()}
}
