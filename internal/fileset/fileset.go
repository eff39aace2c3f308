// Package fileset reads the manifests in people's files and folders, as the
// objects that an API server would store.
//
// A manifest that is passed over looks like a removal. So a file is skipped only
// if it is plainly something else, and every doubt is a Problem.
package fileset

import (
	"cmp"
	"context"
	"io"
	"io/fs"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-fleet/pennant/internal/kustomize"
)

// Options say where and how to read.
type Options struct {
	// Stdin is read for the path "-".
	Stdin io.Reader
	// FS holds the paths. If it is nil, they are this machine's.
	FS fs.FS
	// Namespace is for objects that need one and have none. It defaults to "default".
	Namespace string
	// Exclude lists files and folders to pass over when they are met within a folder.
	Exclude []string
}

// Set is what the paths hold.
type Set struct {
	// Objects are in the order of the paths, and of the names within a folder.
	Objects  []*Object
	Warnings Problems
	Skipped  []Skipped
}

// Skipped is a YAML or JSON file, or a folder, that was left out.
type Skipped struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// reader is one call of Read.
type reader struct {
	Options
	tree    tree
	set     *Set
	errors  Problems
	builder *kustomize.Builder

	// visited and excluded hold real paths.
	visited, excluded map[string]bool
	entries           []entry
	// entryCount and byteCount are held against the limits.
	entryCount, byteCount int
	objects               map[identity]*Object
}

// Read reads files, folders and, for "-", standard input. The error is nil or
// Problems. Even with an error, the Set holds all that could be read.
func Read(ctx context.Context, paths []string, options Options) (*Set, error) {
	options.Namespace = cmp.Or(options.Namespace, metav1.NamespaceDefault)
	r := &reader{
		Options: options, tree: machine{}, builder: kustomize.NewBuilder(),
		set:     &Set{},
		visited: map[string]bool{}, excluded: map[string]bool{}, objects: map[identity]*Object{},
	}
	defer r.builder.Close()
	if options.FS != nil {
		r.tree = virtual{options.FS}
	}
	for _, name := range options.Exclude {
		if resolved, err := r.tree.resolve(name); err == nil {
			r.excluded[resolved] = true
		}
	}
	for _, name := range paths {
		r.addPath(name)
	}
	r.readEntries(ctx)
	if len(r.errors) > 0 {
		return r.set, r.errors
	}
	return r.set, nil
}

func (r *reader) fail(place Place, message string) {
	r.errors = append(r.errors, Problem{Place: place, Message: message})
}

func (r *reader) warn(place Place, message string) {
	r.set.Warnings = append(r.set.Warnings, Problem{Place: place, Message: message, Warning: true})
}

func (r *reader) skip(name, reason string) {
	r.set.Skipped = append(r.set.Skipped, Skipped{File: name, Reason: reason})
}
