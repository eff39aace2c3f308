package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/pennant-fleet/pennant/agent/internal/apply"
	"github.com/pennant-fleet/pennant/agent/internal/inventory"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/names"
)

// piece is one object or release within an attempt.
type piece struct {
	assignment.Item
	unit *assignment.Unit
	// entry has the manifest's namespace until the piece is located.
	entry    inventory.Entry
	resource kube.Resource
	located  bool

	done bool
	// err is why the last run did not get it done. deferred errors do not hold up later pieces.
	err      error
	deferred bool

	// awaited is a HelmRelease whose readiness Flux decides.
	awaited   *unstructured.Unstructured
	workloads []*unstructured.Unstructured
}

// readContent decodes the units, and lets the other tracks know what this one wants.
func (a *attempt) readContent(ctx context.Context) error {
	if a.read {
		return nil
	}
	var pieces []*piece
	var wanted []want
	for u := range a.feature.Units {
		unit := &a.feature.Units[u]
		data, err := a.d.Read(ctx, unit.Content)
		var items []assignment.Item
		if err == nil {
			items, err = assignment.DecodeItems(data)
		}
		// A placeholder's content only keeps its claims, and nothing is pruned while there is one.
		if err != nil && unit.Missing == "" {
			return fmt.Errorf("%s: %w", unit.Source, err)
		}
		for _, item := range items {
			p := newPiece(item, unit)
			p.entry.User = a.user()
			wanted = append(wanted, want{id: p.entry.ID, tier: p.tier(), confine: unit.Options.Confine})
			pieces = append(pieces, p)
		}
	}
	if at := slices.IndexFunc(a.feature.Units, func(u assignment.Unit) bool { return u.Missing != "" }); at >= 0 {
		pieces = slices.DeleteFunc(pieces, func(p *piece) bool { return !contains(a.feature.Units[:at], p.unit) })
	}

	d := a.d
	d.mu.Lock()
	defer d.mu.Unlock()
	if !a.current() {
		return context.Canceled
	}
	a.pieces, a.read = pieces, true
	if a.dryRun() {
		return nil
	}
	a.resumed = d.Inventory.Applied(a.owner).Revision == a.feature.Revision
	if a.setWants(wanted); len(d.unread) == 0 {
		d.signal(allRead{})
	}
	return nil
}

func contains(units []assignment.Unit, unit *assignment.Unit) bool {
	return slices.ContainsFunc(units, func(u assignment.Unit) bool { return u.ID == unit.ID })
}

func newPiece(item assignment.Item, unit *assignment.Unit) *piece {
	p := &piece{Item: item, unit: unit}
	r := item.Release
	if r == nil {
		kind := p.kind()
		p.entry = inventory.Entry{ID: inventory.ID{Group: kind.Group, Kind: kind.Kind, Namespace: item.Namespace, Name: item.Name}, Version: kind.Version}
		return p
	}
	p.entry, p.located = inventory.Entry{ID: inventory.ReleaseID(r.Ref())}, true
	// As with Flux, dropping a suspended release leaves it installed.
	if !r.Options.Uninstall && !r.Spec.Suspend {
		p.entry.Release = inventory.Release{HelmRelease: p.helmRelease(), TargetNamespace: r.Spec.TargetNamespace, Removal: r.Removal()}
	}
	return p
}

func (p *piece) kind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(p.APIVersion, p.Kind)
}

func (p *piece) tier() int32 { return cmp.Or(p.unit.Options.Tier, libv1.DefaultTier) }

func (p *piece) helmRelease() string {
	return assignment.ReleaseID(p.Release.Namespace, p.Release.Name)
}

// explain says which piece an error is about, and where it was written.
func (p *piece) explain(err error) error {
	switch source := p.unit.Source; {
	case p.File == "" && p.Release != nil:
		return fmt.Errorf("%s: %w", p.entry.ID, err)
	case p.File == "":
		return fmt.Errorf("%s: %s: %w", source, p.entry.ID, err)
	case source.Kind == libv1.ConfigMapKind || source.Kind == libv1.SecretKind:
		return fmt.Errorf("%s, key %s: %s: %w", source, p.File, p.entry.ID, err)
	default:
		return fmt.Errorf("%s, file %s: %s: %w", source, p.File, p.entry.ID, err)
	}
}

// locate finds out where the cluster serves an object, and settles its namespace.
func (a *attempt) locate(ctx context.Context, p *piece) error {
	if p.located {
		return nil
	}
	resource, err := a.d.Client.Resource(ctx, p.kind())
	if err != nil {
		return err
	}
	p.resource, p.entry.Namespace = resource, resource.Scope(cmp.Or(p.Namespace, metav1.NamespaceDefault))
	if own := p.unit.Options.Confine; own != "" && p.entry.Namespace != own {
		return blocked(pennantv1.StateStalled, "a Profile may create Local objects only in its own namespace, %s", own)
	}
	p.located = true
	return nil
}

// unavailable is an API group that does not answer, while the rest of the cluster does.
func unavailable(err error) bool { return apierrors.IsServiceUnavailable(err) }

// awaitKind has the track woken when the cluster begins to serve the piece's kind.
func (a *attempt) awaitKind(p *piece) error {
	kind := p.kind()
	a.watches.kind(kind)
	switch {
	case slices.ContainsFunc(a.pieces, func(other *piece) bool { return other.defines(kind.Group) }):
		return blocked(pennantv1.StateProgressing, "waiting for the cluster to serve %s %s", p.APIVersion, p.Kind)
	case kind.Group == helmv2.GroupVersion.Group || kind.Group == sourcev1.GroupVersion.Group:
		return blocked(pennantv1.StateFailed, "the cluster does not serve %s %s: install Flux there, or have Pennant run the chart with the annotation %s: builtin",
			p.APIVersion, p.Kind, names.HelmEngineAnnotation)
	}
	return blocked(pennantv1.StateFailed, "the cluster does not serve %s %s", p.APIVersion, p.Kind)
}

// defines reports whether the piece is a CRD of that group. A CRD's name is its plural and its group.
func (p *piece) defines(group string) bool {
	plural, rest, _ := strings.Cut(p.Name, ".")
	return apply.IsCRD(p.entry.GroupKind()) && plural != "" && rest == group
}

// duplicates settles an item that several units of the feature contain. It
// returns true if another unit's version is the one to apply.
func duplicates(p *piece, same []*piece) (yields bool, err error) {
	earlier := true
	for _, other := range same {
		switch {
		case other == p:
			earlier = false
		case other.unit == p.unit:
		case other.tier() < p.tier():
			return true, nil
		case other.tier() == p.tier() && earlier && sameContent(other, p):
			yields = true
		case other.tier() == p.tier() && earlier:
			err = conflict{obstacle{state: pennantv1.StateFailed, message: fmt.Sprintf(
				"conflict: %s has another version of it; give one of them a lower tier", other.unit.Source)}}
		}
	}
	return yields && err == nil, err
}

func isConflict(err error) bool { return errors.As(err, &conflict{}) }
