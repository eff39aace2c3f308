package helmfile

import (
	"cmp"
	"maps"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	yaml "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/pennant-fleet/pennant/internal/fileset"
)

// maxPasses is how often a release's fields are rendered, since they may refer to each other.
const maxPasses = 6

// release is a release with its templates inherited and rendered.
type release struct {
	releaseSpec
	*importer
	state *state
	node  *yaml.Node
	data  templateData
}

func (r *release) title() string { return "release " + r.Name }

func (r *release) installed() bool { return r.Installed == nil || *r.Installed }

// at returns the place of a field, or of the release if it has none.
func (r *release) at(field string) fileset.Place {
	return r.files.place(cmp.Or(child(r.node, field), r.node))
}

// releasesOf returns those that are enabled and selected.
func (im *importer) releasesOf(s *state) (releases []*release) {
	im.noteUntranslated(s.HelmDefaults.node, defaultsSpec{})
	for _, written := range s.Releases {
		r := &release{importer: im, state: s, node: written.node}
		wanted, err := r.resolve()
		if err != nil {
			im.fail(r.title(), err)
		} else if wanted {
			im.noteUntranslated(r.node, releaseSpec{})
			releases = append(releases, r)
		}
	}
	return releases
}

func (r *release) resolve() (wanted bool, err error) {
	s := r.state
	if err := r.files.decode(r.node, &r.releaseSpec); err != nil {
		return false, err
	}
	if !s.built {
		inherited, err := r.inherit(r.node, s.DefaultInherit, nil)
		if err != nil {
			return false, err
		}
		r.node = inherited
	}
	r.releaseSpec = releaseSpec{}
	// Decoded over helmDefaults, a release's false does count.
	for _, node := range []*yaml.Node{s.HelmDefaults.node, r.node} {
		if node != nil {
			if err := r.files.decode(node, &r.releaseSpec); err != nil {
				return false, err
			}
		}
	}
	r.Chart = cmp.Or(r.Chart, r.Directory)
	r.Labels = labels.Merge(r.Labels, s.CommonLabels)
	r.data = r.dataOf(s.environment)
	r.data.Namespace, r.data.KubeContext = s.Namespace, s.KubeContext
	r.data.Release = r.identity()
	if !s.built {
		if err := r.renderFields(); err != nil {
			return false, err
		}
	}
	r.Namespace = cmp.Or(s.Namespace, r.Namespace)
	r.KubeContext = cmp.Or(s.KubeContext, r.KubeContext, s.environment.kubeContext)
	r.data.Release = r.identity()
	r.data.Release.Labels = labels.Merge(r.Labels, labels.Set{"name": r.Name, "namespace": r.Namespace, "chart": path.Base(r.Chart)})
	if selected, err := r.selected(); !selected {
		return false, err
	}
	return r.enabled()
}

// inherit returns a release or template on top of the templates that it names.
func (r *release) inherit(node *yaml.Node, defaults, chain []string) (*yaml.Node, error) {
	var parents []inheritSpec
	if written := child(node, "inherit"); written != nil {
		if written.Kind == yaml.MappingNode {
			written = &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{written}}
		}
		if err := r.files.decode(written, &parents); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Backward(defaults) {
		if !slices.ContainsFunc(parents, func(parent inheritSpec) bool { return parent.Template == name }) {
			parents = slices.Insert(parents, 0, inheritSpec{Template: name})
		}
	}
	var merged *yaml.Node
	for _, parent := range parents {
		template := r.state.Templates[parent.Template].node
		switch {
		case template == nil:
			return nil, faultf(r.files.place(node), "the template %q does not exist", parent.Template)
		case slices.Contains(chain, parent.Template):
			return nil, faultf(r.files.place(node), "the templates inherit from each other: %s -> %s", strings.Join(chain, " -> "), parent.Template)
		}
		whole, err := r.inherit(template, nil, append(slices.Clip(chain), parent.Template))
		if err != nil {
			return nil, err
		}
		merged = r.files.overlay(merged, r.files.filter(whole, func(key string) bool { return !slices.Contains(parent.Except, key) }), true)
	}
	return r.files.overlay(merged, node, true), nil
}

func (r *release) identity() *releaseData {
	return &releaseData{
		Name: r.Name, Namespace: r.Namespace, Chart: r.Chart, ChartVersion: r.Version, KubeContext: r.KubeContext, Labels: maps.Clone(r.Labels),
	}
}

// renderAt renders texts in place, with the release as data.
func (r *release) renderAt(at fileset.Place, texts ...*string) error {
	for _, text := range texts {
		rendered, err := r.render(passage{file: at.File, text: *text, lines: []int{at.Line}}, r.state.folder, r.data)
		if err != nil {
			return err
		}
		*text = rendered.text
	}
	return nil
}

