package compile

import (
	"slices"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// This file gives out the parts of a selection, for those who have to say why it is as it is.

// Owners returns all triggers and profiles.
func (c *Catalog) Owners() []*Owner { return slices.Concat(c.profiles, c.triggers) }

// Sets returns the sets that the owner names and that exist.
func (o *Owner) Sets() []*Set { return o.sets }

// Prerequisites lists the profiles that the owner depends on, whether or not they exist.
func (o *Owner) Prerequisites() []assignment.Ref { return o.prerequisites() }

// Selects reports whether the set's selection, as the compiler follows it, has a cluster.
func (s *Set) Selects(c *libv1.SveltosCluster) bool {
	return s.selects(registered(c))
}

// Brings reports whether depending on a profile is enough to have it deployed.
func (o *Owner) Brings(prerequisite *Owner) bool { return o.brings(prerequisite) }

// Names reports whether spec.clusterRefs has a cluster.
func (o *Owner) Names(c *libv1.SveltosCluster) bool { return o.names(registered(c)) }

func registered(c *libv1.SveltosCluster) *cluster {
	return &cluster{SveltosCluster: c, id: assignment.Cluster(c.Namespace + "/" + c.Name)}
}
