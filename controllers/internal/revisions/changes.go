package revisions

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/promotion"
	"github.com/pennant-fleet/pennant/internal/revision"
)

const maxCauses = 5

// Use is what one stage's profile read for one cluster.
type Use struct {
	Promotion, Profile string
	Reads              []compile.Read
}

func (u Use) same(other Use) bool {
	return u.Promotion == other.Promotion && u.Profile == other.Profile && slices.EqualFunc(u.Reads, other.Reads, func(a, b compile.Read) bool {
		return a.Key == b.Key && a.Part() == b.Part() && a.Live == b.Live
	})
}

// SetUses replaces what a cluster uses. Its compilation reads the live sources
// too, so this is also how their changes become known.
func (s *Store) SetUses(cluster assignment.Cluster, uses []Use) {
	s.mu.Lock()
	before := s.uses[cluster]
	if delete(s.uses, cluster); len(uses) > 0 {
		s.uses[cluster] = uses
	}
	s.mu.Unlock()
	for _, use := range uses {
		if !slices.ContainsFunc(before, use.same) {
			s.Stirred(use.Promotion)
		}
	}
}

// UsesDigest is equal for clusters that use the same parts of the same sources, and empty for one that uses none.
func (s *Store) UsesDigest(cluster assignment.Cluster) string {
	s.mu.Lock()
	uses := s.uses[cluster]
	s.mu.Unlock()
	var parts []string
	for _, use := range uses {
		for _, read := range use.Reads {
			parts = append(parts, use.Profile+" "+read.Key+" "+read.Part())
		}
	}
	if len(parts) == 0 {
		return ""
	}
	slices.Sort(parts)
	return digest.Of(parts)
}

// usage is how all clusters together use one source.
type usage struct {
	read compile.Read
	// parts holds one read of each part that is used.
	parts    map[string]compile.Read
	profiles map[string]bool
}

func (s *Store) usages(promotion string) map[string]*usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := map[string]*usage{}
	// In order, so that the same cluster's credentials serve each time.
	for _, cluster := range slices.Sorted(maps.Keys(s.uses)) {
		for _, use := range s.uses[cluster] {
			if use.Promotion != promotion {
				continue
			}
			for _, read := range use.Reads {
				u := all[read.Key]
				if u == nil {
					u = &usage{parts: map[string]compile.Read{}, profiles: map[string]bool{}}
					all[read.Key] = u
				}
				if u.read.Live == "" {
					u.read = read
				}
				u.parts[read.Part()], u.profiles[use.Profile] = read, true
			}
		}
	}
	return all
}

// Draft is what a promotion's next revision would hold.
type Draft struct {
	// Causes lists what differs from the latest revision. If it is empty, no revision is due.
	Causes []string

	sources map[string]drafted
}

type drafted struct {
	// live is nil for a source that cannot be read now. It keeps its entry.
	live  *compile.Pin
	entry *revision.Entry
	// profiles is empty for a source that no cluster reads now.
	profiles map[string]bool
}

// Compare drafts a revision from the sources of latest, as they are in present. One that no cluster
// reads now keeps its entry: a compilation may have stopped short of it, and would pin it unpromoted later.
func (s *Store) Compare(ctx context.Context, latest promotion.ID, present compile.Inputs) (*Draft, error) {
	o, err := s.open(ctx, latest)
	if err != nil {
		return nil, err
	}
	d := &Draft{sources: map[string]drafted{}}
	usages := s.usages(latest.Promotion)
	for key, entry := range o.Entries().All() {
		u := usages[key]
		if u == nil {
			d.sources[key] = drafted{entry: entry}
			continue
		}
		live, err := u.read.Probe(present)
		if err != nil {
			live = nil
		}
		d.sources[key] = drafted{live, entry, u.profiles}
		if live != nil && live.Digest != entry.Digest && !s.sameWhereUsed(ctx, latest, live, u) {
			d.Causes = append(d.Causes, cause(entry, live))
		}
	}
	slices.Sort(d.Causes)
	d.Causes = slices.Compact(d.Causes)
	return d, nil
}

func (s *Store) sameWhereUsed(ctx context.Context, id promotion.ID, live *compile.Pin, u *usage) bool {
	if _, whole := u.parts[""]; whole {
		return false
	}
	pinned, _ := s.Pinned(ctx, id, u.read.Key, nil)
	for _, read := range u.parts {
		if pinned == nil || !read.Same(pinned, live) {
			return false
		}
	}
	return true
}

func cause(before *revision.Entry, now *compile.Pin) string {
	switch {
	case now.Digest == "":
		return now.Source + " (deleted)"
	case before.Digest == "":
		return now.Source + " (created)"
	}
	return now.Source
}

// Respecify adds a change of the promotion itself. The sources of the first stage
// are left for it to pin again, so that those which it no longer names drop out.
func (d *Draft) Respecify(cause, firstProfile string) {
	d.Causes = slices.Insert(d.Causes, 0, cause)
	maps.DeleteFunc(d.sources, func(_ string, source drafted) bool { return source.live != nil && source.profiles[firstProfile] })
}

// DropUnread leaves out the sources that no cluster reads now.
func (d *Draft) DropUnread() {
	maps.DeleteFunc(d.sources, func(_ string, source drafted) bool { return len(source.profiles) == 0 })
}

// Create stores a draft as a new revision.
func (s *Store) Create(ctx context.Context, id promotion.ID, content promotion.Content, d *Draft) error {
	entries := make(map[string]*revision.Entry, len(d.sources))
	for key, source := range d.sources {
		entries[key] = source.entry
		if source.live == nil || (source.live.Digest == source.entry.Digest && s.Chunks.Stored(source.entry.Body) && s.Chunks.Stored(source.entry.Archive)) {
			continue
		}
		var err error
		if entries[key], err = s.store(ctx, source.live); err != nil {
			return err
		}
	}
	causes := d.Causes
	if len(causes) > maxCauses {
		causes = append(slices.Clone(causes[:maxCauses]), fmt.Sprintf("and %d more", len(causes)-maxCauses))
	}
	return s.write(ctx, id, revision.Header{Content: content, Causes: causes}, entries, opened{})
}
