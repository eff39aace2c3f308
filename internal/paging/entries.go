package paging

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"iter"
	"maps"
	"slices"
	"strconv"
)

const (
	// inlineLimit is the size up to which entries stay in the root.
	inlineLimit = 256 << 10
	// The number of buckets is kept while their mean size is within these
	// bounds, because changing it rewrites every page.
	minMeanBucket = 24 << 10
	maxMeanBucket = 256 << 10
	// expectedEntries is the most of a bucket's that room is made for before they have been read.
	expectedEntries = 1024
)

// Entries is an immutable set of keyed values with their stored form. The nil
// Entries is empty. Values are shared between versions and must not be changed.
type Entries[T any] struct {
	buckets []*bucket[T] // one means inline
}

type bucket[T any] struct {
	entries map[string]entry[T]
	pages   []Page // nil until stored
}

// entry is stored as one line: the quoted key, a tab and the value's JSON.
type entry[T any] struct {
	value *T
	line  []byte
}

// Get returns the value under key, or nil.
func (e *Entries[T]) Get(key string) *T { return e.find(key).value }

func (e *Entries[T]) find(key string) entry[T] {
	if e == nil {
		return entry[T]{}
	}
	return e.buckets[bucketOf(key, len(e.buckets))].entries[key]
}

// All yields every entry, in no particular order.
func (e *Entries[T]) All() iter.Seq2[string, *T] {
	return func(yield func(string, *T) bool) {
		if e == nil {
			return
		}
		for _, b := range e.buckets {
			for key, stored := range b.entries {
				if !yield(key, stored.value) {
					return
				}
			}
		}
	}
}

// Len counts the entries.
func (e *Entries[T]) Len() (count int) {
	if e != nil {
		for _, b := range e.buckets {
			count += len(b.entries)
		}
	}
	return count
}

// Paged reports whether the entries live outside the root.
func (e *Entries[T]) Paged() bool { return e != nil && len(e.buckets) > 1 }

// Pages lists the pages in the order in which the root must list them.
func (e *Entries[T]) Pages() []Page {
	if !e.Paged() {
		return nil
	}
	var pages []Page
	for _, b := range e.buckets {
		pages = append(pages, b.pages...)
	}
	return pages
}

// Store encodes values and writes the pages that differ from previous. A value
// that previous holds under the same pointer is not encoded again.
func Store[T any](ctx context.Context, values map[string]*T, previous *Entries[T], put Put) (*Entries[T], error) {
	encoded, size, err := encode(values, previous)
	if err != nil {
		return nil, err
	}
	count := previous.bucketsFor(size)
	groups := make([][]*keyed[T], count)
	for i := range encoded {
		at := bucketOf(encoded[i].key, count)
		groups[at] = append(groups[at], &encoded[i])
	}

	next := &Entries[T]{buckets: make([]*bucket[T], count)}
	for i, group := range groups {
		var before *bucket[T]
		if previous != nil && len(previous.buckets) == count {
			before = previous.buckets[i]
		}
		if before != nil && len(before.entries) == len(group) && !slices.ContainsFunc(group, func(k *keyed[T]) bool { return k.fresh }) {
			next.buckets[i] = before
			continue
		}
		b := &bucket[T]{entries: make(map[string]entry[T], len(group))}
		for _, k := range group {
			b.entries[k.key] = k.entry
		}
		next.buckets[i] = b
		if before != nil && b.equal(before) {
			b.pages = before.pages
		} else if count > 1 {
			if b.pages, err = Write(ctx, b.appendLines(nil), put); err != nil {
				return nil, err
			}
		}
	}
	return next, nil
}

type keyed[T any] struct {
	entry[T]
	key string
	// fresh is true if the previous version lacks this very value.
	fresh bool
}

func encode[T any](values map[string]*T, previous *Entries[T]) (encoded []keyed[T], size int, err error) {
	encoded = make([]keyed[T], 0, len(values))
	for key, value := range values {
		k := keyed[T]{key: key, entry: previous.find(key)}
		if k.fresh = k.value != value; k.fresh {
			body, err := json.Marshal(value)
			if err != nil {
				return nil, 0, fmt.Errorf("encoding %s: %w", key, err)
			}
			k.entry = entry[T]{value, slices.Concat(strconv.AppendQuote(nil, key), []byte{'\t'}, body, []byte{'\n'})}
		}
		encoded = append(encoded, k)
		size += len(k.line)
	}
	return encoded, size, nil
}

// Load reads paged entries. What previous already holds is neither read nor
// decoded again, and keeps its pointer.
func Load[T any](ctx context.Context, pages []Page, previous *Entries[T], get Get) (*Entries[T], error) {
	loaded := &Entries[T]{}
	for len(pages) > 0 {
		last := slices.IndexFunc(pages, func(p Page) bool { return !p.Continued })
		if last < 0 {
			return nil, fmt.Errorf("%w: the last page has no continuation", ErrIncomplete)
		}
		own, i := pages[:last+1], len(loaded.buckets)
		pages = pages[last+1:]

		if previous != nil && i < len(previous.buckets) && slices.Equal(previous.buckets[i].pages, own) {
			loaded.buckets = append(loaded.buckets, previous.buckets[i])
			continue
		}
		lines, err := Read(ctx, own, get)
		if err != nil {
			return nil, err
		}
		b, err := parseBucket(lines, previous)
		if err != nil {
			return nil, err
		}
		b.pages = own
		loaded.buckets = append(loaded.buckets, b)
	}
	if !loaded.Paged() {
		return nil, errors.New("a paged document has at least two buckets")
	}
	return loaded, nil
}

func parseBucket[T any](lines []byte, previous *Entries[T]) (*bucket[T], error) {
	b := &bucket[T]{entries: make(map[string]entry[T], min(bytes.Count(lines, []byte{'\n'}), expectedEntries))}
	for line := range bytes.Lines(lines) {
		quoted, body, _ := bytes.Cut(line, []byte{'\t'})
		key, err := strconv.Unquote(string(quoted))
		if err != nil {
			return nil, fmt.Errorf("decoding the key of entry %d: %w", len(b.entries)+1, err)
		}
		known := previous.find(key)
		if !bytes.Equal(known.line, line) {
			if known.value, err = Decode[T](body); err != nil {
				return nil, fmt.Errorf("decoding %s: %w", key, err)
			}
		}
		b.entries[key] = entry[T]{known.value, line}
	}
	return b, nil
}

func (e *Entries[T]) bucketsFor(size int) int {
	if e.Paged() {
		if mean := size / len(e.buckets); mean >= minMeanBucket && mean <= maxMeanBucket {
			return len(e.buckets)
		}
	}
	if size <= inlineLimit {
		return 1
	}
	count := 2
	for size/count > maxMeanBucket/2 {
		count *= 2
	}
	return count
}

func bucketOf(key string, count int) int {
	if count == 1 {
		return 0
	}
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(key))
	// FNV mixes its low bits poorly.
	return int(hash.Sum32()>>8) % count
}

func (b *bucket[T]) appendLines(lines []byte) []byte {
	size := 0
	for _, stored := range b.entries {
		size += len(stored.line)
	}
	lines = slices.Grow(lines, size)
	for _, key := range slices.Sorted(maps.Keys(b.entries)) {
		lines = append(lines, b.entries[key].line...)
	}
	return lines
}

func (b *bucket[T]) equal(other *bucket[T]) bool {
	return maps.EqualFunc(b.entries, other.entries, func(x, y entry[T]) bool {
		return x.value == y.value || bytes.Equal(x.line, y.line)
	})
}
