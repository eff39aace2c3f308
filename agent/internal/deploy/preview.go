package deploy

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/pennant-fleet/pennant/agent/internal/apply"
	"github.com/pennant-fleet/pennant/agent/internal/inventory"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/kube"
)

const (
	maxChanges = 200
	// previewPause keeps a busy object from causing a stream of dry runs.
	previewPause = 2 * time.Second
)

// preview is the outcome of a dry run.
type preview struct {
	changes []pennantv1.Change
	count   int32
	made    time.Time
	err     error
}

func (p *preview) add(entry inventory.Entry, change pennantv1.Change) {
	change.Namespace, change.Name, change.Message = entry.Namespace, entry.Name, assignment.Brief(change.Message)
	if !entry.IsRelease() {
		change.APIVersion, change.Kind = schema.GroupVersion{Group: entry.Group, Version: entry.Version}.String(), entry.Kind
	}
	p.changes = append(p.changes, change)
}

func (p *preview) addRemoval(entry inventory.Entry) {
	if !entry.IsRelease() || entry.Release != (inventory.Release{}) {
		p.add(entry, pennantv1.Change{Action: apply.Delete})
	}
}

// finish caps the list. What stays as it is goes first.
func (p *preview) finish() {
	p.count, p.made = int32(len(p.changes)), time.Now()
	if len(p.changes) > maxChanges {
		p.changes = slices.DeleteFunc(p.changes, func(c pennantv1.Change) bool { return c.Action == apply.NoAction })
		p.changes = slices.Clone(p.changes[:min(len(p.changes), maxChanges)])
	}
}

// previewAll works out what the revision would change, and has the track woken when that may differ.
func (a *attempt) previewAll(ctx context.Context) error {
	if rest := previewPause - time.Since(a.preview.made); rest > 0 {
		last := judge(a.preview.err)
		return obstacle{state: last.state, message: last.message, after: rest}
	}
	same, err := a.locateAll(ctx)
	if err != nil {
		return err
	}
	a.checkRights(ctx)
	next := preview{err: a.placeholders().orNil()}
	for _, p := range a.pieces {
		yields, err := duplicates(p, same[p.entry.ID])
		if yields {
			continue
		}
		change := a.previewPiece(ctx, p, err)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		next.add(p.entry, change)
	}
	for _, entry := range a.d.Inventory.Entries(a.owner) {
		if same[entry.ID] == nil && !a.feature.Incomplete {
			next.addRemoval(entry)
		}
	}
	next.finish()
	a.preview = next
	return next.err
}

func (a *attempt) previewPiece(ctx context.Context, p *piece, err error) (change pennantv1.Change) {
	if err == nil && p.err == nil {
		err = a.previewClaim(p)
	}
	switch {
	case judge(p.err).state == pennantv1.StateProgressing:
		change.Action = apply.Create // along with its CRD
	case p.err != nil || err != nil:
		err = errors.Join(p.err, err)
	case p.Release != nil:
		change.ChartVersion = p.Release.Chart.Version
		change.Action, err = a.previewRelease(ctx, p)
	default:
		change.Action, change.Message, err = a.previewObject(ctx, p)
	}
	if err != nil {
		change.Action, change.Message = apply.Error, err.Error()
	}
	if isConflict(err) {
		change.Action = apply.Conflict
	}
	return change
}

func (a *attempt) previewClaim(p *piece) error {
	a.d.mu.Lock()
	defer a.d.mu.Unlock()
	if !a.current() {
		return context.Canceled
	}
	return a.contest(p.entry.ID, p.tier())
}

func (a *attempt) previewRelease(ctx context.Context, p *piece) (action string, err error) {
	a.watches.subscribe(kube.Query{
		GVK: corev1.SchemeGroupVersion.WithKind("Secret"), Namespace: p.entry.Namespace, LabelSelector: "owner=helm,name=" + p.entry.Name,
	}, "")
	archive, err := a.archive(ctx, p)
	if err != nil {
		return "", err
	}
	return a.actor().helm.Plan(ctx, p.Release, archive)
}

func (a *attempt) previewObject(ctx context.Context, p *piece) (action, message string, err error) {
	a.watches.object(p.kind(), p.entry.ID)
	request, err := a.request(p)
	if err != nil {
		return "", "", err
	}
	action, fields, err := a.actor().applier.Preview(ctx, request)
	return action, strings.Join(fields, ", "), err
}
