package fileset

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
)

// maxEntries bounds the files and folders that are looked at.
const maxEntries = 200_000

// file has the name that people know it by, and its real path.
type file struct{ name, path string }

// entry is something to read.
type entry struct {
	file
	// named says that the user asked for this very file, so it must be a manifest.
	named bool
	// kustomization says that the file is one, and is to be built.
	kustomization bool
	// within is the kustomization whose folder holds the file, and so decides whether it counts.
	within string
	// chart says that the file is a template of a Helm chart.
	chart bool
}

// scope is what the folders around a file mean for it.
type scope struct {
	within  string
	chart   bool
	ignores []ignoreRule
}

const stdinPath = "-"

func (r *reader) addPath(name string) {
	if name == stdinPath {
		r.addEntry(entry{file: file{name: "stdin", path: stdinPath}, named: true})
		return
	}
	f, info, err := r.find(name)
	switch {
	case err != nil:
		r.fail(Place{File: name}, cause(err))
	case info.IsDir():
		r.walk(f, scope{})
	default:
		r.addEntry(entry{file: f, named: true, kustomization: isKustomization(name)})
	}
}

func (r *reader) find(name string) (file, fs.FileInfo, error) {
	resolved, err := r.tree.resolve(name)
	if err != nil {
		return file{}, nil, err
	}
	info, err := r.tree.Stat(resolved)
	return file{name: filepath.Clean(name), path: resolved}, info, err
}

// addEntry lists a file once. Naming it outweighs having met it in a folder.
func (r *reader) addEntry(e entry) {
	if !r.visited[e.path] {
		r.visited[e.path] = true
		r.entries = append(r.entries, e)
	} else if e.within == "" && !e.chart {
		if i := slices.IndexFunc(r.entries, func(other entry) bool { return other.path == e.path }); i >= 0 && !r.entries[i].named {
			r.entries[i] = e
		}
	}
}

func (r *reader) walk(folder file, around scope) {
	if r.visited[folder.path] {
		return
	}
	r.visited[folder.path] = true
	children, err := r.tree.ReadDir(folder.path)
	if err != nil {
		r.fail(Place{File: folder.name}, cause(err))
		return
	}
	here, isChart := around, false
	for _, child := range children {
		switch name := filepath.Join(folder.name, child.Name()); {
		case child.Name() == ignoreFile:
			here.ignores = slices.Concat(here.ignores, r.readIgnores(name))
		case child.Name() == "Chart.yaml":
			isChart = true
		case isKustomization(name) && here.within == "":
			here.within = name
		}
	}
	for _, child := range children {
		if r.entryCount++; r.entryCount == maxEntries+1 {
			r.fail(Place{File: folder.name}, fmt.Sprintf("the folders exceed the limit of %d files; name a folder further down", maxEntries))
		}
		if r.entryCount > maxEntries {
			return
		}
		inner := here
		inner.chart = here.chart || isChart && slices.Contains([]string{"templates", "charts", "crds", "tests", "Chart.yaml"}, child.Name())
		r.visit(folder, child, inner)
	}
}

func (r *reader) visit(folder file, child fs.DirEntry, around scope) {
	f := file{name: filepath.Join(folder.name, child.Name()), path: path.Join(folder.path, child.Name())}
	wanted := hasManifestExtension(f.name) || isKustomization(f.name)
	if strings.HasPrefix(child.Name(), ".") {
		return
	}
	if slices.ContainsFunc(around.ignores, func(rule ignoreRule) bool { return rule.matches(f.name) }) {
		r.skip(f.name, "listed in "+ignoreFile)
		return
	}
	mode := child.Type()
	if mode&fs.ModeSymlink != 0 {
		target, info, err := r.find(f.name)
		if err != nil {
			report := r.warn
			if wanted {
				report = r.fail
			}
			report(Place{File: f.name}, "the link cannot be followed: "+cause(err))
			return
		}
		f, mode = target, info.Mode()
	}
	switch {
	case r.excluded[f.path]:
	case mode.IsDir():
		r.walk(f, around)
	case wanted && !mode.IsRegular():
		r.skip(f.name, "not a regular file")
	case f.name == around.within:
		r.addEntry(entry{file: f, kustomization: true, chart: around.chart})
	case wanted:
		r.addEntry(entry{file: f, kustomization: isKustomization(f.name), within: around.within, chart: around.chart})
	}
}

func hasManifestExtension(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

func isKustomization(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(name))
}
