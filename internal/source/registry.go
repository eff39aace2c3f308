package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/pennant-fleet/pennant/internal/netguard"
)

const (
	chartLayer       = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	legacyChartLayer = "application/tar+gzip"
	provenanceLayer  = "application/vnd.cncf.helm.chart.provenance.v1.prov"

	maxManifestBytes = 4 << 20
	maxTags          = 200_000
)

// registry reads one repository of an OCI registry.
type registry struct {
	repository *remote.Repository
	transport  *netguard.Transport
	// key identifies the repository together with the credentials.
	key string
}

type ociManifest struct {
	descriptor ocispec.Descriptor
	layers     []ocispec.Descriptor
}

// newRegistry opens oci://host/path, which may end in :tag or @digest.
func newRegistry(ctx context.Context, address *url.URL, access Access) (*registry, error) {
	if address.User != nil {
		return nil, errors.New("an oci:// URL cannot hold credentials; put them in a Secret")
	}
	// A tag cannot hold a +, so Helm stores it as _.
	name := strings.ReplaceAll(strings.Trim(address.Path, "/"), "+", "_")
	repository, err := remote.NewRepository(address.Host + "/" + name)
	if err != nil {
		return nil, err
	}
	credential, err := access.credential(ctx, address.Host)
	if err != nil {
		return nil, err
	}
	credential.AccessToken = strings.TrimSpace(credential.AccessToken)
	transport, err := access.transport()
	if err != nil {
		return nil, err
	}
	hasTLSSettings := access.InsecureSkipTLSVerify || len(access.CA) > 0 || len(access.ClientCert) > 0
	repository.PlainHTTP = access.PlainHTTP || isLoopback(address.Hostname()) && !hasTLSSettings
	repository.Client = &auth.Client{
		Client:     &http.Client{Transport: transport, CheckRedirect: checkRedirect},
		Header:     http.Header{"User-Agent": {userAgent}},
		Cache:      auth.NewCache(),
		Credential: auth.StaticCredential(address.Host, credential),
	}
	key := keyOf("registry", address.Host, repository.Reference.Repository, access.key())
	return &registry{repository: repository, transport: transport, key: key}, nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

func (r *registry) close() { r.transport.CloseIdleConnections() }

// reference returns the tag or digest of the URL, if it had one.
func (r *registry) reference() string { return r.repository.Reference.Reference }

func (r *registry) manifest(ctx context.Context, reference string) (ociManifest, error) {
	descriptor, body, err := r.repository.FetchReference(ctx, strings.ReplaceAll(reference, "+", "_"))
	if err != nil {
		return ociManifest{}, err
	}
	defer func() { _ = body.Close() }()
	if descriptor.Size > maxManifestBytes {
		return ociManifest{}, tooLarge(maxManifestBytes)
	}
	text, err := content.ReadAll(body, descriptor)
	if err != nil {
		return ociManifest{}, fmt.Errorf("reading the manifest of %s: %w", reference, err)
	}
	var parsed ocispec.Manifest
	if json.Unmarshal(text, &parsed) != nil {
		return ociManifest{}, fmt.Errorf("%s is not an OCI manifest", reference)
	}
	return ociManifest{descriptor: descriptor, layers: parsed.Layers}, nil
}

func (m ociManifest) layer(mediaTypes ...string) (ocispec.Descriptor, bool) {
	for _, layer := range m.layers {
		if slices.Contains(mediaTypes, layer.MediaType) {
			return layer, true
		}
	}
	return ocispec.Descriptor{}, false
}

// blob returns a layer, checked against its digest.
func (r *registry) blob(ctx context.Context, layer ocispec.Descriptor, limit int64) ([]byte, error) {
	if err := layer.Digest.Validate(); err != nil {
		return nil, fmt.Errorf("a layer of the manifest: %w", err)
	}
	if layer.Size > limit {
		return nil, tooLarge(limit)
	}
	data, err := content.FetchAll(ctx, r.repository.Blobs(), layer)
	if err != nil {
		return nil, fmt.Errorf("fetching layer %s: %w", layer.Digest, err)
	}
	return data, nil
}

// chartManifest returns the manifest at reference or, if that is empty, the one
// for the wanted version or range together with the version chosen.
func (r *registry) chartManifest(ctx context.Context, reference, wanted string) (ociManifest, string, error) {
	if reference != "" {
		manifest, err := r.manifest(ctx, reference)
		return manifest, "", err
	}
	if exactVersion(wanted) != nil {
		// Asking directly also works where listing tags is forbidden.
		if manifest, err := r.manifest(ctx, wanted); !errors.Is(err, errdef.ErrNotFound) {
			return manifest, wanted, err
		}
	}
	versions, err := r.versions(ctx)
	if err != nil {
		return ociManifest{}, "", fmt.Errorf("looking for version %q among the tags: %w", wanted, err)
	}
	i, err := pickVersion(wanted, versions)
	if err != nil {
		return ociManifest{}, "", err
	}
	manifest, err := r.manifest(ctx, versions[i])
	return manifest, versions[i], err
}

// versions lists the tags that are full versions, unlike "latest" or a date.
func (r *registry) versions(ctx context.Context) ([]string, error) {
	var versions []string
	seen := 0
	err := r.repository.Tags(ctx, "", func(tags []string) error {
		if seen += len(tags); seen > maxTags {
			return fmt.Errorf("the repository exceeds the limit of %d tags", maxTags)
		}
		for _, tag := range tags {
			if version := strings.ReplaceAll(tag, "_", "+"); exactVersion(version) != nil {
				versions = append(versions, version)
			}
		}
		return nil
	})
	return versions, err
}
