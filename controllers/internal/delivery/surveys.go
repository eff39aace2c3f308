package delivery

import (
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/controllers/internal/rollup"
	"github.com/pennant-fleet/pennant/controllers/internal/survey"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

var _ survey.Fleet = (*Controller)(nil)

// AddSurvey has a Survey take part in every reconcile. Call it before Start.
func (c *Controller) AddSurvey(s survey.Survey) { c.surveys = append(c.surveys, s) }

// Refresh implements survey.Fleet.
func (c *Controller) Refresh(id assignment.Cluster) { c.queue.Add(id) }

// RefreshAll implements survey.Fleet.
func (c *Controller) RefreshAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id := range c.states {
		c.queue.Add(id)
	}
}

func (p *pass) registered() bool { return p.cluster != nil && p.cluster.DeletionTimestamp == nil }

func (p *pass) ask() {
	p.questions = assignment.Questions{}
	if p.registered() {
		for _, s := range p.surveys {
			s.Ask(p.cluster, p.questions)
		}
	}
}

func (p *pass) tell(rows map[assignment.Ref]*rollup.Row) {
	facts := survey.Facts{ID: p.id, Questions: p.questions, Addons: survey.Addons{State: pennantv1.StateReady}}
	if p.registered() {
		facts.Cluster, facts.Replies = p.cluster, make(map[string]survey.Reply, len(p.questions))
	}
	for name, question := range p.questions {
		state, _, err := p.inputs.Observed(p.id, name)
		if err == nil && state.Spec == assignment.QuestionDigest(question) && (state.Answer != nil || state.Error != "") {
			facts.Replies[name] = survey.Reply{Answer: state.Answer, Error: state.Error}
		}
	}
	for ref, row := range rows {
		worst := &facts.Addons
		if row.Selected && (assignment.Worse(row.State, worst.State) || (row.State == worst.State && ref.String() < worst.Owner.String() && worst.Owner.Name != "")) {
			*worst = survey.Addons{State: row.State, Owner: ref, Message: row.Message}
		}
	}
	for _, s := range p.surveys {
		s.Hear(facts)
	}
}
