package agent

import (
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// answer adds the replies to the hub's questions. One that is still on its way
// keeps its stored state, so that a restart rewrites nothing.
func (a *agent) answer(header assignment.ObservationHeader, stored *assignment.Observation) {
	for name, reply := range a.observer.Replies() {
		state, known := stored.Header().Watches[name]
		switch {
		case reply.Err != nil:
			state = assignment.WatchState{Spec: assignment.QuestionDigest(reply.Question), Error: assignment.Brief(reply.Err.Error())}
		case reply.Answer != nil:
			state = assignment.WatchState{Spec: assignment.QuestionDigest(reply.Question), Answer: reply.Answer}
		case !known:
			continue
		}
		header.Watches[name] = state
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for name, question := range a.ungranted {
		header.Watches[name] = assignment.WatchState{
			Spec: assignment.QuestionDigest(question), Error: "no RoleRequest gives " + question.User + " rights in this cluster",
		}
	}
}

// byGrant sets apart the questions of tenants without a RoleRequest. A watch that is open would outlast their rights.
func byGrant(a *assignment.Assignment) (granted, ungranted assignment.Questions) {
	users := map[string]bool{"": true}
	for _, b := range a.Entries().All() {
		if b.Grants != "" && b.Live() {
			users[b.Grants] = true
		}
	}
	granted, ungranted = assignment.Questions{}, assignment.Questions{}
	for name, question := range a.Header().Questions {
		if users[question.User] {
			granted[name] = question
		} else {
			ungranted[name] = question
		}
	}
	return granted, ungranted
}
