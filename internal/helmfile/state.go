package helmfile

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	yaml "go.yaml.in/yaml/v3"

	"github.com/pennant-fleet/pennant/internal/fileset"
)

const (
	defaultEnvironment = "default"
	// maxNesting and maxHelmfiles end helmfiles that include each other.
	maxNesting   = 20
	maxHelmfiles = 5000
)

// state is one helmfile, with its parts and bases merged.
type state struct {
	stateSpec
	root *yaml.Node
	// file is the helmfile, and folder is what its paths start from.
	file, folder string
	environment  environment
	selectors    []string
	// built says that 'helmfile build' wrote it, so its templates have run.
	built bool
}

// nesting is what a helmfile is handed by the one that lists it.
type nesting struct {
	selectors []string
	// overrides is nil unless values are given.
	overrides map[string]any
	// environment and fields are what is inherited, if anything.
	environment *environment
	fields      *yaml.Node
	parents     []string
}

// visitPath reads a helmfile, or those of a folder.
func (im *importer) visitPath(path string, n nesting) {
	if path == "-" {
		text, err := newPassage("stdin", im.Stdin)
		im.visit(text, err, n)
		return
	}
	files := []string{filepath.Clean(path)}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if files, err = helmfilesIn(path, len(n.parents) == 0); err != nil {
			im.fail("", err)
		}
	}
	for _, file := range files {
		text, err := readPassage(file)
		im.visit(text, err, n)
	}
}

var helmfileName = regexp.MustCompile(`^[^.].*\.ya?ml(\.gotmpl)?$`)

