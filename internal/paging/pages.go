// Package paging stores documents that may outgrow one Kubernetes object.
//
// A document is a header and a set of keyed entries. While it is small, all of
// it lives in its root. Beyond that the entries are hashed into buckets, each
// stored as one or more pages, and the root lists the pages' digests. Changing
// one entry rewrites one bucket and the root, which is always written last.
package paging

import (
	"context"
	"errors"
	"fmt"
	"slices"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/digest"
)

// MaxPageSize is the most bytes that one page holds.
const MaxPageSize = 512 << 10

// DataKey is the Secret key under which roots and pages are stored.
const DataKey = "data"

// ErrIncomplete means that a page is missing or belongs to another version of its document.
var ErrIncomplete = errors.New("incomplete")

// Page points at stored bytes.
type Page = pennantv1.Page

// Put stores one page and returns its name. It must not overwrite a page that
// the stored root still lists.
type Put func(ctx context.Context, data []byte, digest string) (name string, err error)

// Get reads one page, and returns nil if there is none of that name.
type Get func(ctx context.Context, name string) ([]byte, error)

// Write compresses data and stores it in as many pages as it takes.
func Write(ctx context.Context, data []byte, put Put) ([]Page, error) {
	var pages []Page
	for part := range slices.Chunk(Compress(data), MaxPageSize) {
		sum := digest.Bytes(part)
		name, err := put(ctx, part, sum)
		if err != nil {
			return nil, err
		}
		pages = append(pages, Page{Name: name, Digest: sum, Continued: true})
	}
	pages[len(pages)-1].Continued = false
	return pages, nil
}

// Read returns what Write stored.
func Read(ctx context.Context, pages []Page, get Get) ([]byte, error) {
	var stored []byte
	for _, page := range pages {
		part, err := get(ctx, page.Name)
		switch {
		case err != nil:
			return nil, err
		case part == nil:
			return nil, fmt.Errorf("%w: a page is missing", ErrIncomplete)
		case digest.Bytes(part) != page.Digest:
			return nil, fmt.Errorf("%w: a page does not match its digest", ErrIncomplete)
		}
		stored = append(stored, part...)
	}
	return Decompress(stored)
}
