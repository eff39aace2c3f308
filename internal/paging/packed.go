package paging

import (
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// maxUnpacked leaves a margin. Entries beyond inlineLimit go into pages, and their JSON may decode to fifty times its size.
const maxUnpacked = inlineLimit + inlineLimit/4

var unpacker = sync.OnceValue(func() *zstd.Decoder {
	return must(zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxUnpacked), zstd.WithDecoderConcurrency(2)))
})

// Pack returns values in one piece, in the form of a page. Like Store, it does not encode again what previous holds.
func Pack[T any](values map[string]*T, previous *Entries[T]) ([]byte, error) {
	encoded, _, err := encode(values, previous)
	if err != nil {
		return nil, err
	}
	all := bucket[T]{entries: make(map[string]entry[T], len(encoded))}
	for _, k := range encoded {
		all.entries[k.key] = k.entry
	}
	return Compress(all.appendLines(nil)), nil
}

// Unpack undoes Pack. What previous already holds is not decoded again, and keeps its pointer.
func Unpack[T any](packed []byte, previous *Entries[T]) (*Entries[T], error) {
	lines, err := unpacker().DecodeAll(packed, nil)
	if err != nil {
		return nil, fmt.Errorf("decompressing: %w", err)
	}
	only, err := parseBucket(lines, previous)
	if err != nil {
		return nil, err
	}
	return &Entries[T]{buckets: []*bucket[T]{only}}, nil
}
