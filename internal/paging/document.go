package paging

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"sync"
)

// formatKey holds the format version in clear, so that any release can read it.
const formatKey = "format"

// roots holds buffers for roots that are about to be compressed.
var roots = sync.Pool{New: func() any { return new([]byte) }}

// Format describes one kind of document whose root is a Secret.
type Format[H, T any] struct {
	// Name is what messages call the document.
	Name string
	// Version is the newest version that this release reads, and the one that it writes.
	Version int
}

// Document is one immutable version of a document. The nil Document is empty.
type Document[H, T any] struct {
	header  H
	entries *Entries[T]
	// top is the first line of its root.
	top []byte
}

// Header returns the part of the document that is always in the root.
func (d *Document[H, T]) Header() (header H) {
	if d != nil {
		header = d.header
	}
	return header
}

// Entries returns the keyed part of the document.
func (d *Document[H, T]) Entries() *Entries[T] {
	if d == nil {
		return nil
	}
	return d.entries
}

// same compares the roots before compression, which differs between library versions.
func (d *Document[H, T]) same(other *Document[H, T]) bool {
	return other != nil && bytes.Equal(d.top, other.top) && (d.entries.Paged() || d.entries.buckets[0].equal(other.entries.buckets[0]))
}

// root is the first line of a root. Inline entries follow it.
type root[H any] struct {
	Header H      `json:"header"`
	Pages  []Page `json:"pages,omitempty"`
}

// NewerFormatError means that a later release wrote the document.
type NewerFormatError struct {
	Document     string
	Found, Known int
}

func (e *NewerFormatError) Error() string {
	return fmt.Sprintf("the %s has format version %d, and this release reads up to %d: upgrade it", e.Document, e.Found, e.Known)
}

// Prepare writes the pages of a new version and returns it with the Secret
// data of its root, which the caller writes. The data is nil if nothing
// differs from previous.
func (f Format[H, T]) Prepare(ctx context.Context, header H, values map[string]*T, previous *Document[H, T], put Put) (*Document[H, T], map[string][]byte, error) {
	entries, err := Store(ctx, values, previous.Entries(), put)
	if err != nil {
		return nil, nil, fmt.Errorf("storing the %s: %w", f.Name, err)
	}
	top, err := json.Marshal(root[H]{Header: header, Pages: entries.Pages()})
	if err != nil {
		return nil, nil, fmt.Errorf("encoding the %s: %w", f.Name, err)
	}
	next := &Document[H, T]{header: header, entries: entries, top: top}
	if next.same(previous) {
		return next, nil, nil
	}

	scratch, _ := roots.Get().(*[]byte)
	defer roots.Put(scratch)
	plain := append(append((*scratch)[:0], top...), '\n')
	if !entries.Paged() {
		plain = entries.buckets[0].appendLines(plain)
	}
	*scratch = plain
	return next, map[string][]byte{formatKey: []byte(strconv.Itoa(f.Version)), DataKey: Compress(plain)}, nil
}

// Open reads a document from its root's Secret data. It returns nil for a
// Secret that was never written.
func (f Format[H, T]) Open(ctx context.Context, data map[string][]byte, previous *Document[H, T], get Get) (*Document[H, T], error) {
	if len(data) == 0 {
		return nil, nil
	}
	plain, err := f.plainRoot(data)
	if err != nil {
		return nil, err
	}
	first, inline, _ := bytes.Cut(plain, []byte{'\n'})
	if previous.Entries().Paged() && bytes.Equal(previous.top, first) {
		return previous, nil
	}
	top, err := f.decodeTop(first)
	if err != nil {
		return nil, err
	}
	opened := &Document[H, T]{header: top.Header, top: first}

	if len(top.Pages) > 0 {
		opened.entries, err = Load(ctx, top.Pages, previous.Entries(), get)
	} else {
		var only *bucket[T]
		only, err = parseBucket(inline, previous.Entries())
		opened.entries = &Entries[T]{buckets: []*bucket[T]{only}}
	}
	if err != nil {
		return nil, fmt.Errorf("reading the %s: %w", f.Name, err)
	}
	if opened.same(previous) {
		return previous, nil
	}
	return opened, nil
}

// Peek reads only the header.
func (f Format[H, T]) Peek(data map[string][]byte) (header H, err error) {
	plain, err := f.plainRoot(data)
	if err != nil {
		return header, err
	}
	first, _, _ := bytes.Cut(plain, []byte{'\n'})
	top, err := f.decodeTop(first)
	return top.Header, err
}

func (f Format[H, T]) plainRoot(data map[string][]byte) ([]byte, error) {
	version, err := strconv.Atoi(string(data[formatKey]))
	if err != nil || version < 1 {
		return nil, fmt.Errorf("the %s has no format version", f.Name)
	}
	if version > f.Version {
		return nil, &NewerFormatError{Document: f.Name, Found: version, Known: f.Version}
	}
	plain, err := Decompress(data[DataKey])
	if err != nil {
		return nil, fmt.Errorf("reading the %s: %w", f.Name, err)
	}
	return plain, nil
}

func (f Format[H, T]) decodeTop(line []byte) (top root[H], err error) {
	if err := json.Unmarshal(line, &top); err != nil {
		return top, fmt.Errorf("reading the %s: %w", f.Name, err)
	}
	return top, nil
}
