package compile

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/release"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

const selectsNothing = "spec.clusterSelector is empty and matches nothing"

// Owner is a ClusterProfile, Profile or EventTrigger, checked once for all clusters.
type Owner struct {
	Ref assignment.Ref
	metav1.Object

	// Held keeps the owner's bundles as they are, unless it is being deleted.
	Held bool
	// Invalid, if set, is why nothing can be compiled. What is deployed stays.
	Invalid error
	// Unsupported lists the fields that are set and do not work.
	Unsupported []string
	// Warnings lists what is probably a mistake.
	Warnings []string
	// Named lists the clusters in clusterRefs.
	Named []assignment.Cluster
	// Undecided, if set, is why the owner may want clusters that it is not known to select. NewCatalog sets it.
	Undecided string
	// Tenant, if set, is the ServiceAccount that the owner acts as.
	Tenant  types.NamespacedName
	Rollout rollout.Policy

	addons  *libv1.AddonSpec
	profile *configv1.ProfileSpec   // nil for a trigger
	trigger *libv1.EventTriggerSpec // nil for a profile
	// A nil selector matches nothing.
	selector, destinations labels.Selector
	// setRefs are the sets that the owner names, and sets those that NewCatalog found.
	setRefs []assignment.Ref
	sets    []*Set
}

// NewOwner checks a *ClusterProfile, *Profile or *EventTrigger, which must not change afterwards.
func NewOwner(object metav1.Object) *Owner {
	o := &Owner{Object: object, Ref: assignment.Ref{Namespace: object.GetNamespace(), Name: object.GetName()}}
	switch typed := object.(type) {
	case *configv1.ClusterProfile:
		o.Ref.Kind = configv1.ClusterProfileKind
		o.reviewProfile(&typed.Spec)
	case *configv1.Profile:
		o.Ref.Kind = configv1.ProfileKind
		o.reviewProfile(&typed.Spec)
	case *libv1.EventTrigger:
		o.Ref.Kind = libv1.EventTriggerKind
		o.reviewTrigger(&typed.Spec)
	case *libv1.RoleRequest:
		o.Ref.Kind = libv1.RoleRequestKind
		o.reviewRoleRequest(&typed.Spec)
	default:
		panic(fmt.Sprintf("%T owns no bundles", object))
	}

	o.reviewAddons()
	o.reviewTenant()
	return o
}

// Deleting reports whether the owner is being deleted.
func (o *Owner) Deleting() bool { return o.GetDeletionTimestamp() != nil }

// DryRun reports whether the owner only previews its changes.
func (o *Owner) DryRun() bool { return o.addons.GetSyncMode() == libv1.SyncModeDryRun }

func (o *Owner) reviewProfile(spec *configv1.ProfileSpec) {
	o.profile, o.addons = spec, &spec.AddonSpec
	o.selector = o.parseSelector("spec.clusterSelector", &spec.ClusterSelector)
	o.nameSets(spec.SetRefs)
	o.Named, o.Unsupported, o.Warnings = reviewClusterRefs(o.Ref.Namespace, spec.ClusterRefs)
	if o.selector == nil && o.Invalid == nil && len(spec.ClusterRefs)+len(spec.SetRefs) == 0 {
		o.Warnings = append(o.Warnings, selectsNothing)
	}
}

func (o *Owner) reviewTrigger(spec *libv1.EventTriggerSpec) {
	o.trigger, o.addons = spec, &spec.AddonSpec
	o.selector = o.parseSelector("spec.sourceClusterSelector", &spec.SourceClusterSelector)
	o.destinations = o.parseSelector("spec.destinationClusterSelector", spec.DestinationClusterSelector)
	o.nameSets(spec.ClusterSetRefs)
	if o.Invalid != nil {
		return
	}
	if o.selector == nil && len(spec.ClusterSetRefs) == 0 {
		o.Warnings = append(o.Warnings, "spec.sourceClusterSelector is empty and matches nothing")
	}
	if o.destinations == nil && spec.DestinationClusterSelector != nil {
		o.Warnings = append(o.Warnings, "spec.destinationClusterSelector is empty and matches nothing")
	}
}

func (o *Owner) nameSets(setNames []string) {
	kind := libv1.ClusterSetKind
	if o.Ref.Namespace != "" {
		kind = libv1.SetKind
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(setNames))) {
		o.setRefs = append(o.setRefs, assignment.Ref{Kind: kind, Namespace: o.Ref.Namespace, Name: name})
	}
}

