package fileset

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/pennant-fleet/pennant/internal/manifest"
	"github.com/pennant-fleet/pennant/internal/source"
)

// maxBaseDepth bounds a chain of bases, which links could make endless.
const maxBaseDepth = 50

// build is a kustomization and the files that it may read.
type build struct {
	root file
	// files are by their path as Kustomize spells it, which may pass through links.
	files map[string]*buildFile
	// component says that the kustomization is only ever part of another.
	component bool
	faults    Problems
}

type buildFile struct {
	file
	data     []byte
	resource bool
}

// planBuilds returns, by real path, the kustomizations to build, and the files that kustomizations use.
func (r *reader) planBuilds() (builds map[string]*build, used map[string]bool) {
	builds, used = map[string]*build{}, map[string]bool{}
	for _, e := range r.entries {
		if !e.kustomization || e.within != "" || e.chart {
			continue
		}
		b := &build{root: e.file, files: map[string]*buildFile{}}
		r.gatherKustomization(b, e.file, 0)
		for _, f := range b.files {
			used[f.path] = used[f.path] || f.path != e.path
		}
		builds[e.path] = b
	}
	// A base is built only as part of an overlay. Kustomizations in a cycle have none, and are built for Kustomize to say so.
	var bases []string
	for path, b := range builds {
		for _, f := range b.files {
			if !used[path] && f.path != path {
				bases = append(bases, f.path)
			}
		}
	}
	for _, base := range bases {
		delete(builds, base)
	}
	return builds, used
}

// gatherFile adds a regular file to a build. It returns nil if there is none, or the build has it already.
func (r *reader) gatherFile(b *build, at file) *buildFile {
	f, info, err := r.find(at.path)
	if b.files[at.path] != nil || err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, err := r.load(f.path)
	if err == nil && len(data) > manifest.MaxBytes {
		err = fmt.Errorf("the file exceeds the size limit of %d MiB", manifest.MaxBytes>>20)
	}
	if err != nil {
		b.faults = append(b.faults, Problem{Place: Place{File: at.name}, Message: cause(err)})
		return nil
	}
	b.files[at.path] = &buildFile{file: file{name: at.name, path: f.path}, data: data}
	return b.files[at.path]
}

func (r *reader) gatherKustomization(b *build, at file, depth int) {
	f := r.gatherFile(b, at)
	if f == nil || depth > maxBaseDepth {
		return
	}
	f.decode()
	fields, err := manifest.ParseValues(f.data)
	if fault, ok := errors.AsType[*manifest.Error](err); ok {
		b.faults = append(b.faults, Problem{Place: Place{File: at.name, Line: fault.Line}, Message: fault.Err.Error()})
	}
	b.component = b.component || depth == 0 && fields["kind"] == "Component"
	for _, list := range []string{"resources", "bases", "components", "generators", "transformers", "validators"} {
		for _, reference := range texts(fields[list]) {
			for _, name := range konfig.RecognizedKustomizationFileNames() {
				r.gatherKustomization(b, at.beside(path.Join(reference, name)), depth+1)
			}
			if listed := r.gatherFile(b, at.beside(reference)); listed != nil {
				listed.decode()
				listed.resource = list == "resources"
			}
			// The configuration of a generator or transformer names files too.
			if listed := b.files[at.beside(reference).path]; listed != nil && !listed.resource {
				configuration, _ := manifest.ParseValues(listed.data)
				r.gatherNamed(b, at, configuration)
			}
		}
	}
	r.gatherNamed(b, at, fields)
}

// gatherNamed adds every file that a text in value names, alone or as KEY=FILE.
// That covers each of the many fields that do, and a file too many does no harm.
func (r *reader) gatherNamed(b *build, at file, value any) {
	for _, text := range texts(value) {
		r.gatherFile(b, at.beside(text))
		if _, name, found := strings.Cut(text, "="); found {
			r.gatherFile(b, at.beside(name))
		}
	}
}

func (f file) beside(relative string) file {
	return file{name: filepath.Join(filepath.Dir(f.name), relative), path: path.Join(path.Dir(f.path), relative)}
}

// decode spares Kustomize the byte-order marks that it does not know.
func (f *buildFile) decode() {
	if text, err := manifest.ToUTF8(f.data); err == nil {
		f.data = text
	}
}

func texts(value any) (all []string) {
	switch v := value.(type) {
	case string:
		return []string{v}
	case []any:
		for _, item := range v {
			all = append(all, texts(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			all = append(all, texts(v[key])...)
		}
	}
	return all
}

func (r *reader) build(ctx context.Context, b *build) {
	if b.component {
		r.skip(b.root.name, "a Kustomize component that nothing uses")
		return
	}
	originals := b.originals()
	if len(b.faults) > 0 {
		r.errors = append(r.errors, b.faults...)
		return
	}
	// Kustomize's messages show paths from the top of its files.
	top := path.Dir(b.root.path)
	for name := range b.files {
		for !strings.HasPrefix(name, top+"/") && path.Dir(top) != top {
			top = path.Dir(top)
		}
	}
	var files []source.File
	for _, name := range slices.Sorted(maps.Keys(b.files)) {
		files = append(files, source.File{Path: below(top, name), Data: b.files[name].data})
	}
	output, err := r.builder.Build(ctx, files, path.Dir(below(top, b.root.path)), nil)
	var built []manifest.Document
	if err == nil {
		built, err = manifest.Parse(output)
	}
	if err != nil {
		r.fail(Place{File: b.root.name}, "kustomize build: "+err.Error())
	}
	for i := range built {
		o := &Object{File: b.root.name, Line: 1}
		if original := originals.of(&built[i]); original != nil {
			o = newObject(original.file, &original.Located)
		}
		o.written, o.builtBy = built[i].JSON, b.root.name
		r.add(o)
	}
}

func below(folder, name string) string {
	if folder == "." {
		return name
	}
	return strings.TrimPrefix(strings.TrimPrefix(name, folder), "/")
}

// original is an object as it is written in a resource of a kustomization.
type original struct {
	manifest.Located
	file string
}

// originalsByKind holds the objects that a build starts from.
type originalsByKind map[string][]*original

// originals parses the resources. Their syntax errors are noted, since Kustomize gives no line.
func (b *build) originals() originalsByKind {
	all := originalsByKind{}
	for _, name := range slices.Sorted(maps.Keys(b.files)) {
		f := b.files[name]
		if !f.resource {
			continue
		}
		objects, faults := manifest.Scan(f.data)
		for _, object := range objects {
			all[object.Kind] = append(all[object.Kind], &original{Located: object, file: f.name})
		}
		for _, fault := range faults[:min(len(faults), maxFaults)] {
			if fault.Value == nil {
				b.faults = append(b.faults, Problem{Place: Place{File: f.name, Line: fault.Line}, Message: fault.Err.Error()})
			}
		}
	}
	return all
}

// of returns the object that built was made from, allowing for a prefix, a suffix and a new namespace.
func (all originalsByKind) of(built *manifest.Document) (best *original) {
	bestScore := 0
	for _, candidate := range all[built.Kind] {
		score := 2 * len(candidate.Name)
		if candidate.Namespace == built.Namespace {
			score++
		}
		if score > bestScore && strings.Contains(built.Name, candidate.Name) {
			best, bestScore = candidate, score
		}
	}
	return best
}
