package source

import (
	"context"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"strings"
	"time"
)

func (c *Cache) artifactJob(r ArtifactRequest) job {
	return job{fetch: func(ctx context.Context, _ time.Time) (any, error) {
		files, err := fetchArtifact(ctx, r)
		if err != nil {
			return nil, fmt.Errorf("artifact: %w", err)
		}
		return c.files.intern(files.digest, files), nil
	}}
}

func fetchArtifact(ctx context.Context, r ArtifactRequest) (*Files, error) {
	address, err := parseURL(r.URL, "http", "https")
	if err != nil {
		return nil, err
	}
	digester, want, err := parseDigest(r.Digest)
	if err != nil {
		return nil, err
	}
	web, err := newWebClient(ctx, address, Access{Guard: r.Guard})
	if err != nil {
		return nil, err
	}
	defer web.close()
	packed, _, err := web.get(ctx, address, maxDownloadBytes, nil)
	if err != nil {
		return nil, err
	}
	digester.Write(packed)
	if !strings.EqualFold(hex.EncodeToString(digester.Sum(nil)), want) {
		return nil, fmt.Errorf("%s does not have the digest %s", display(address), r.Digest)
	}
	files, err := Unpack(packed)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", display(address), err)
	}
	return files, nil
}

func parseDigest(digest string) (hash.Hash, string, error) {
	algorithm, sum, found := strings.Cut(digest, ":")
	switch {
	case !found:
		return nil, "", errors.New("the source gives no digest of the form algorithm:hex")
	case algorithm == "sha256":
		return sha256.New(), sum, nil
	case algorithm == "sha384":
		return sha512.New384(), sum, nil
	case algorithm == "sha512":
		return sha512.New(), sum, nil
	}
	return nil, "", fmt.Errorf("digest algorithm %q is not supported; use sha256, sha384 or sha512", algorithm)
}
