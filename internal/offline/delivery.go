package offline

import (
	"cmp"
	"fmt"
	"slices"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// Delivery is what a cluster holds once its agent has done its work.
type Delivery struct {
	// Items has no ID twice. It is in the order of bundles, features, units and documents.
	Items []Item
	// Outranked are the items that lose to one of a lower tier, or to one that was there first.
	Outranked []Item
	// Conflicts has a problem for each item that loses without a lower tier to explain it.
	Conflicts []Problem
}

// Delivery settles, as an agent would, which bundle has each object of a cluster.
func (e *Evaluation) Delivery(cluster assignment.Cluster) Delivery {
	claims := make([]Item, 0, len(e.executed[cluster]))
	for _, b := range e.executed[cluster] {
		claims = e.appendClaims(claims, b)
	}
	d := Delivery{Items: make([]Item, 0, len(claims))}
	var incumbents map[ID]string
	holders := make(map[ID]int, len(claims))
	for _, claim := range claims {
		at, held := holders[claim.ID]
		if !held {
			holders[claim.ID], d.Items = len(d.Items), append(d.Items, claim)
			continue
		}
		if incumbents == nil {
			incumbents = e.incumbents(cluster)
		}
		winner, loser := d.Items[at], claim
		order := compareClaims(winner, loser)
		if order > 0 || (order == 0 && (winner.Unit == loser.Unit || (winner.Bundle != loser.Bundle && incumbents[claim.ID] == claim.Bundle.Key))) {
			winner, loser = loser, winner
		}
		d.Items[at], d.Outranked = winner, append(d.Outranked, loser)
		if order == 0 && !winner.Left && winner.Unit != loser.Unit && (winner.Feature != loser.Feature || !winner.Equal(loser.Content)) {
			d.Conflicts = append(d.Conflicts, conflict(winner, loser))
		}
	}
	// A tie does not count where a lower tier beats both.
	d.Conflicts = slices.DeleteFunc(d.Conflicts, func(p Problem) bool { return compareClaims(d.Items[holders[p.Item.ID]], *p.Item) < 0 })
	return d
}

func (e *Evaluation) incumbents(cluster assignment.Cluster) map[ID]string {
	holders := map[ID]string{}
	if e.baseline != nil {
		for _, item := range e.baseline.Delivery(cluster).Items {
			holders[item.ID] = item.Bundle.Key
		}
	}
	return holders
}

// compareClaims is negative if a has the better claim.
func compareClaims(a, b Item) int {
	switch {
	case a.Left != b.Left && a.Left:
		return 1
	case a.Left != b.Left:
		return -1
	case a.Bundle.Key != b.Bundle.Key:
		return cmp.Compare(a.Feature.Policy.Tier, b.Feature.Policy.Tier)
	}
	return cmp.Compare(cmp.Or(a.Unit.Options.Tier, libv1.DefaultTier), cmp.Or(b.Unit.Options.Tier, libv1.DefaultTier))
}

func conflict(winner, loser Item) Problem {
	rival := winner.Bundle.Name
	if winner.Bundle.Key == loser.Bundle.Key {
		rival = winner.From()
	}
	p := problemOf(loser.Bundle, loser.Feature, Error, fmt.Sprintf("conflict: %s also comes from %s; give one of them a lower tier", loser.ID, rival))
	p.Source, p.Item = loser.Unit.Source, &loser
	return p
}

// appendClaims adds what a bundle has in its cluster if no other wants the same.
func (e *Evaluation) appendClaims(claims []Item, b *assignment.Bundle) []Item {
	switch {
	case b.Tombstone != nil && b.Tombstone.Mode == assignment.Delete:
		return claims
	case b.Tombstone != nil && b.Tombstone.Mode != assignment.Preview:
		for _, item := range e.formerItems(b) {
			item.Left = true
			claims = append(claims, item)
		}
		return claims
	case b.DryRun:
		return append(claims, e.formerItems(b)...)
	}
	start := len(claims)
	claims = e.engine.appendItems(claims, b)
	if !slices.ContainsFunc(b.Features, func(f assignment.Feature) bool { return f.Incomplete }) {
		return claims
	}
	// Nothing is pruned while a source is missing.
	wanted := map[ID]bool{}
	for _, item := range claims[start:] {
		wanted[item.ID] = true
	}
	for _, item := range e.formerItems(b) {
		if !wanted[item.ID] {
			claims = append(claims, item)
		}
	}
	return claims
}

// formerItems returns what the baseline's version of a bundle deployed.
func (e *Evaluation) formerItems(b *assignment.Bundle) []Item {
	if e.baseline == nil {
		return nil
	}
	if former := e.baseline.Bundle(b.Origin, b.Executor, b.Key); former != nil && !former.DryRun {
		return e.engine.Items(former)
	}
	return nil
}

// Bundle returns one executor's part of a bundle, or nil.
func (e *Evaluation) Bundle(origin, executor assignment.Cluster, key string) *assignment.Bundle {
	c := e.origins[origin]
	if c == nil {
		return nil
	}
	c.indexed.Do(func() {
		c.parts = make(map[part]*assignment.Bundle, len(c.Bundles))
		for _, b := range c.Bundles {
			c.parts[part{b.Key, b.Executor}] = b
		}
	})
	return c.parts[part{key, executor}]
}

type part struct {
	key      string
	executor assignment.Cluster
}

// Items returns all that a bundle holds, whether or not it is deployed.
func (e *Engine) Items(b *assignment.Bundle) []Item { return e.appendItems(nil, b) }

func (e *Engine) appendItems(items []Item, b *assignment.Bundle) []Item {
	for f := range b.Features {
		feature := &b.Features[f]
		for u := range feature.Units {
			unit := &feature.Units[u]
			if unit.Missing != "" {
				continue
			}
			for index, content := range e.Contents(unit) {
				items = append(items, Item{Content: content, Bundle: b, Feature: feature, Unit: unit, Index: index})
			}
		}
	}
	return items
}
