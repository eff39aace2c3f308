package deploy

import (
	"github.com/pennant-fleet/pennant/agent/internal/drift"
	"github.com/pennant-fleet/pennant/agent/internal/inventory"
)

// The drift guard knows each entry as an owner of its own, which changes hands
// only under the entry's lock. So a correction never undoes a newer apply.
func guardName(id inventory.ID) string { return id.Group + " " + id.String() }

// protection says for which track, and by whose guard, an entry is kept in shape.
type protection struct {
	track *track
	guard *drift.Guard
}

// protect has drift in an entry's objects corrected. The caller holds the entry's lock.
func (a *attempt) protect(id inventory.ID, targets []drift.Target) {
	d, guard := a.d, a.actor().guard
	d.mu.Lock()
	d.guarded[guardName(id)], a.protected[id] = protection{a.track, guard}, true
	d.mu.Unlock()
	guard.Protect(guardName(id), targets)
}

// unprotect returns once no correction of the entry can happen. The caller holds the entry's lock.
func (d *Deployer) unprotect(id inventory.ID) {
	name := guardName(id)
	d.mu.Lock()
	p, protected := d.guarded[name]
	if protected {
		d.setDrift(p.track, name, nil)
		delete(d.guarded, name)
		delete(p.track.protected, id)
	}
	d.mu.Unlock()
	if protected {
		p.guard.Release(name)
	}
}

func (d *Deployer) countCorrection() {
	d.corrections.Add(1)
	d.Changed()
}

// Corrections counts the objects that have been put back since the start.
func (d *Deployer) Corrections() int64 { return d.corrections.Load() }

func (d *Deployer) noteDrift(name string, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if p, protected := d.guarded[name]; protected {
		d.setDrift(p.track, name, err)
	}
}

func (d *Deployer) setDrift(t *track, name string, err error) {
	if _, known := t.drifted[name]; !known && err == nil {
		return
	}
	if delete(t.drifted, name); err != nil {
		t.drifted[name] = err.Error()
	}
	d.announce(t.bundle)
	d.Changed()
}