// helmfilesIn returns all YAML files of a folder. For a project's top folder, it returns the project's helmfile.
func helmfilesIn(folder string, top bool) (files []string, err error) {
	entries, err := os.ReadDir(folder)
	var main []string
	for _, e := range entries {
		path := filepath.Join(folder, e.Name())
		if !e.IsDir() && helmfileName.MatchString(e.Name()) {
			files = append(files, path)
		}
		if top && (e.Name() == "helmfile.d" || strings.HasPrefix(e.Name(), "helmfile.") && slices.Contains(files, path)) {
			main = append(main, path)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case len(main) > 1:
		return nil, faultf(fileset.Place{File: folder}, "the folder holds both %s and %s; name one with -f", filepath.Base(main[0]), filepath.Base(main[1]))
	case len(main) == 1 && filepath.Base(main[0]) == "helmfile.d":
		return helmfilesIn(main[0], false)
	case len(main) == 1:
		return main, nil
	case len(files) == 0 || folder == ".":
		return nil, faultf(fileset.Place{File: folder}, "the folder holds no helmfile.yaml, helmfile.yaml.gotmpl or helmfile.d; name the helmfile with -f")
	}
	return files, nil
}

var builtMark = regexp.MustCompile(`(?m)^filepath: `)

func (im *importer) visit(text passage, err error, n nesting) {
	im.visits++
	switch {
	case err != nil:
	case slices.Contains(n.parents, text.file) || len(n.parents) > maxNesting:
		err = faultf(fileset.Place{File: n.parents[len(n.parents)-1]}, "the helmfiles include each other: %s -> %s", strings.Join(n.parents, " -> "), text.file)
	case im.visits > maxHelmfiles:
		err = faultf(fileset.Place{File: im.Path}, "there are more than %d helmfiles", maxHelmfiles)
	case builtMark.MatchString(text.text):
		err = im.loadBuilt(text, n)
	default:
		err = im.loadHelmfile(text, n)
	}
	if err != nil {
		im.fail("", err)
	}
}

func (im *importer) loadHelmfile(text passage, n nesting) error {
	s := &state{file: text.file, folder: filepath.Dir(text.file), selectors: n.selectors}
	if n.environment != nil {
		s.environment = *n.environment
	}
	if err := im.load(s, text, n.overrides, true); err != nil || s.root == nil {
		return err
	}
	_, defined := s.Environments[im.Environment]
	if handed := n.environment != nil || n.overrides != nil; !defined && im.Environment != defaultEnvironment && (len(s.Environments) > 0 || !handed) {
		im.note(fileset.Place{File: s.file}, "", "the environment %s is not defined here, so the file is skipped, as by helmfile%s", im.Environment, s.listEnvironments())
		return nil
	}
	if len(n.parents) == 0 && im.Environment == defaultEnvironment && !defined && len(s.Environments) > 0 {
		im.note(fileset.Place{File: s.file}, "", "no environment was chosen with -e%s", s.listEnvironments())
	}
	if n.fields != nil {
		if err := im.setRoot(s, im.files.overlay(n.fields, s.root, true)); err != nil {
			return err
		}
	}
	im.noteUntranslated(s.root, stateSpec{})
	for _, nested := range s.Helmfiles {
		if err := im.visitNested(s, nested, append(slices.Clip(n.parents), s.file)); err != nil {
			im.fail("", err)
		}
	}
	im.states = append(im.states, s)
	return nil
}

func (s *state) listEnvironments() string {
	if len(s.Environments) == 0 {
		return ""
	}
	return "; it has " + strings.Join(slices.Sorted(maps.Keys(s.Environments)), ", ")
}

func (im *importer) setRoot(s *state, root *yaml.Node) error {
	s.root, s.stateSpec = root, stateSpec{}
	return im.files.decode(root, &s.stateSpec)
}

// load reads a file's parts into s. A later part replaces the lists of an earlier one.
func (im *importer) load(s *state, text passage, overrides map[string]any, takesBases bool) error {
	templated := im.isTemplate(text)
	for _, part := range text.parts() {
		var err error
		known := s.environment
		known.values = mergeLayers(known.values, overrides)
		if templated {
			if part, err = im.render(part, s.folder, im.dataOf(known)); err != nil {
				return err
			}
		}
		documents, err := im.files.parse(part)
		if err != nil {
			return err
		}
		current := &state{folder: s.folder, environment: known}
		for _, document := range documents {
			current.root = im.files.overlay(current.root, document, true)
		}
		if current.root != nil {
			if err := im.loadPart(current, takesBases); err != nil {
				return err
			}
			if err := im.setRoot(s, im.files.overlay(s.root, current.root, false)); err != nil {
				return err
			}
		}
		s.environment = current.environment
	}
	return nil
}

// escapedRelease is an action for the second pass, hidden from a first.
var escapedRelease = regexp.MustCompile("\\{\\{ *`[^`]*\\{\\{[^}]*\\.Release\\.")

// isTemplate also recognises a helmfile from before 1.0, when every one was a template.
func (im *importer) isTemplate(text passage) bool {
	if im.RenderYAML || strings.HasSuffix(text.file, ".gotmpl") {
		return true
	}
	broken := func(part passage) bool {
		_, err := nodeFiles{}.parse(part)
		return err != nil
	}
	old := strings.Contains(text.text, "{{") && (escapedRelease.MatchString(text.text) || slices.ContainsFunc(text.parts(), broken))
	if old {
		im.note(fileset.Place{File: text.file}, "", "the file is read as a template, as by helmfile before 1.0")
	}
	return old
}

// loadPart puts a part on its bases, whose lists it extends, and reads its environment.
func (im *importer) loadPart(s *state, takesBases bool) error {
	if err := im.setRoot(s, s.root); err != nil {
		return err
	}
	var below *yaml.Node
	for _, name := range s.Bases {
		at := im.files.place(name.node)
		if !takesBases {
			return faultf(at, "a base cannot have bases")
		}
		files, err := im.expandPath(at, s.folder, name.value, "")
		if err != nil {
			return err
		}
		text, err := readPassage(files[0])
		if err != nil {
			return err
		}
		base := &state{folder: s.folder, environment: s.environment}
		if err := im.load(base, text, nil, false); err != nil {
			return err
		}
		below = im.files.overlay(below, base.root, true)
	}
	if err := im.setRoot(s, im.files.overlay(below, s.root, true)); err != nil {
		return err
	}
	if spec := s.Environments[im.Environment]; spec.MergeStrategy == fallbackStrategy && child(child(below, "environments"), im.Environment) != nil {
		return faultf(im.files.place(s.root), "mergeStrategy fallback is not translated together with bases; import the output of 'helmfile build --embed-values'")
	}
	return im.loadEnvironment(s)
}

func (im *importer) visitNested(s *state, nested located[nestedSpec], parents []string) error {
	spec, at := nested.value, im.files.place(nested.node)
	im.noteUntranslated(nested.node, nestedSpec{})
	im.note(im.files.place(child(s.root, "helmfiles")), "", "the order of helmfiles is not translated: only needs makes one profile wait for another")
	paths, err := im.expandPath(at, s.folder, spec.Path, s.MissingFileHandler)
	if err != nil {
		return err
	}
	n := nesting{selectors: spec.Selectors, parents: parents}
	if spec.Selectors == nil || spec.SelectorsInherited {
		n.selectors = s.selectors
	}
	if len(spec.Values) > 0 {
		if n.overrides, err = im.loadValues(s.folder, environmentSpec{Values: spec.Values}, environment{}); err != nil {
			return err
		}
	}
	if slices.Contains(spec.Inherits, "environments") {
		n.environment = &s.environment
	}
	if len(spec.Inherits) > 0 {
		n.fields = im.files.filter(s.root, func(key string) bool {
			return slices.Contains(spec.Inherits, key) && slices.Contains([]string{"repositories", "helmDefaults", "commonLabels", "templates"}, key)
		})
	}
	for _, path := range paths {
		im.visitPath(path, n)
	}
	return nil
}

var builtSource = regexp.MustCompile(`(?m)^#  Source: (.+)$`)

// loadBuilt reads the output of 'helmfile build', which has a document for each helmfile.
func (im *importer) loadBuilt(text passage, n nesting) error {
	for _, part := range text.parts() {
		documents, err := im.files.parse(part)
		if err != nil {
			return err
		}
		for _, document := range documents {
			s := &state{built: true, selectors: n.selectors}
			if err := im.setRoot(s, document); err != nil {
				return err
			}
			s.file = resolve(filepath.Dir(text.file), s.FilePath)
			if source := builtSource.FindStringSubmatch(part.text); source != nil {
				if _, err := os.Stat(source[1]); err == nil {
					s.file = source[1]
				}
			}
			s.folder = filepath.Dir(s.file)
			if err := im.loadBuiltEnvironment(s); err != nil {
				return err
			}
			im.noteUntranslated(s.root, stateSpec{})
			im.states = append(im.states, s)
		}
	}
	return nil
}

func (im *importer) loadBuiltEnvironment(s *state) error {
	spec, defined := s.Environments[im.Environment]
	if !defined && len(s.Environments) > 0 && im.Environment == defaultEnvironment {
		im.note(im.files.place(s.root), "", "give -e the environment that was built, unless it was the default%s", s.listEnvironments())
	}
	s.environment = environment{values: s.RenderedValues, kubeContext: spec.KubeContext}
	// The output does not say which environment it is, so the secrets of any may be among its values.
	for _, name := range slices.Sorted(maps.Keys(s.Environments)) {
		secrets := s.Environments[name].Secrets
		if len(secrets) == 0 {
			continue
		}
		im.note(im.files.place(secrets[0].node), "", "helmfile has decrypted these secrets; check that it has put none into a release's values")
		hidden, err := im.loadSecrets(s.folder, environmentSpec{Secrets: secrets, MissingFileHandler: cmp.Or(spec.MissingFileHandler, s.MissingFileHandler)})
		if err != nil && slices.ContainsFunc(s.Releases, readsValuesTemplates) {
			return err
		}
		s.environment.values = mergeLayers(s.environment.values, hidden)
	}
	return nil
}

func readsValuesTemplates(release entry) bool {
	values := child(release.node, "values")
	return values != nil && slices.ContainsFunc(values.Content, func(item *yaml.Node) bool { return strings.HasSuffix(item.Value, ".gotmpl") })
}
