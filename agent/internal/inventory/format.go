package inventory

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/paging"
	"github.com/pennant-fleet/pennant/internal/release"
)

// The JSON of the types in this file is stored in managed clusters, and read by every later release.

func format() paging.Format[header, storedBundle] {
	return paging.Format[header, storedBundle]{Name: "inventory", Version: 1}
}

type header struct {
	Cluster assignment.Cluster `json:"cluster"`
}

type storedBundle struct {
	Name     string          `json:"name"`
	Features []storedFeature `json:"features,omitempty"`
}

type storedFeature struct {
	Name    libv1.FeatureID `json:"name"`
	Applied Applied         `json:"applied,omitzero"`
	Entries []*Entry        `json:"entries,omitempty"`
}

// Applied describes the last revision of a feature that was applied in full and passed its checks.
type Applied struct {
	// Revision is empty once the cluster has moved on from it.
	Revision string                    `json:"revision,omitempty"`
	Time     *metav1.Time              `json:"time,omitempty"`
	Releases []pennantv1.ReleaseReport `json:"releases,omitempty"`
	// Note says what pruning kept.
	Note string `json:"note,omitempty"`
}

// ID identifies an object in any of its versions, or a Helm release.
type ID struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// releaseKind holds a space, as no real kind can.
const releaseKind = "Helm release"

// ReleaseID returns the ID of a Helm release.
func ReleaseID(ref release.Ref) ID {
	return ID{Kind: releaseKind, Namespace: ref.Namespace, Name: ref.Name}
}

// IsRelease reports whether id is that of a Helm release.
func (id ID) IsRelease() bool { return id.Kind == releaseKind }

// GroupKind returns the kind of an object.
func (id ID) GroupKind() schema.GroupKind { return schema.GroupKind{Group: id.Group, Kind: id.Kind} }

// Ref is how the hub names it.
func (id ID) Ref() assignment.Ref {
	return assignment.Ref{Kind: id.Kind, Namespace: id.Namespace, Name: id.Name}
}

func (id ID) String() string { return id.Ref().String() }

// Entry is one object or Helm release that may exist because of the agent.
type Entry struct {
	ID
	// Version is the version in which an object was applied.
	Version string `json:"version,omitempty"`
	// Release is zero for a release that must not be uninstalled.
	Release Release `json:"release,omitzero"`
	// User is the tenant's account that deployed it, and as which it is removed. It is empty for the agent's own.
	User string `json:"user,omitempty"`
}

// As returns the entry for a holder that acts as user.
func (e Entry) As(user string) Entry {
	if user != "" && user != e.User {
		// A tenant cannot become the ServiceAccount that another's release named.
		e.Release.Removal.User = ""
	}
	e.User = user
	return e
}

// Release is what it takes to remove a release after its description is gone.
type Release struct {
	// HelmRelease is its name in assignment.Unit.HandedOver.
	HelmRelease     string          `json:"helmRelease"`
	TargetNamespace string          `json:"targetNamespace,omitempty"`
	Removal         release.Removal `json:"removal"`
}
