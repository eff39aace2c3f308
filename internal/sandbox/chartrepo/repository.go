// Package chartrepo serves Helm charts on loopback, as an HTTP repository and
// as an OCI registry, both without TLS or authentication.
package chartrepo

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/registry"
	"sigs.k8s.io/yaml"

	"github.com/pennant-fleet/pennant/internal/digest"
)

const ociPath = "charts"

// Repository is a running chart server. It is safe for concurrent use.
type Repository struct {
	host     string
	server   *http.Server
	registry http.Handler

	mu       sync.Mutex
	files    map[string][]byte
	requests map[string]int
	entries  map[string]map[string]map[string]any // index entries by chart name and version
}

// Start serves an empty repository until Close.
func Start() (*Repository, error) {
	var config net.ListenConfig
	listener, err := config.Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("starting the chart repository: %w", err)
	}
	r := &Repository{
		host:     listener.Addr().String(),
		registry: registry.New(registry.Logger(log.New(io.Discard, "", 0))),
		files:    map[string][]byte{"/index.yaml": []byte("apiVersion: v1\nentries: {}\n")},
		requests: map[string]int{},
		entries:  map[string]map[string]map[string]any{},
	}
	r.server = &http.Server{Handler: http.HandlerFunc(r.handle), ReadHeaderTimeout: time.Minute}
	go func() { _ = r.server.Serve(listener) }()
	return r, nil
}

// URL is the address of the HTTP repository, under which index.yaml lies.
func (r *Repository) URL() string { return "http://" + r.host }

// OCIURL is the address of the registry, without a chart's name. Clients must use plain HTTP.
func (r *Repository) OCIURL() string { return "oci://" + r.host + "/" + ociPath }

// Close stops the server and breaks its connections.
func (r *Repository) Close() { _ = r.server.Close() }

// Serve makes data available at path, replacing what was there, and returns its URL.
func (r *Repository) Serve(path string, data []byte) (url string) {
	path = rooted(path)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.files[path] = bytes.Clone(data)
	return r.URL() + path
}

// Requests counts the requests for path so far. A chart's archive is at NAME-VERSION.tgz.
func (r *Repository) Requests(path string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.requests[rooted(path)]
}

// Publish adds the chart to the repository and the registry, or replaces that version of it.
func (r *Repository) Publish(chart Chart) error {
	archive, err := chart.Archive()
	if err != nil {
		return err
	}
	entry, err := chart.metadata()
	if err != nil {
		return err
	}
	if err := r.push(chart, entry, archive); err != nil {
		return fmt.Errorf("pushing chart %s: %w", chart.Name, err)
	}
	entry["digest"] = digest.Bytes(archive)
	entry["urls"] = []string{r.Serve(chart.Name+"-"+chart.Version+".tgz", archive)}

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.entries[chart.Name] == nil {
		r.entries[chart.Name] = map[string]map[string]any{}
	}
	r.entries[chart.Name][chart.Version] = entry
	return r.writeIndex()
}

func (r *Repository) writeIndex() (err error) {
	entries := map[string][]map[string]any{}
	for name, versions := range r.entries {
		for _, version := range slices.Sorted(maps.Keys(versions)) {
			entries[name] = append(entries[name], versions[version])
		}
	}
	r.files["/index.yaml"], err = yaml.Marshal(map[string]any{"apiVersion": "v1", "entries": entries})
	return err
}

func (r *Repository) handle(w http.ResponseWriter, request *http.Request) {
	path := request.URL.Path
	r.mu.Lock()
	r.requests[path]++
	data, found := r.files[path]
	r.mu.Unlock()
	switch {
	case found:
		w.Header().Set("ETag", `"`+digest.Bytes(data)+`"`)
		http.ServeContent(w, request, path, time.Time{}, bytes.NewReader(data))
	case strings.HasPrefix(path+"/", "/v2/"):
		r.registry.ServeHTTP(w, request)
	default:
		http.NotFound(w, request)
	}
}

func rooted(path string) string { return "/" + strings.TrimPrefix(path, "/") }
