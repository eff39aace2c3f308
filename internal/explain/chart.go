package explain

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/pennant-fleet/pennant/internal/release"
)

const globalKey = "global"

// chart is what an archive says about values.
type chart struct {
	title string
	// defaults are the values files of the chart and its subcharts, weakest first.
	defaults   []*layer
	subcharts  []subchart
	vocabulary *vocabulary
}

// subchart is a dependency, at the path where its values are.
type subchart struct {
	path []string
	// conditions and tags are the paths of the values that switch it on and off.
	conditions, tags [][]string
}

func openChart(archive []byte, options release.Options) (*chart, error) {
	loaded, err := loader.LoadArchive(bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	c := &chart{title: loaded.Name() + " " + loaded.Metadata.Version, vocabulary: newVocabulary()}
	c.addSubcharts(loaded, nil)
	own := len(c.defaults)
	for _, name := range options.ValuesFiles {
		at := slices.IndexFunc(loaded.Raw, func(file *common.File) bool { return file.Name == name })
		if at < 0 && options.IgnoreMissingValuesFiles {
			continue
		} else if at < 0 {
			return nil, fmt.Errorf("valuesFiles: the chart has no %s", name)
		}
		values, err := loader.LoadValues(bytes.NewReader(loaded.Raw[at].Data))
		if err != nil {
			return nil, fmt.Errorf("valuesFiles: %s: %w", name, err)
		}
		c.addDefaults("chart's "+name, nil, values)
	}
	if len(c.defaults) == own {
		c.addDefaults("chart's values.yaml", nil, loaded.Values)
	}
	c.vocabulary.learnValues(nil, loaded.Values)
	return c, nil
}

func (c *chart) addDefaults(name string, path []string, values tree) {
	if values == nil {
		values = tree{}
	}
	c.defaults = append(c.defaults, &layer{name: name, values: nest(path, values), chart: true})
	c.vocabulary.learnValues(path, values)
}

// addSubcharts adds all that lies beneath the values of parent, which are at path.
func (c *chart) addSubcharts(parent *chartv2.Chart, path []string) {
	c.vocabulary.learnChart(path, parent)
	under := func(dottedPath string) []string {
		return slices.Concat(path, strings.FieldsFunc(strings.TrimSpace(dottedPath), func(r rune) bool { return r == '.' }))
	}
	for _, declared := range parent.Metadata.Dependencies {
		// Flux downloads a dependency that the archive lacks, and nothing is known of its keys.
		if declared != nil && !slices.ContainsFunc(parent.Dependencies(), func(sub *chartv2.Chart) bool { return sub.Name() == declared.Name }) {
			c.vocabulary.at(under(cmp.Or(declared.Alias, declared.Name))).open = true
		}
	}
	for _, sub := range parent.Dependencies() {
		if sub.Metadata.Type == "library" {
			// Its templates run with the values of the chart that includes them.
			c.vocabulary.learnChart(path, sub)
		}
		for _, dependency := range declarations(parent, sub) {
			s := subchart{path: append(slices.Clip(path), cmp.Or(dependency.Alias, dependency.Name))}
			for condition := range strings.FieldsFuncSeq(dependency.Condition, func(r rune) bool { return r == ',' }) {
				s.conditions = append(s.conditions, under(condition))
			}
			for _, tag := range dependency.Tags {
				s.tags = append(s.tags, []string{"tags", tag})
			}
			for _, known := range slices.Concat(s.conditions, s.tags) {
				c.vocabulary.at(known)
			}
			c.subcharts = append(c.subcharts, s)
			c.addSubcharts(sub, s.path)
			c.addDefaults("subchart "+dotted(s.path)+"'s values.yaml", s.path, sub.Values)
			for _, imported := range dependency.ImportValues {
				from, to := importPaths(imported)
				exported, _ := lookup(sub.Values, strings.Split(from, "."))
				if values, isMap := exported.(tree); isMap {
					c.addDefaults("import-values from subchart "+dotted(s.path), under(to), values)
				}
			}
		}
	}
}

// declarations has one entry for each name under which parent uses sub. A chart need not declare what it carries.
func declarations(parent, sub *chartv2.Chart) []*chartv2.Dependency {
	declared := slices.DeleteFunc(slices.Clone(parent.Metadata.Dependencies), func(d *chartv2.Dependency) bool { return d == nil || d.Name != sub.Name() })
	if len(declared) == 0 {
		return []*chartv2.Dependency{{Name: sub.Name()}}
	}
	return declared
}

func importPaths(entry any) (child, parent string) {
	if name, isName := entry.(string); isName {
		return "exports." + name, ""
	}
	fields, _ := entry.(tree)
	child, _ = fields["child"].(string)
	parent, _ = fields["parent"].(string)
	return child, parent
}

// disabledBy returns the value that switches the subchart off, if one does. A condition counts before tags.
func (s subchart) disabledBy(values tree) []string {
	flag := func(path []string) (on, set bool) {
		value, depth := lookup(values, path)
		on, set = value.(bool)
		return on, set && depth == len(path)
	}
	for _, path := range s.conditions {
		if on, set := flag(path); set && on {
			return nil
		} else if set {
			return path
		}
	}
	var off []string
	for _, path := range s.tags {
		if on, set := flag(path); set && on {
			return nil
		} else if set {
			off = path
		}
	}
	return off
}