func (r *release) renderIdentity() error {
	written := r.identity()
	for range maxPasses {
		r.Name, r.Namespace, r.Chart, r.Version = written.Name, written.Namespace, written.Chart, written.ChartVersion
		for _, field := range r.identityFields() {
			if err := r.renderAt(r.at(field.name), field.text); err != nil {
				return err
			}
			*field.text = strings.TrimSpace(*field.text)
		}
		for _, key := range slices.Sorted(maps.Keys(written.Labels)) {
			value := written.Labels[key]
			if err := r.renderAt(r.at("labels"), &value); err != nil {
				return err
			}
			r.Labels[key] = value
		}
		if reflect.DeepEqual(r.identity(), r.data.Release) {
			return nil
		}
		r.data.Release = r.identity()
	}
	return faultf(r.at("name"), "the templates of the release's fields refer to each other")
}

type textField struct {
	name string
	text *string
}

func (r *release) identityFields() []textField {
	return []textField{{"name", &r.Name}, {"namespace", &r.Namespace}, {"chart", &r.Chart}, {"version", &r.Version}}
}

func (r *release) renderFields() error {
	if err := r.renderIdentity(); err != nil {
		return err
	}
	for _, flag := range []struct {
		name, template string
		set            func(bool)
	}{
		{"installedTemplate", r.InstalledTemplate, func(on bool) { r.Installed = &on }},
		{"conditionTemplate", r.ConditionTemplate, func(on bool) { r.Condition = strconv.FormatBool(on) }},
		{"waitTemplate", r.WaitTemplate, func(on bool) { r.Wait = on }},
	} {
		if flag.template == "" {
			continue
		}
		if err := r.renderAt(r.at(flag.name), &flag.template); err != nil {
			return err
		}
		var on bool
		if yaml.Unmarshal([]byte(flag.template), &on) != nil {
			return faultf(r.at(flag.name), "%s must give true or false", flag.name)
		}
		flag.set(on)
	}
	for i := range r.Needs {
		if err := r.renderAt(r.files.place(r.Needs[i].node), &r.Needs[i].value); err != nil {
			return err
		}
	}
	return r.renderValueFields()
}

// renderValueFields renders paths, and puts valuesTemplate and setTemplate before values and set.
func (r *release) renderValueFields() error {
	for i, e := range r.ValuesTemplate {
		if _, isPath := e.value.(string); isPath {
			continue
		}
		text, err := toYAML(e.value)
		if err == nil {
			err = r.renderAt(r.files.place(e.node), &text)
		}
		if err != nil {
			return err
		}
		if r.ValuesTemplate[i].value, err = fromYAML(text); err != nil {
			return faultf(r.files.place(e.node), "valuesTemplate does not give YAML")
		}
	}
	r.Values = slices.Concat(r.ValuesTemplate, r.Values)
	for _, entries := range [][]entry{r.Values, r.Secrets} {
		for i, e := range entries {
			if file, isPath := e.value.(string); isPath {
				if err := r.renderAt(r.files.place(e.node), &file); err != nil {
					return err
				}
				entries[i].value = file
			}
		}
	}
	for i := range r.SetTemplate {
		set := &r.SetTemplate[i].value
		texts := []*string{&set.Name, &set.Value, &set.File}
		for n := range set.Values {
			texts = append(texts, &set.Values[n])
		}
		if err := r.renderAt(r.files.place(r.SetTemplate[i].node), texts...); err != nil {
			return err
		}
	}
	r.Set = slices.Concat(r.SetTemplate, r.Set)
	return nil
}

func (r *release) selected() (bool, error) {
	for _, text := range r.state.selectors {
		selector, err := labels.Parse(text)
		if err != nil {
			return false, faultf(r.at("labels"), "the selector %q is not KEY=VALUE or KEY!=VALUE", text)
		}
		if selector.Matches(labels.Set(r.data.Release.Labels)) {
			return true, nil
		}
	}
	return len(r.state.selectors) == 0, nil
}

func (r *release) enabled() (bool, error) {
	if condition := strings.ToLower(r.Condition); condition == "" || condition == "true" || condition == "false" {
		return condition != "false", nil
	}
	holder, found := strings.CutSuffix("."+r.Condition, ".enabled")
	if !found {
		return false, faultf(r.at("condition"), "condition must end in .enabled")
	}
	value, err := get(holder, r.data.Values)
	mapping, _ := value.(map[string]any)
	switch {
	case err != nil:
		return false, faultf(r.at("condition"), "condition %s: %v", r.Condition, err)
	case value == unknown || holdsUnknown(mapping["enabled"]):
		return false, faultf(r.at("condition"), "condition %s", dependsOnUnknown)
	}
	return mapping["enabled"] == true, nil
}
