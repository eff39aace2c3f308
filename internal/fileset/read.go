package fileset

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/pennant-fleet/pennant/internal/manifest"
)

const (
	// maxTotalBytes bounds all the files together.
	maxTotalBytes = 512 << 20
	// maxFaults bounds the errors of one file.
	maxFaults = 20
)

var (
	errTotalSize  = fmt.Errorf("the files exceed the limit of %d MiB in all; name a folder further down", maxTotalBytes>>20)
	errNotRegular = errors.New("not a regular file")

	// objectKey finds the start of an object in text that does not parse.
	objectKey = regexp.MustCompile(`(?m)(^|[\s{,\x{feff}])["']?apiVersion["']?\s*:|^kind\s*:`)
	ownGroup  = regexp.MustCompile(`apiVersion["']?\s*:\s*["']?\w+\.projectsveltos\.io/`)
)

func (r *reader) readEntries(ctx context.Context) {
	builds, used := r.planBuilds()
	for _, e := range r.entries {
		if err := ctx.Err(); err != nil {
			r.fail(Place{File: e.name}, err.Error())
			return
		}
		if b := builds[e.path]; b != nil {
			r.build(ctx, b)
		} else if !used[e.path] || e.named && !e.kustomization {
			r.read(e)
		}
		if r.byteCount > maxTotalBytes {
			return
		}
	}
}

// load reads a file as far as is needed to see that it is too large.
func (r *reader) load(path string) ([]byte, error) {
	source := r.Stdin
	if path != stdinPath {
		opened, err := r.tree.Open(path)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		source = opened
	} else if source == nil {
		return nil, errors.New("standard input cannot be read here")
	}
	text, err := io.ReadAll(io.LimitReader(source, manifest.MaxBytes+1))
	if r.byteCount += len(text); r.byteCount > maxTotalBytes {
		return nil, errTotalSize
	}
	return text, err
}

// loadRegular is load for a name that may be anything, such as a pipe that nobody writes to.
func (r *reader) loadRegular(name string) ([]byte, error) {
	f, info, err := r.find(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errNotRegular
	}
	return r.load(f.path)
}

func (r *reader) read(e entry) {
	text, err := r.load(e.path)
	switch {
	case err != nil:
		r.fail(Place{File: e.name}, cause(err))
		return
	case e.chart:
		r.skip(e.name, "part of a Helm chart")
		if ownGroup.Match(text) {
			r.warn(Place{File: e.name}, "this template of a Helm chart is not read; to include it, pipe 'helm template' to -f -")
		}
		return
	}
	objects, faults := manifest.Scan(text)
	unrelated := len(objects) == 0 && !mayBeManifest(text, faults)
	switch {
	case e.within != "":
		r.skip(e.name, "not used by "+e.within)
		if !unrelated || e.kustomization {
			r.warn(Place{File: e.name}, "this file is not read, because "+e.within+" does not use it")
		}
		return
	case unrelated && !e.named:
		r.skip(e.name, "no Kubernetes objects")
		return
	case len(objects)+len(faults) == 0:
		// This is what a command that failed leaves behind.
		r.warn(Place{File: e.name}, "the file holds no objects")
	}
	for i := range objects {
		r.add(newObject(e.name, &objects[i]))
	}
	for _, fault := range faults[:min(len(faults), maxFaults)] {
		message := fault.Err.Error()
		if !e.named && fault.Value == nil && bytes.Contains(text, []byte("{{")) {
			message += "; if this file is a template, list it in " + ignoreFile
		}
		r.fail(Place{File: e.name, Line: fault.Line}, message)
	}
	if len(faults) > maxFaults {
		r.fail(Place{File: e.name}, fmt.Sprintf("%d more documents are faulty", len(faults)-maxFaults))
	}
}

// mayBeManifest tells a faulty manifest from a file of another kind.
func mayBeManifest(text []byte, faults []manifest.Fault) bool {
	// Git stores a large file as a pointer, unless LFS fetched it.
	if bytes.HasPrefix(text, []byte("version https://git-lfs.")) {
		return true
	}
	if slices.ContainsFunc(faults, func(fault manifest.Fault) bool { return resemblesObject(fault.Value) }) {
		return true
	}
	// Without its zero bytes, UTF-16 and UTF-32 show their keys too.
	return slices.ContainsFunc(faults, func(fault manifest.Fault) bool {
		_, scalar := fault.Value.(string)
		return scalar || fault.Value == nil
	}) &&
		objectKey.Match(bytes.Map(func(r rune) rune {
			if r == 0 || r == '\ufffd' {
				return -1
			}
			return r
		}, text))
}

// resemblesObject is false for what only borrows a key or two: values with a
// kind, a Chart.yaml, a kubeconfig, the configuration of kind or Skaffold.
func resemblesObject(value any) bool {
	if items, isList := value.([]any); isList {
		return slices.ContainsFunc(items, resemblesObject)
	}
	fields, _ := value.(map[string]any)
	count := 0
	for key, field := range fields {
		text, _ := field.(string)
		group, _, _ := strings.Cut(text, "/")
		switch key = strings.ToLower(key); {
		case key == "apiversion" && isOwnGroup(group), key == "kind" && slices.Contains([]string{"List", "ConfigMap", "Secret"}, text) && len(fields) > 1:
			return true
		case slices.Contains([]string{"apiversion", "kind", "metadata", "spec", "data", "items"}, key):
			count++
		}
	}
	return count >= 3
}
