package plan

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/offline"
	"github.com/pennant-fleet/pennant/internal/preview"
)

// pairKey is equal for pairs that are described alike, so that what many clusters share is compared once.
type pairKey struct {
	before, after      preview.Key
	owner, formerOwner assignment.Ref
	action             Action
	note               string
	on                 assignment.Cluster
}

// description is the change of an item, and of the objects in it if it is a release.
type description struct {
	forms []*form
	// problem has a Message if a chart's objects are missing or in doubt.
	problem offline.Problem
}

func (p *planner) describe(ctx context.Context, w *clusterWork) {
	for _, next := range w.pairs {
		b := next.bundle()
		cluster := p.subject(b)
		key := pairKey{owner: b.Owner, action: next.action, note: next.note}
		if cluster != b.Executor {
			key.on = b.Executor
		}
		var before, after *preview.Subject
		if next.before.Content != nil {
			before = new(p.before.Subject(next.before))
			key.before, key.formerOwner = before.Key, next.before.Bundle.Owner
		}
		if next.after.Content != nil {
			after = new(p.after.Subject(next.after))
			key.after = after.Key
		}
		d := p.described.Get(key, func() *description { return p.newDescription(ctx, key, next, before, after) })
		for _, f := range d.forms {
			w.occurrences = append(w.occurrences, newOccurrence(cluster, f))
		}
		if problem := d.problem; problem.Message != "" {
			problem.Origin, problem.Owner = cluster, b.Owner
			w.problems = append(w.problems, problem)
		}
	}
}

func (p *planner) newDescription(ctx context.Context, key pairKey, next pair, before, after *preview.Subject) *description {
	common := Change{Action: key.action, Owner: key.owner.String(), On: key.on, Note: key.note}
	if before != nil && key.formerOwner != key.owner {
		common.FormerOwner = key.formerOwner.String()
	}
	var old, now *preview.Document
	if before != nil {
		old = new(p.before.Document(*before))
	}
	if after != nil {
		now = new(p.after.Document(*after))
	}
	d := &description{}
	change := changeOf(common, old, now)
	if change == nil {
		return d
	}
	d.forms = []*form{newForm(change)}
	if item := cmp.Or(next.after, next.before); p.after.Expands(item) && change.Action != Move && change.Action != Leave && key.action != Unknown {
		common.Action, common.FormerOwner, common.Release = "", "", change.Name
		p.expand(ctx, d, common, before, after)
	}
	return d
}

// changeOf returns nil if nothing happens to the object.
func changeOf(change Change, before, after *preview.Document) *Change {
	shown := cmp.Or(after, before)
	title := shown.Title()
	change.APIVersion, change.Kind, change.Namespace, change.Name = fmt.Sprint(shown.Object["apiVersion"]), title.Kind, title.Namespace, title.Name
	switch {
	case after == nil && before.Kept:
		change.Action, change.Note = Leave, "Helm keeps it"
	case after == nil || change.Action == Remove:
		change.Action = cmp.Or(change.Action, Remove)
	case before == nil:
		change.Action, change.Object = cmp.Or(change.Action, Add), after.Object
	default:
		change.Fields = diff(withoutNamespace(before.Object), withoutNamespace(after.Object))
		switch {
		case len(change.Fields) == 0 && change.FormerOwner == "":
			return nil
		case len(change.Fields) == 0:
			change.Action = Move
		case onlyUnknown(change.Fields):
			change.Action, change.Note = Unknown, cmp.Or(change.Note, "it is rendered again, and these values are not known beforehand")
		default:
			change.Action = Update
		}
	}
	return &change
}

// withoutNamespace is for two objects of one identity, of which one may have spelt out a default.
func withoutNamespace(object map[string]any) map[string]any {
	metadata, isMap := object["metadata"].(map[string]any)
	if !isMap {
		return object
	}
	object, metadata = maps.Clone(object), maps.Clone(metadata)
	delete(metadata, "namespace")
	object["metadata"] = metadata
	return object
}

// expand adds the changes of a release's objects, if both sides can be rendered.
func (p *planner) expand(ctx context.Context, d *description, common Change, before, after *preview.Subject) {
	var old, now []preview.Document
	if after != nil {
		if now, d.problem = p.after.Expand(ctx, *after); now == nil && d.problem.Message != "" {
			return
		}
	}
	if before != nil {
		var problem offline.Problem
		if old, problem = p.before.Expand(ctx, *before); old == nil && problem.Message != "" {
			d.problem = offline.Problem{Severity: offline.Unknown, Message: "in the base, " + problem.Message}
			return
		}
	}
	former := map[offline.ID]*preview.Document{}
	for i := range old {
		former[old[i].ID] = &old[i]
	}
	add := func(before, after *preview.Document) {
		if change := changeOf(common, before, after); change != nil {
			d.forms = append(d.forms, newForm(change))
		}
	}
	for i := range now {
		add(former[now[i].ID], &now[i])
		delete(former, now[i].ID)
	}
	for i := range old {
		if former[old[i].ID] != nil && !old[i].Hook {
			add(&old[i], nil)
		}
	}
}
