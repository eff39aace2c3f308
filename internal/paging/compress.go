package paging

import (
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// maxDecompressed bounds what a few stored bytes can make their reader allocate.
const maxDecompressed = 256 << 20

// The coders hold only buffers, which are worth sharing between all users in a process.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		return must(zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(2),
			zstd.WithWindowSize(1<<19), zstd.WithLowerEncoderMem(true), zstd.WithZeroFrames(true)))
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		return must(zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxDecompressed), zstd.WithDecoderConcurrency(2)))
	})
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Sprintf("invalid zstd options: %v", err))
	}
	return value
}

// Compress returns data as pages and roots store it.
func Compress(data []byte) []byte { return encoder().EncodeAll(data, nil) }

// Decompress undoes Compress.
func Decompress(data []byte) ([]byte, error) {
	plain, err := decoder().DecodeAll(data, nil)
	if err != nil {
		return nil, fmt.Errorf("decompressing: %w", err)
	}
	return plain, nil
}
