package shard

import (
	"context"
	"maps"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/controllers/internal/survey"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/sharding"
)

var _ survey.Fleet = (*Replica)(nil)

// AddSurvey has this replica put a survey's questions to its clusters, and tell it of all clusters if it comes to lead. Call it before Start.
func (r *Replica) AddSurvey(s survey.FleetWide) {
	r.surveys = append(r.surveys, s)
	r.delivery.AddSurvey(posing{s})
}

// posing is a survey whose replies go to the leader.
type posing struct{ survey survey.FleetWide }

func (p posing) Ask(cluster *libv1.SveltosCluster, questions assignment.Questions) {
	p.survey.Pose(cluster, questions)
}

func (posing) Hear(survey.Facts) {}

// Refresh implements survey.Fleet.
func (r *Replica) Refresh(id assignment.Cluster) {
	r.delivery.Refresh(id)
	if l := r.leader.Load(); l != nil {
		l.refresh(id)
	}
}

// RefreshAll implements survey.Fleet.
func (r *Replica) RefreshAll() {
	r.delivery.RefreshAll()
	if l := r.leader.Load(); l != nil {
		for _, cluster := range registered(context.Background(), r.Handlers.Cache) {
			l.refresh(assignment.ClusterOf(client.ObjectKeyFromObject(cluster)))
		}
	}
}

// Warm implements survey.Fleet. It is false unless this replica leads.
func (r *Replica) Warm() bool {
	l := r.leader.Load()
	return l != nil && l.warm.Load() && r.delivery.Sampled()
}

func (l *Leader) refresh(id assignment.Cluster) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.refreshed[id] = true
	l.bell.ring()
}

// hearing tells the surveys what the journals say of each cluster.
type hearing struct {
	surveys []survey.Survey
	facts   map[assignment.Cluster]*sharding.Facts
	// due holds the clusters whose facts have changed.
	due map[assignment.Cluster]bool
	// unheard holds the clusters that were registered at the start, until each has been heard of. It is nil before that.
	unheard map[assignment.Cluster]bool
	// resample is true if the clusters differ otherwise in their sources.
	resample bool
}

func newHearing(surveys []survey.Survey) hearing {
	return hearing{surveys: surveys, facts: map[assignment.Cluster]*sharding.Facts{}, due: map[assignment.Cluster]bool{}}
}

func (h *hearing) note(id assignment.Cluster, facts *sharding.Facts) {
	sources := func(f *sharding.Facts) string {
		if f == nil {
			return ""
		}
		return f.Sources
	}
	h.due[id], h.resample = true, h.resample || sources(facts) != sources(h.facts[id])
	if delete(h.facts, id); facts != nil {
		h.facts[id] = facts
	}
}

// hear reports whether every cluster has been heard of.
func (l *Leader) hear(ctx context.Context) bool {
	h := &l.hearing
	l.mu.Lock()
	if h.unheard == nil {
		h.unheard = maps.Clone(l.refreshed)
	}
	maps.Copy(h.due, l.refreshed)
	clear(l.refreshed)
	l.mu.Unlock()
	for id := range h.due {
		if h.tell(id, cached(ctx, l.replica.Handlers.Cache, id)) {
			delete(h.unheard, id)
		}
	}
	if clear(h.due); h.resample {
		h.resample = false
		l.replica.delivery.Sample(h.samples())
	}
	return len(h.unheard) == 0
}

// tell passes over a cluster whose replica has yet to speak of it as it is. Its word will make it due again.
func (h *hearing) tell(id assignment.Cluster, cluster *libv1.SveltosCluster) (told bool) {
	facts := survey.Facts{ID: id, Questions: assignment.Questions{}}
	if cluster != nil && cluster.DeletionTimestamp == nil {
		known := h.facts[id]
		if known == nil || known.Cluster != selectable(cluster) {
			return false
		}
		for _, s := range h.surveys {
			s.Ask(cluster, facts.Questions)
		}
		facts.Cluster, facts.Replies = cluster, make(map[string]survey.Reply, len(facts.Questions))
		facts.Addons = survey.Addons{State: known.Addons.State, Owner: known.Worst, Message: known.Addons.Message}
		for name, question := range facts.Questions {
			if reply, replied := known.Replies[name]; replied && reply.Question == assignment.QuestionDigest(question) {
				facts.Replies[name] = survey.Reply{Answer: reply.Answer, Error: reply.Error}
			}
		}
	}
	for _, s := range h.surveys {
		s.Hear(facts)
	}
	return true
}

// samples returns one cluster for each set of sources that the stages of promotions read.
func (h *hearing) samples() []assignment.Cluster {
	first := map[string]assignment.Cluster{}
	for id, facts := range h.facts {
		if known, found := first[facts.Sources]; facts.Sources != "" && (!found || id < known) {
			first[facts.Sources] = id
		}
	}
	return slices.Collect(maps.Values(first))
}
