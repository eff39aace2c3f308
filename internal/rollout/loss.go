package rollout

import (
	"fmt"
	"slices"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/digest"
)

// deletes reports whether a pair begins to delete a whole bundle, unasked by its cluster.
func (s *Share) deletes(p pair) bool {
	deleting := func(b *assignment.Bundle) bool { return b.Tombstone != nil && b.Tombstone.Mode == assignment.Delete }
	return p.stored != nil && deleting(p.wanted) && !deleting(p.stored) && s.ended[p.wanted.Key] && !s.leaving(p.wanted)
}

// loss finds what would be deleted: by tombstones, by sources that render nothing, or by fewer matches.
func (s *Share) loss(p Policy, c Compilation) (loss Loss, going []assignment.Content) {
	var keys []string
	var shrunk map[string]bool
	for _, part := range s.pairs {
		b, weight, lost := part.stored, 0, []assignment.Content(nil)
		switch {
		case s.deletes(part):
			weight, lost = s.weight(b), contents(b, func(assignment.Unit) bool { return true })
		case !deployed(b) || !s.updates(part) || part.wanted.DryRun || shrunk[b.Key]:
			continue
		default:
			if lost = s.emptied(p, part); len(lost) > 0 {
				weight = max(1, b.Stamp.Matches)
			} else if c.Matches > 0 {
				weight = max(0, b.Stamp.Matches-c.Matches)
			}
			if weight > 0 {
				loss.InUpdate, shrunk = true, with(shrunk, b.Key)
			}
		}
		if weight > 0 {
			loss.Weight, keys = loss.Weight+weight, append(keys, fmt.Sprint(b.Key, weight, digests(lost)))
		}
		if len(going) < maxListed {
			going = append(going, lost...)
		}
	}
	if loss.Weight == 0 {
		return loss, nil
	}
	slices.Sort(keys)
	loss.Key = digest.Of(keys)
	return loss, going
}

func digests(all []assignment.Content) (digests []string) {
	for _, content := range all {
		digests = append(digests, content.Digest)
	}
	return digests
}

func empty(content assignment.Content) bool {
	data, held := content.Held()
	return held && (len(data) == 0 || string(data) == "[]" || string(data) == "null")
}

func contents(b *assignment.Bundle, include func(assignment.Unit) bool) (all []assignment.Content) {
	for _, f := range b.Features {
		for _, u := range f.Units {
			if !empty(u.Content) && include(u) {
				all = append(all, u.Content)
			}
		}
	}
	return all
}

// emptied returns the content of each source that now yields nothing, unless some of it has moved
// to another. A reference that was struck from the spec counts only if nothing at all is left.
func (s *Share) emptied(p Policy, part pair) []assignment.Content {
	wanted := units(part.wanted)
	if part.wanted.Tombstone != nil {
		clear(wanted)
	}
	if len(contents(part.stored, func(u assignment.Unit) bool { return empty(wanted[u.ID].Content) })) == 0 {
		return nil
	}

	var left []assignment.Content
	for _, other := range s.pairs {
		if other.wanted.Key == part.wanted.Key && other.wanted.Tombstone == nil {
			left = append(left, contents(other.wanted, func(assignment.Unit) bool { return true })...)
		}
	}
	gone := contents(part.stored, func(u assignment.Unit) bool {
		now, named := wanted[u.ID]
		return empty(now.Content) && (named || len(left) == 0 || part.stored.Stamp.Spec == p.Spec)
	})
	if len(gone) == 0 || len(left) == 0 {
		return gone
	}
	staying := map[string]bool{}
	for _, name := range Describe(s.fleet.Items, left) {
		staying[name] = true
	}
	return slices.DeleteFunc(gone, func(content assignment.Content) bool {
		return slices.ContainsFunc(Describe(s.fleet.Items, []assignment.Content{content}), func(name string) bool { return staying[name] })
	})
}

// Describe names the objects and releases in the contents. It passes over what cannot be read.
func Describe(read func(assignment.Content) ([]assignment.Item, error), all []assignment.Content) (names []string) {
	for _, content := range all {
		items, _ := read(content)
		for _, item := range items {
			ref := assignment.Ref{Kind: item.Kind, Namespace: item.Namespace, Name: item.Name}
			if item.Release != nil {
				ref = assignment.Ref{Kind: "Helm release", Namespace: item.Release.Spec.StorageNamespace, Name: item.Release.Spec.ReleaseName}
			}
			names = append(names, ref.String())
		}
	}
	return names
}
