package deploy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pennant-fleet/pennant/agent/internal/audit"
	"github.com/pennant-fleet/pennant/agent/internal/drift"
	"github.com/pennant-fleet/pennant/agent/internal/inventory"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/contain"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/release"
)

// Audit compares the cluster with what was deployed. It writes nothing, and holds up no track.
func (d *Deployer) Audit(ctx context.Context) *pennantv1.Audit {
	// What is settled before the releases are listed, and still is afterwards, did not change them in between.
	settled, unsettled := d.auditable()
	examination := audit.Begin(ctx, audit.Access{Client: d.Client, Helm: d.helm})
	examined := map[inventory.Owner]bool{}
	for _, a := range settled {
		if err := contain.Panic(ctx, func() error { return a.audit(ctx, examination) }); err != nil {
			unsettled[a] = err.Error()
		} else {
			examined[a.owner] = true
		}
	}
	for a, reason := range unsettled {
		examination.Skip(a.spec.Name, fmt.Sprintf("%s: %s", a.feature.Name, reason))
	}
	for key := range maps.Collect(d.Inventory.Bundles()) {
		for _, owner := range d.Inventory.Owners(key) {
			for _, entry := range d.Inventory.Entries(owner) {
				if !examined[owner] && isHelmRelease(entry.ID) {
					examination.Own(ctx, entry.Namespace, entry.Name)
				}
			}
		}
	}
	_, orphans := d.Results()
	for _, name := range orphans {
		examination.Orphan(name)
	}
	return examination.Finish(ctx, func(ref release.Ref) bool {
		_, held := d.Inventory.Holder(inventory.ReleaseID(ref))
		return held
	})
}

// auditable returns an attempt, which is never run, for each track that has deployed something.
// Only one that has applied its whole revision knows what the cluster should hold.
func (d *Deployer) auditable() (settled []*attempt, unsettled map[*attempt]string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	unsettled = map[*attempt]string{}
	for _, key := range slices.Sorted(maps.Keys(d.bundles)) {
		for _, t := range d.bundles[key].tracks {
			if t.goal.feature == nil || len(d.Inventory.Entries(t.owner)) == 0 {
				continue
			}
			switch a := (&attempt{track: t, goal: t.goal, epoch: t.epoch}); {
			case a.dryRun():
				unsettled[a] = "it is a dry run, so what it deployed earlier is not known"
			case a.feature.Revision == "" || d.Inventory.Applied(t.owner).Revision != a.feature.Revision:
				unsettled[a] = fmt.Sprintf("its current revision is %s, and has yet to be deployed in full", t.report().State)
			default:
				settled = append(settled, a)
			}
		}
	}
	return settled, unsettled
}

func (a *attempt) audit(ctx context.Context, examination *audit.Audit) error {
	pieces, err := a.heldPieces(ctx)
	if err != nil {
		return err
	}
	part := examination.Part(a.spec.Name, audit.Access{Client: a.actor().client, Helm: a.actor().helm})
	var targets []drift.Target
	for _, p := range pieces {
		if p.Release != nil {
			archive, err := a.archive(ctx, p)
			if err != nil {
				return err
			}
			part.Release(ctx, p.Release, archive)
			continue
		}
		request, err := a.request(p)
		if err != nil {
			return fmt.Errorf("%s cannot be prepared", p.entry.ID)
		}
		targets = append(targets, drift.Target{Object: request.Object, FieldManager: names.FieldManager, Ignore: request.Ignore})
	}
	part.Objects(ctx, targets)

	a.d.mu.Lock()
	defer a.d.mu.Unlock()
	if !a.current() {
		return errors.New("it changed during the audit")
	}
	examination.Keep(part)
	return nil
}

// heldPieces returns the pieces that the feature deployed, rather than another unit or bundle.
func (a *attempt) heldPieces(ctx context.Context) ([]*piece, error) {
	var pieces []*piece
	same := map[inventory.ID][]*piece{}
	for u := range a.feature.Units {
		unit := &a.feature.Units[u]
		data, err := a.d.Read(ctx, unit.Content)
		if err != nil {
			return nil, err
		}
		items, err := assignment.DecodeItems(data)
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			p := newPiece(item, unit)
			// An object whose kind has gone is found by the namespace in its manifest, and reported as deleted.
			err := a.locate(ctx, p)
			if err != nil && !errors.Is(err, kube.ErrKindAbsent) {
				return nil, fmt.Errorf("%s: %w", p.entry.ID, err)
			}
			if holder, held := a.d.Inventory.Holder(p.entry.ID); holder == a.owner || (err != nil && !held) {
				pieces, same[p.entry.ID] = append(pieces, p), append(same[p.entry.ID], p)
			}
		}
	}
	return slices.DeleteFunc(pieces, func(p *piece) bool {
		yields, _ := duplicates(p, same[p.entry.ID])
		// Of two versions in one unit, the later was applied last.
		twins := same[p.entry.ID]
		return yields || slices.ContainsFunc(twins[slices.Index(twins, p)+1:], func(later *piece) bool { return later.unit == p.unit })
	}), nil
}
