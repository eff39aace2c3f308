package compile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/tenant"
)

// Catalog is an immutable view of all profiles, triggers, EventSources and sets.
type Catalog struct {
	owners   map[assignment.Ref]*Owner
	profiles []*Owner // prerequisites first
	triggers []*Owner
	// roleRequests are sorted by name. They are among the profiles too.
	roleRequests []*Owner
	sources      map[string]*EventSource
	users        map[assignment.Ref][]*Owner // by set
}

// EventSource is an EventSource, checked once for all clusters.
type EventSource struct {
	*libv1.EventSource
	// Invalid, if set, is why it cannot be evaluated.
	Invalid error

	tenant types.NamespacedName
}

// NewEventSource checks an EventSource, which must not change afterwards.
func (c *Compiler) NewEventSource(object *libv1.EventSource) *EventSource {
	s := &EventSource{EventSource: object}
	s.tenant, s.Invalid = tenant.Of(object)
	if s.Invalid == nil && s.tenant.Name != "" && len(object.Spec.MessagingMatchCriteria) > 0 {
		s.Invalid = errors.New("a tenant's EventSource cannot have messagingMatchCriteria, since a cluster's messages belong to no namespace")
	}
	if s.Invalid == nil {
		_, s.Invalid = eventframework.Compile(object.Spec, c.scripts)
	}
	return s
}

// NewCatalog orders copies of the owners, gives them their sets, and marks those in a dependency cycle as invalid.
func NewCatalog(owners []*Owner, sources []*EventSource, sets ...*Set) *Catalog {
	c := &Catalog{owners: map[assignment.Ref]*Owner{}, sources: map[string]*EventSource{}, users: map[assignment.Ref][]*Owner{}}
	setsByRef := map[assignment.Ref]*Set{}
	for _, s := range sets {
		setsByRef[s.Ref] = s
	}
	for _, s := range sources {
		c.sources[s.Name] = s
	}
	owners = slices.SortedFunc(slices.Values(owners), func(a, b *Owner) int {
		return cmp.Or(cmp.Compare(a.Ref.Kind, b.Ref.Kind), cmp.Compare(a.Ref.Namespace, b.Ref.Namespace), cmp.Compare(a.Ref.Name, b.Ref.Name))
	})
	for _, o := range owners {
		c.owners[o.Ref] = new(*o)
		c.linkSets(c.owners[o.Ref], setsByRef)
		if o.roleRequest() != nil {
			c.roleRequests = append(c.roleRequests, c.owners[o.Ref])
		}
	}
	visited := map[assignment.Ref]bool{}
	for _, o := range owners {
		c.order(o.Ref, nil, visited)
	}
	return c
}

func (c *Catalog) order(ref assignment.Ref, path []assignment.Ref, visited map[assignment.Ref]bool) {
	if start := slices.Index(path, ref); start >= 0 {
		c.markCycle(path[start:])
		return
	}
	owner := c.owners[ref]
	if owner != nil && len(path) > 0 {
		// A prerequisite needs no clusters of its own.
		owner.Warnings = slices.DeleteFunc(slices.Clone(owner.Warnings), func(warning string) bool { return warning == selectsNothing })
	}
	if owner == nil || visited[ref] {
		return
	}
	visited[ref] = true
	for _, prerequisite := range owner.prerequisites() {
		if c.owners[prerequisite] == nil {
			owner.warn(fmt.Sprintf("spec.dependsOn: %s does not exist", prerequisite))
		}
		c.order(prerequisite, append(path, ref), visited)
	}
	if owner.trigger != nil {
		c.triggers = append(c.triggers, owner)
	} else {
		c.profiles = append(c.profiles, owner)
	}
}

func (c *Catalog) markCycle(members []assignment.Ref) {
	var chain []string
	for _, ref := range members {
		chain = append(chain, ref.Name)
	}
	err := fmt.Errorf("spec.dependsOn forms a cycle: %s -> %s", strings.Join(chain, " -> "), chain[0])
	for _, ref := range members {
		c.owners[ref].Invalid = err
	}
}

// Owner returns a profile or trigger, or nil.
func (c *Catalog) Owner(ref assignment.Ref) *Owner { return c.owners[ref] }

// Deleting returns the owners that wait for their withdrawal, in no order.
func (c *Catalog) Deleting() []*Owner {
	return slices.DeleteFunc(slices.Collect(maps.Values(c.owners)), func(o *Owner) bool { return !o.Deleting() })
}

// Users returns the profiles and triggers that name a set.
func (c *Catalog) Users(set assignment.Ref) []*Owner { return c.users[set] }

// EventSource returns an EventSource, or nil.
func (c *Catalog) EventSource(name string) *EventSource { return c.sources[name] }
