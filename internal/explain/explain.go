// Package explain answers why a cluster does or does not get a profile, what it
// waits for, and where each Helm value comes from. It only reads. Text in its
// results comes from users and clusters as it is: whoever displays it must escape it.
package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/promotion"
	"github.com/pennant-fleet/pennant/internal/suggest"
)

// Explanation is how one cluster stands with profiles and triggers. Scripts rely on its JSON, so fields are only ever added.
type Explanation struct {
	// Cluster is NAMESPACE/NAME.
	Cluster string            `json:"cluster"`
	Labels  map[string]string `json:"labels,omitempty"`
	Owners  []Owner           `json:"owners"`
	// Notes say what could not be looked at.
	Notes []string `json:"notes,omitempty"`
	// Unverified is true if the agent's results could not be held against its Assignment.
	Unverified bool `json:"-"`
}

// Owner is how the cluster stands with one profile or trigger.
type Owner struct {
	assignment.Ref
	// Selected is true if the cluster is to get it, for whichever of the Criteria.
	Selected bool `json:"selected"`
	// State is NotSelected, Rendered or one of an AgentReport's. Rendered is all that files can tell of success.
	State string `json:"state"`
	// Summary is the first of the Waits, or else what decided Selected.
	Summary  string      `json:"summary"`
	Criteria []Criterion `json:"criteria"`
	Waits    []Wait      `json:"waits"`
	Warnings []string    `json:"warnings,omitempty"`
}

// The states that an agent never reports.
const (
	NotSelected = "NotSelected"
	Rendered    = "Rendered"
)

// Criterion is one thing that speaks for the cluster being selected, or against it.
type Criterion struct {
	// Field is where it is written, such as clusterSelector. All terms of a selector have to hold.
	Field   string `json:"field"`
	Holds   bool   `json:"holds"`
	Message string `json:"message"`
}

// Query says what to explain of a cluster.
type Query struct {
	// Owner is NAME, KIND/NAME or KIND/NAMESPACE/NAME. Empty means every profile and trigger.
	Owner string
	// ManualPrerequisites is as on the hub.
	ManualPrerequisites bool
}

// subject is what is known of one cluster, from a hub or from files.
type subject struct {
	cluster    *libv1.SveltosCluster
	id         assignment.Cluster
	catalog    *compile.Catalog
	promotions []*configv1.ClusterPromotion
	standings  map[assignment.Ref][]standing
	// outcomes is set only for files, and report only for a hub.
	outcomes map[assignment.Ref]*compile.Outcome
	report   *pennantv1.AgentReport
	notes    []string
	// unknown holds the messages of what only a hub could tell, which are no failures.
	unknown []string
	// unlisted is true if only some of the agent's results could be read.
	unlisted bool
	// unverified is as in Explanation.
	unverified bool

	query  Query
	wanted map[assignment.Ref]bool
}

// standing is how far one bundle that concerns the cluster has come.
type standing struct {
	name      string
	withdrawn bool
	// redirected is true if it is rendered for another cluster, and only its release is installed in this one.
	redirected bool
	// revision is that of the rollout which brought it, or 0 if that is not known.
	revision int64
	waits    []Wait
}

// standingOf returns false for a bundle that does not concern the cluster. A Local part concerns the cluster that it is for.
func (s *subject) standingOf(b *assignment.Bundle) (standing, bool) {
	own := cmp.Or(b.Target, b.Origin) == s.id
	found := standing{name: b.Name, withdrawn: b.Tombstone != nil, revision: b.Stamp.Revision}
	found.redirected = !own && b.Executor == s.id && s.id != assignment.ClusterOf(names.Management())
	if b.Executor != s.id {
		found.name += " on " + string(b.Executor)
	}
	return found, !b.Orphaned && (own || found.redirected)
}

func (s *subject) live() bool { return s.report != nil }

func (s *subject) explain(query Query) (*Explanation, error) {
	s.query = query
	owners, err := ownersNamed(s.catalog, query.Owner)
	if err != nil {
		return nil, err
	}
	s.findWanted()
	e := &Explanation{Cluster: string(s.id), Labels: s.cluster.Labels, Owners: []Owner{}, Notes: s.notes, Unverified: s.unverified}
	for _, owner := range owners {
		e.Owners = append(e.Owners, s.explainOwner(owner))
	}
	slices.SortStableFunc(e.Owners, func(a, b Owner) int {
		if a.Selected == b.Selected {
			return cmp.Compare(a.String(), b.String())
		} else if a.Selected {
			return -1
		}
		return 1
	})
	return e, nil
}

func (s *subject) explainOwner(owner *compile.Owner) Owner {
	o := Owner{Ref: owner.Ref, Selected: s.wanted[owner.Ref], Criteria: s.criteria(owner), Warnings: slices.Clone(owner.Warnings)}
	for _, field := range owner.Unsupported {
		o.Warnings = append(o.Warnings, field+" is not supported")
	}
	if outcome := s.outcomes[owner.Ref]; outcome != nil {
		o.Warnings = append(o.Warnings, outcome.Warnings...)
	}
	o.Waits = s.waits(owner)
	switch {
	case len(o.Waits) > 0:
		worst := pennantv1.StateReady
		for _, wait := range o.Waits {
			if assignment.Worse(wait.State, worst) {
				worst = wait.State
			}
		}
		o.State, o.Summary = string(worst), o.Waits[0].Message
		return o
	case !o.Selected:
		o.State = NotSelected
	case s.live():
		o.State = string(pennantv1.StateReady)
	default:
		o.State = Rendered
	}
	o.Summary = decisive(o.Criteria, o.Selected)
	return o
}

// decisive returns the first criterion that agrees with the verdict, and for a selector that holds, the whole of it.
func decisive(criteria []Criterion, selected bool) string {
	for _, c := range criteria {
		fails := slices.ContainsFunc(criteria, func(other Criterion) bool { return other.Field == c.Field && !other.Holds })
		switch selector := strings.HasSuffix(c.Field, "Selector"); {
		case selected && selector && !fails:
			return c.Field + " matches"
		case selected && !selector && c.Holds, !selected && !c.Holds:
			return c.Field + ": " + c.Message
		}
	}
	return ""
}

// ownersNamed takes NAME, KIND/NAME or KIND/NAMESPACE/NAME. A promotion stands for its stages' profiles.
func ownersNamed(catalog *compile.Catalog, name string) ([]*compile.Owner, error) {
	if name == "" {
		return catalog.Owners(), nil
	}
	var found []*compile.Owner
	var known []string
	for _, owner := range catalog.Owners() {
		ref := owner.Ref
		spellings := []string{ref.Name, ref.Kind + "/" + ref.Name}
		if ref.Namespace != "" {
			spellings = append(spellings, ref.Namespace+"/"+ref.Name, ref.Kind+"/"+ref.Namespace+"/"+ref.Name)
		}
		if promoted := promotion.LayoutOf(owner).Promotion; promoted != "" {
			spellings = append(spellings, promoted, "ClusterPromotion/"+promoted)
		}
		if slices.ContainsFunc(spellings, func(spelling string) bool { return strings.EqualFold(spelling, name) }) {
			found = append(found, owner)
		}
		known = append(known, spellings...)
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("there is no profile or trigger %q%s", name, suggest.Hint(name, known))
	}
	return found, nil
}
