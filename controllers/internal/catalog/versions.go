package catalog

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/names"
)

// Version names an owner as it is. Unlike an Epoch, its digest means the same in every process.
type Version struct {
	Owner *compile.Owner
	// Digest covers the owner and the sets that it names.
	Digest string
	Since  Epoch
}

// DigestOf covers all of an owner that can affect what is deployed.
func DigestOf(owner metav1.Object) string {
	return digest.Of(owner.GetUID(), owner.GetGeneration(), slices.Contains(owner.GetFinalizers(), names.Finalizer),
		owner.GetDeletionTimestamp() != nil, owner.GetLabels(), owner.GetAnnotations())
}

// Versions returns those of all owners that have or had their finalizer, and the Epoch that they belong to.
func (c *Catalog) Versions() (map[assignment.Ref]Version, Epoch) {
	c.mu.Lock()
	defer c.mu.Unlock()
	versions := make(map[assignment.Ref]Version, len(c.entries))
	for ref, e := range c.entries {
		if e.owner == nil || (e.owner.Held && !e.owner.Deleting()) {
			continue
		}
		parts := []any{DigestOf(e.object)}
		for _, named := range e.references {
			if set := c.sets[named]; set != nil {
				parts = append(parts, named, set.MaxReplicas, set.Members)
			}
		}
		versions[ref] = Version{Owner: c.current().Owner(ref), Digest: digest.Of(parts...), Since: e.since}
	}
	return versions, c.epoch
}

// Epoch returns the present one.
func (c *Catalog) Epoch() Epoch {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.epoch
}

// Refs lists the owners and EventSources.
func (c *Catalog) Refs() []assignment.Ref {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.entries))
}
