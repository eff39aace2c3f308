package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/pennant-fleet/pennant/internal/digest"
)

// chartFetcher serves one ChartRequest, one attempt at a time.
type chartFetcher struct {
	ChartRequest
	cache *Cache
	asked time.Time
	// repository keeps the shared index alive for as long as the request.
	repository *repository
	// verified is the chart whose provenance needs no second check.
	verified *Chart
}

func (c *Cache) chartJob(r ChartRequest) job {
	r.Version = strings.TrimSpace(r.Version)
	fetcher := &chartFetcher{ChartRequest: r, cache: c, asked: time.Now()}
	j := job{fetch: fetcher.fetch}
	if r.Digest == "" && (r.Tag != "" || exactVersion(r.Version) == nil) {
		j.interval = intervalOrDefault(r.Interval)
	}
	return j
}

func (f *chartFetcher) fetch(ctx context.Context, since time.Time) (any, error) {
	address, err := parseURL(f.RepositoryURL, "https", "http", "oci")
	if err != nil {
		return nil, fmt.Errorf("repository: %w", err)
	}
	var chart *Chart
	if address.Scheme == "oci" {
		chart, err = f.fromRegistry(ctx, address.JoinPath(f.Name))
	} else {
		chart, err = f.fromRepository(ctx, address, since)
	}
	if err != nil {
		return nil, fmt.Errorf("repository %s: %w", display(address), err)
	}
	return chart, nil
}

func (f *chartFetcher) fromRepository(ctx context.Context, home *url.URL, since time.Time) (*Chart, error) {
	switch {
	case f.CosignKeys != nil:
		return nil, errors.New("cosign signatures can be verified only in an OCI registry")
	case f.Tag != "" || f.Digest != "":
		return nil, errors.New("a tag or digest can select a chart only in an OCI registry")
	}
	web, err := newWebClient(ctx, home, f.Access)
	if err != nil {
		return nil, err
	}
	defer web.close()
	key := keyOf("repository", home.JoinPath("index.yaml").String(), f.Access.key())
	f.repository = f.cache.repositories.intern(key, &repository{address: home})

	entry, err := f.lookUp(ctx, web, since)
	if err != nil {
		return nil, err
	}
	address, err := f.repository.resolve(entry.URLs[0])
	if err != nil {
		return nil, err
	}
	if address.Scheme == "oci" {
		return f.fromListedRegistry(ctx, home, address, entry)
	}
	if f.Access.PassCredentialsAll {
		web.trusted = append(web.trusted, address)
	}
	chart, err := f.cache.sharedChart(ctx, keyOf(key, address.String(), entry.Version, entry.Digest), func() ([]byte, error) {
		return downloadChart(ctx, web, address, entry.Digest)
	})
	if err != nil {
		return nil, err
	}
	return chart, f.checkProvenance(chart, entry.Version, path.Base(address.Path), func() ([]byte, error) {
		beside := *address
		beside.Path, beside.RawPath = address.Path+".prov", address.EscapedPath()+".prov"
		provenance, _, err := web.get(ctx, &beside, maxSignatureBytes, nil)
		return provenance, err
	})
}

// lookUp finds the chart in the shared index, and reads that again if it is
// older than the request and lacks the version.
func (f *chartFetcher) lookUp(ctx context.Context, web *webClient, since time.Time) (indexEntry, error) {
	for {
		current, err := f.repository.indexSince(ctx, web, since)
		if err != nil {
			return indexEntry{}, err
		}
		entry, err := current.find(f.Name, f.Version)
		if err == nil || !since.Before(f.asked) {
			return entry, err
		}
		since = f.asked
	}
}

func downloadChart(ctx context.Context, web *webClient, address *url.URL, indexed string) ([]byte, error) {
	packed, _, err := web.get(ctx, address, maxChartBytes, nil)
	if err != nil {
		return nil, err
	}
	if indexed != "" && !strings.EqualFold(strings.TrimPrefix(indexed, "sha256:"), digest.Bytes(packed)) {
		return nil, fmt.Errorf("%s does not have the digest that the repository's index gives", display(address))
	}
	return packed, nil
}

