package shard

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pennant-fleet/pennant/controllers/internal/informer"
	"github.com/pennant-fleet/pennant/controllers/internal/membership"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/sharding"
)

const (
	planIDLength = 12
	// leastUse is how long status and rollouts go on between two plans that differ only in keys.
	leastUse = 5 * time.Second
)

// planner keeps the layout in line with the replicas that there are.
type planner struct {
	member *membership.Member
	stored *reader[sharding.LayoutHeader, sharding.Keys]
	writer *writer[sharding.LayoutHeader, sharding.Keys]
	// layout is the last that was read or written.
	layout sharding.Layout
	// used is when the journals first accounted for the serving plan, or zero.
	used time.Time
	// evicted holds the replicas whose Leases are deleted, until nothing else is left of them.
	evicted map[string]bool
}

func newPlanner(documents store, member *membership.Member) planner {
	return planner{
		member: member, layout: sharding.LayoutOf(nil), evicted: map[string]bool{},
		stored: newReader(sharding.LayoutFormat(), sharding.LayoutName), writer: newWriter(documents, sharding.LayoutFormat(), sharding.LayoutName),
	}
}

// replicaOf returns the replica that a root or page belongs to, and the prefix that says which of its documents it is.
func replicaOf(name string) (id, prefix string) {
	root, _, _ := strings.Cut(name, pageMark)
	for _, prefix := range []string{sharding.JournalPrefix, sharding.VerdictsPrefix, sharding.ExportsPrefix} {
		if id, found := strings.CutPrefix(root, prefix); found {
			return id, prefix
		}
	}
	return "", ""
}

func (p *planner) plan(ctx context.Context, s snapshot, keys map[assignment.Cluster]string, journals map[string]*journal) error {
	if err := p.read(ctx, s); err != nil {
		return err
	}
	census, uncounted := p.census(ctx, s, journals)
	census.Keys, census.Fresh = keys, p.used.IsZero() || time.Since(p.used) < leastUse
	next := p.layout.Revise(census, strings.ToLower(rand.Text()[:planIDLength]))
	next.Leader = p.member.ID
	if p.writer.damaged(s) || next != p.layout {
		header, entries := next.Stored()
		if err := p.writer.write(ctx, s, header, entries); err != nil {
			return errors.Join(uncounted, err)
		}
		if next.Serving != p.layout.Serving {
			p.used = time.Time{}
		}
		p.layout = next
	}
	return errors.Join(uncounted, p.tidy(ctx, s))
}

// read takes up a layout that this leader is not known to have written.
func (p *planner) read(ctx context.Context, s snapshot) error {
	root := s[sharding.LayoutName]
	if root == nil || (p.writer.version != "" && !informer.Older(p.writer.version, root.ResourceVersion)) {
		return nil
	}
	if _, err := p.stored.read(ctx, s); err != nil {
		return err
	}
	found := sharding.LayoutOf(p.stored.Document)
	if p.layout.Leader == p.member.ID && found.Leader != p.member.ID {
		return ousted{fmt.Errorf("replica %q has taken the lead", found.Leader)}
	}
	p.layout, p.used = found, time.Time{}
	return nil
}

// census evicts the replicas that are gone. Only that takes one's clusters from it without its consent.
func (p *planner) census(ctx context.Context, s snapshot, journals map[string]*journal) (c sharding.Census, failure error) {
	ids := p.member.Known()
	for _, replica := range p.layout.Serving.Replicas {
		ids = append(ids, replica.ID)
	}
	for name := range s {
		if id, _ := replicaOf(name); id != "" {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	c.Prepared = map[string]string{}
	for _, id := range slices.Compact(ids) {
		if p.evicted[id] {
			continue
		}
		state, key := p.member.State(id)
		if state >= membership.Lapsed {
			err := p.member.Evict(ctx, id)
			if failure = errors.Join(failure, err); err == nil {
				p.evicted[id] = true
				continue
			}
		}
		switch j := journals[id]; {
		case j == nil && !p.layout.Serving.Includes(id):
			// Its cache is still filling.
		case state != membership.Alive:
			c.Doubtful = true
		default:
			if c.Replicas = append(c.Replicas, sharding.Replica{ID: id, Key: key}); j != nil {
				c.Prepared[id] = j.Header().Prepared
			}
		}
	}
	return c, failure
}

// tidy deletes the documents of evicted replicas, once their clusters have been taken over.
func (p *planner) tidy(ctx context.Context, s snapshot) error {
	for id := range p.evicted {
		if p.layout.Serving.Includes(id) {
			continue
		}
		left := false
		for name := range s {
			if owner, _ := replicaOf(name); owner == id {
				if err := p.writer.delete(ctx, name); err != nil {
					return err
				}
				left = true
			}
		}
		if !left {
			p.member.Forget(id)
			delete(p.evicted, id)
		}
	}
	return nil
}
