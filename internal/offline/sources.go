package offline

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/source"
)

// ReadSource returns what Flux would put into the artifact of a repository with that content.
func ReadSource(folder fs.FS) (*source.Files, error) {
	patterns := slices.Concat(sourceignore.VCSPatterns(nil), sourceignore.DefaultPatterns(nil))
	// An ignore file speaks for its folder, so those on the way to a file are read first.
	matchers := map[string][]gitignore.Pattern{}
	var patternsIn func(dir string) []gitignore.Pattern
	patternsIn = func(dir string) []gitignore.Pattern {
		if matchers[dir] == nil {
			inherited, domain := patterns, []string(nil)
			if dir != "." {
				inherited, domain = patternsIn(path.Dir(dir)), strings.Split(dir, "/")
			}
			text, _ := fs.ReadFile(folder, path.Join(dir, sourceignore.IgnoreFile))
			matchers[dir] = slices.Concat(inherited, sourceignore.ReadPatterns(bytes.NewReader(text), domain))
		}
		return matchers[dir]
	}
	return source.ReadFolder(folder, func(name string) bool {
		return sourceignore.NewMatcher(patternsIn(path.Dir(name))).Match(strings.Split(name, "/"), false)
	})
}

// ReadCharts returns the chart folders and archives in a folder.
func ReadCharts(folder fs.FS) ([]*source.Chart, error) {
	files, err := source.ReadFolder(folder, func(string) bool { return false })
	if err != nil {
		return nil, err
	}
	return files.Charts()
}

func fluxKind(kind string) schema.GroupKind { return sourcev1.GroupVersion.WithKind(kind).GroupKind() }

func hasArtifact(id ID) bool {
	return id.Group == sourcev1.GroupVersion.Group && id.Kind != sourcev1.HelmRepositoryKind
}

// folderOf returns the content that stands for a Flux source, or nil.
func (f *Fleet) folderOf(ref assignment.Ref) *source.Files {
	return cmp.Or(f.Sources[ref], f.Sources[assignment.Ref{Namespace: ref.Namespace, Name: ref.Name}])
}

// fluxSource returns a source as it is once Flux has fetched it. One that has a folder needs no manifest.
func (e *Evaluation) fluxSource(kind schema.GroupVersionKind, id ID, found *entry) compile.Object {
	files := e.fleet.folderOf(id.Ref())
	if files == nil && found == nil {
		return nil
	}
	object := compile.Object{
		"apiVersion": kind.GroupVersion().String(), "kind": kind.Kind,
		"metadata": compile.Object{"namespace": id.Namespace, "name": id.Name},
	}
	if found != nil {
		object = maps.Clone(found.visible().Object)
	}
	artifact := compile.Object{"url": path.Join(id.Kind, id.Namespace, id.Name), "digest": ""}
	if files != nil {
		artifact["digest"] = "sha256:" + files.Digest()
	}
	return merged(object, compile.Object{"status": compile.Object{"artifact": artifact}})
}

func (v *view) Artifact(request source.ArtifactRequest) (*source.Files, error) {
	kind, key, _ := strings.Cut(request.URL, "/")
	namespace, name, _ := strings.Cut(key, "/")
	if files := v.e.fleet.folderOf(assignment.Ref{Kind: kind, Namespace: namespace, Name: name}); files != nil {
		return files, nil
	}
	return nil, fmt.Errorf("its content is %s; give it with --source %s=FOLDER", notKnown, key)
}

var errNoNetwork = errors.New("its content is " + notKnown + "; allow the download with --network")

func (v *view) Remote(request source.RemoteRequest) (*source.Files, error) {
	n := v.e.engine.network
	if n == nil {
		return nil, errNoNetwork
	}
	return download(v, "remote "+request.URL, func() (*source.Files, error) { return n.cache.Remote(request) })
}

// Chart is where a release's chart came from.
type Chart struct {
	// Repository is empty for a chart in a Flux source.
	Repository string
	// Digest and Archive are empty for a chart that was not fetched.
	Digest  string
	Archive []byte
}

func (v *view) Chart(request source.ChartRequest) (*source.Chart, error) {
	version := cmp.Or(request.Digest, request.Tag, request.Version)
	chart, err := v.fetchChart(request, version)
	if err != nil {
		return nil, err
	}
	found := cmp.Or(chart, &source.Chart{Name: request.Name, Version: version})
	// The repository is part of the identity, so that a move to another one shows as a change.
	named := *found
	named.Digest = digest.Of(request.RepositoryURL, found.Name, found.Version, found.Digest)
	v.e.engine.charts.Store(named.Digest, Chart{Repository: withoutUser(request.RepositoryURL), Digest: found.Digest, Archive: found.Archive})
	return &named, nil
}

// fetchChart returns nil for a chart that is neither among the fleet's nor allowed to be fetched.
func (v *view) fetchChart(request source.ChartRequest, version string) (*source.Chart, error) {
	local, err := source.PickChart(v.e.fleet.Charts, request.Name, cmp.Or(request.Tag, request.Version))
	n := v.e.engine.network
	switch {
	case local != nil:
		return local, nil
	case n == nil && err != nil:
		return nil, fmt.Errorf("among the local charts, %w", err)
	case n == nil:
		return nil, nil
	}
	return download(v, digest.Of(request.RepositoryURL, request.Name, version), func() (*source.Chart, error) { return n.cache.Chart(request) })
}

func withoutUser(url string) string {
	scheme, rest, _ := strings.Cut(url, "://")
	host, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndexByte(host, '@'); at >= 0 {
		return scheme + "://" + rest[at+1:]
	}
	return url
}

func (*view) RefreshError(string) error { return nil }

// network waits for the answers of a source.Cache, which never does.
type network struct {
	cache *source.Cache
	// answered holds the first good answer for each thing, whatever the credentials.
	answered sync.Map

	mu   sync.Mutex
	news chan struct{}
}

func newNetwork(ctx context.Context) *network {
	n := &network{news: make(chan struct{})}
	n.cache = source.NewCache(ctx, func(string) {
		n.mu.Lock()
		defer n.mu.Unlock()
		close(n.news)
		n.news = make(chan struct{})
	})
	return n
}

// download returns what ask gives once it is no longer pending. A shadow's
// credentials are false, so it gets what was fetched before, and sends nothing.
func download[T any](v *view, what string, ask func() (*T, error)) (*T, error) {
	n := v.e.engine.network
	if v.e.variation != unvaried {
		if known, ok := n.answered.Load(what); ok {
			return known.(*T), nil
		}
		return nil, errNoNetwork
	}
	for {
		n.mu.Lock()
		news := n.news
		n.mu.Unlock()
		switch value, err := ask(); {
		case err == nil:
			n.answered.LoadOrStore(what, value)
			return value, nil
		case !errors.Is(err, source.ErrPending):
			return nil, err
		}
		select {
		case <-news:
		case <-v.ctx.Done():
			return nil, v.ctx.Err()
		}
	}
}