// fromListedRegistry follows an index that keeps its archives in a registry.
func (f *chartFetcher) fromListedRegistry(ctx context.Context, home, address *url.URL, entry indexEntry) (*Chart, error) {
	listed := *f
	listed.Version = entry.Version
	if !f.Access.PassCredentialsAll && !strings.EqualFold(home.Host, address.Host) {
		listed.Access.Username, listed.Access.Password, listed.Access.Token = "", "", ""
	}
	chart, err := listed.fromRegistry(ctx, address)
	if err == nil && f.Keyring != nil {
		err = f.checkIdentity(chart, entry.Version)
	}
	return chart, err
}

func (f *chartFetcher) fromRegistry(ctx context.Context, address *url.URL) (*Chart, error) {
	registry, err := newRegistry(ctx, address, f.Access)
	if err != nil {
		return nil, err
	}
	defer registry.close()
	manifest, version, err := registry.chartManifest(ctx, cmp.Or(f.Digest, f.Tag, registry.reference()), f.Version)
	if err != nil {
		return nil, err
	}
	if f.CosignKeys != nil {
		if err := verifyCosign(ctx, registry, manifest.descriptor, f.CosignKeys); err != nil {
			return nil, fmt.Errorf("verifying the cosign signature: %w", err)
		}
	}
	layer, found := manifest.layer(chartLayer, legacyChartLayer)
	if !found {
		return nil, errors.New("the OCI artifact is not a Helm chart")
	}
	chart, err := f.cache.sharedChart(ctx, keyOf(registry.key, layer.Digest.String()), func() ([]byte, error) {
		return registry.blob(ctx, layer, maxChartBytes)
	})
	if err != nil {
		return nil, err
	}
	return chart, f.checkProvenance(chart, version, chart.Name+"-"+chart.Version+".tgz", func() ([]byte, error) {
		layer, found := manifest.layer(provenanceLayer)
		if !found {
			return nil, errors.New("the chart was pushed without a provenance file")
		}
		return registry.blob(ctx, layer, maxSignatureBytes)
	})
}

// checkProvenance verifies the chart if the request has a keyring. version is
// the one under which the chart was found, if any.
func (f *chartFetcher) checkProvenance(chart *Chart, version, fileName string, read func() ([]byte, error)) error {
	if f.Keyring == nil || f.verified == chart {
		return nil
	}
	if err := f.checkIdentity(chart, version); err != nil {
		return err
	}
	provenance, err := read()
	if err == nil {
		err = verifyProvenance(chart.Archive, fileName, provenance, f.Keyring)
	}
	if err != nil {
		return fmt.Errorf("verifying provenance: %w", err)
	}
	f.verified = chart
	return nil
}

// checkIdentity stops a repository from passing off any chart that a trusted
// key ever signed as the one requested.
func (f *chartFetcher) checkIdentity(chart *Chart, version string) error {
	sameVersion := version == "" || strings.TrimPrefix(chart.Version, "v") == strings.TrimPrefix(version, "v")
	if chart.Name != path.Base(f.Name) || !sameVersion {
		return fmt.Errorf("verifying provenance: the archive holds %s %s instead", chart.Name, chart.Version)
	}
	return nil
}

// sharedChart downloads the archive that key names unless it is already held.
func (c *Cache) sharedChart(ctx context.Context, key string, download func() ([]byte, error)) (*Chart, error) {
	return c.charts.load(ctx, key, func() (*Chart, error) {
		packed, err := download()
		if err != nil {
			return nil, err
		}
		chart, err := newChart(packed)
		if err != nil {
			return nil, err
		}
		return c.charts.intern(chart.Digest, chart), nil
	})
}
