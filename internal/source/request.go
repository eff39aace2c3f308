// Package source fetches what lives outside the management cluster: charts from
// HTTP repositories and OCI registries, Flux artifacts and remote URLs.
//
// A [Cache] fetches in the background, once for the whole fleet, and never
// blocks its caller. Requests are plain values whose credentials are already
// resolved; no Docker or Helm configuration of the process is read. Results are
// shared and must not be modified.
package source

import (
	"fmt"
	"time"

	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/netguard"
)

// Access is how to reach and sign in to a server.
type Access struct {
	// Token, a bearer token, wins over Username and Password, which win over
	// DockerConfig.
	Username, Password, Token string
	// DockerConfig is the content of a .dockerconfigjson.
	DockerConfig []byte
	// CA holds PEM certificates to trust besides the system's.
	CA []byte
	// ClientCert and ClientKey are a PEM key pair for mutual TLS.
	ClientCert, ClientKey []byte

	InsecureSkipTLSVerify bool
	// PlainHTTP reaches an OCI registry without TLS. It is implied for a
	// loopback registry that has no TLS settings.
	PlainHTTP bool
	// PassCredentialsAll also sends the credentials to another host that a
	// repository's index names for the chart.
	PassCredentialsAll bool

	// Guard, if set, limits every connection that the request leads to.
	Guard *netguard.Guard
}

// ChartRequest names a chart in a repository or registry.
type ChartRequest struct {
	// RepositoryURL is the http(s) URL under which index.yaml lies, or
	// oci://host/path without the chart's name.
	RepositoryURL string
	Name          string
	// Version is an exact version, a range, or empty for the latest release.
	Version string
	// Tag and Digest select an OCI manifest instead of Version. Digest wins.
	Tag, Digest string

	Access Access

	// Keyring, unless nil, holds the OpenPGP keys of which one must have signed
	// the chart's provenance file.
	Keyring []byte
	// CosignKeys, unless nil, holds the PEM public keys of which one must have
	// signed the OCI manifest.
	CosignKeys [][]byte

	// Interval is how often a range or Tag is resolved again. Zero means five
	// minutes.
	Interval time.Duration
}

// ArtifactRequest repeats the status.artifact of a Flux source.
type ArtifactRequest struct {
	URL string
	// Digest is algorithm:hex.
	Digest string
	// Guard is as in Access.
	Guard *netguard.Guard
}

// RemoteRequest names a file or archive at an http, https or oci URL.
type RemoteRequest struct {
	URL    string
	Access Access
	// Interval is how often the URL is read again. Zero means five minutes.
	Interval time.Duration
}

// Key identifies the request within a Cache. It is derived from the
// credentials too, so it belongs in no status or log.
func (r ChartRequest) Key() string {
	return keyOf("chart", r.RepositoryURL, r.Name, r.Version, r.Tag, r.Digest, r.Access.key(),
		r.Keyring, r.CosignKeys, fmt.Sprint(r.Keyring != nil, r.CosignKeys != nil), r.Interval.String())
}

// Key identifies the request within a Cache.
func (r ArtifactRequest) Key() string { return keyOf("artifact", r.URL, r.Digest, r.Guard.Key()) }

// Key identifies the request within a Cache. It is derived from the
// credentials too, so it belongs in no status or log.
func (r RemoteRequest) Key() string {
	return keyOf("remote", r.URL, r.Access.key(), r.Interval.String())
}

func (a Access) key() string {
	return keyOf("access", a.Username, a.Password, a.Token, a.DockerConfig, a.CA, a.ClientCert, a.ClientKey,
		fmt.Sprint(a.InsecureSkipTLSVerify, a.PlainHTTP, a.PassCredentialsAll), a.Guard.Key())
}

// keyOf hashes strings and byte slices. Quoting keeps their boundaries apart.
func keyOf(kind string, parts ...any) string {
	return kind + "/" + digest.Bytes(fmt.Appendf(nil, "%q", parts))
}