func (o *Owner) reviewAddons() {
	var err error
	o.Rollout, err = rollout.ParsePolicy(o, *o.addons)
	o.Invalid = cmp.Or(o.Invalid, err)
	for i, ref := range o.addons.PolicyRefs {
		at := fmt.Sprintf("spec.policyRefs[%d]", i)
		o.reviewRemote(at, ref.RemoteURL, ref.Namespace+ref.Name != "", ref.Optional)
		o.idleIf(ref.Path != "" && (ref.RemoteURL != nil || ref.Kind == libv1.ConfigMapKind || ref.Kind == libv1.SecretKind),
			at+".path", "outside a Flux source")
	}
	for i, ref := range o.addons.KustomizationRefs {
		o.reviewRemote(fmt.Sprintf("spec.kustomizationRefs[%d]", i), ref.RemoteURL, ref.Namespace+ref.Name != "", ref.Optional)
		o.unsupportedIf(ref.RemoteURL != nil && ref.RemoteURL.Template, fmt.Sprintf("spec.kustomizationRefs[%d].remoteURL.template", i))
	}
	for i, chart := range o.addons.HelmCharts {
		at := fmt.Sprintf("spec.helmCharts[%d]", i)
		if verification := chart.SignatureVerification; verification != nil {
			o.unsupportedIf(verification.Provider == libv1.SignatureProviderKeyless, at+".signatureVerification.provider: Keyless")
			o.unsupportedIf(len(verification.MatchOIDCIdentity) > 0, at+".signatureVerification.matchOIDCIdentity")
		}
		location, _ := release.ChartLocation(chart)
		o.idleIf(location.FluxKind != "" && chart.RegistryCredentialsConfig != nil, at+".registryCredentialsConfig", "on a Flux source")
	}
}

func (o *Owner) reviewRemote(at string, remote *libv1.RemoteURL, named, optional bool) {
	o.idleIf(remote != nil && named, at+".name or namespace", "beside remoteURL")
	o.idleIf(remote != nil && optional, at+".optional", "beside remoteURL: a failed download holds the reference")
}

// idleIf warns of a field that works elsewhere, and does nothing where it stands.
func (o *Owner) idleIf(set bool, field, where string) {
	if set {
		o.Warnings = append(o.Warnings, field+" has no effect "+where)
	}
}

func (o *Owner) unsupportedIf(set bool, field string) {
	if set {
		o.Unsupported = append(o.Unsupported, field)
	}
}

// warn leaves alone the Owner that o is a copy of.
func (o *Owner) warn(message string) { o.Warnings = append(slices.Clip(o.Warnings), message) }

func (o *Owner) parseSelector(field string, selector *metav1.LabelSelector) labels.Selector {
	parsed, err := selectorOf(field, selector)
	if err != nil {
		o.Invalid = err
	}
	return parsed
}

// selectorOf returns nil for a selector that is empty, and so matches nothing.
func selectorOf(field string, selector *metav1.LabelSelector) (labels.Selector, error) {
	if selector == nil || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		return nil, nil
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", field, err)
	}
	return parsed, nil
}

// Selects reports whether the owner asks for a cluster as a profile's target,
// or as a trigger's source, by itself or through a set.
func (o *Owner) Selects(c *libv1.SveltosCluster) bool {
	return o.selects(&cluster{SveltosCluster: c, id: assignment.ClusterOf(types.NamespacedName{Namespace: c.Namespace, Name: c.Name})})
}

func (o *Owner) selects(c *cluster) bool {
	if c.leaving() || (o.Ref.Namespace != "" && o.Ref.Namespace != c.Namespace) {
		return false
	}
	return o.names(c) || (o.selector != nil && o.selector.Matches(labels.Set(c.Labels))) ||
		slices.ContainsFunc(o.sets, func(s *Set) bool { return s.selects(c) })
}

// References lists the sets and profiles that the owner names, whether or not they exist.
func (o *Owner) References() []assignment.Ref { return append(o.prerequisites(), o.setRefs...) }

// prerequisites lists the profiles that the owner depends on.
func (o *Owner) prerequisites() []assignment.Ref {
	kind := o.Ref.Kind
	if o.trigger != nil {
		kind = configv1.ClusterProfileKind
	}
	var refs []assignment.Ref
	for _, name := range o.addons.DependsOn {
		refs = append(refs, assignment.Ref{Kind: kind, Namespace: o.Ref.Namespace, Name: name})
	}
	return refs
}
