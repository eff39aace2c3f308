package reference

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/pennant-fleet/pennant/internal/digest"
)

// longestPattern is the most that a reader can take in. Those of durations are longer.
const longestPattern = 40

type schema = apiextensionsv1.JSONSchemaProps

// API returns an index, and a page for each kind. An object that several kinds
// or fields share is described where it first occurs.
func API(definitions []*apiextensionsv1.CustomResourceDefinition) Pages {
	pages, described := Pages{}, map[string]place{}
	var index [][]string
	for _, definition := range definitions {
		kind := definition.Spec.Names.Kind
		version := definition.Spec.Versions[len(definition.Spec.Versions)-1]
		apiVersion, root := code(definition.Spec.Group+"/"+version.Name), version.Schema.OpenAPIV3Schema
		scope := "cluster-scoped"
		if definition.Spec.Scope == apiextensionsv1.NamespaceScoped {
			scope = "namespaced"
		}
		page := &kindPage{file: strings.ToLower(kind) + ".md", described: described}
		fmt.Fprintf(&page.text, "# %s\n\n%s, %s. %s\n\n", kind, apiVersion, scope, prose(root.Description))
		own := root.DeepCopy()
		maps.DeleteFunc(own.Properties, func(name string, _ schema) bool { return name == "apiVersion" || name == "kind" || name == "metadata" })
		page.describe("", own)
		pages["api/"+page.file] = page.text.String()

		summary, _, _ := strings.Cut(prose(root.Description), ". ")
		index = append(index, []string{fmt.Sprintf("[%s](api/%s)", kind, page.file), apiVersion, strings.TrimSuffix(summary, ".") + "."})
	}
	pages["api.md"] = "# API\n\nEvery field of every kind, as `kubectl explain` has it. A few are [not supported](../unsupported.md).\n\n" +
		table([]string{"Kind", "API version", "Purpose"}, index)
	return pages
}

// place is where an object is described.
type place struct{ file, path, name string }

type kindPage struct {
	file string
	text strings.Builder
	// described holds the places of all pages, by the digest of the object's fields.
	described map[string]place
}

// describe writes the table of an object's fields, and then a section for each object in it that has none yet.
func (p *kindPage) describe(path string, object *schema) {
	var rows [][]string
	var sections []func()
	for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
		field := object.Properties[name]
		container, suffix, element := unwrap(&field)
		kind := scalarType(element)
		if len(element.Properties) > 0 {
			key := digest.Of(element.Properties, element.Required, element.XValidations)
			at, known := p.described[key]
			if !known {
				at = place{p.file, strings.TrimPrefix(path+"."+name+suffix, "."), name}
				p.described[key] = at
				sections = append(sections, func() {
					fmt.Fprintf(&p.text, "## %s\n\n", code(at.path))
					p.describe(at.path, element)
				})
			}
			link := strings.TrimPrefix(at.file, p.file) + "#" + Anchor(at.path)
			if kind = "[object](" + link + ")"; at.name != name {
				kind += " like " + code(at.name)
			}
		}
		notes := constraints(&field, element, slices.Contains(object.Required, name))
		rows = append(rows, []string{code(name), container + kind, strings.TrimSpace(prose(field.Description) + " " + strings.Join(notes, " "))})
	}
	p.text.WriteString(table([]string{"Field", "Type", "Description"}, rows))
	if rules := ruleMessages(object); len(rules) > 0 {
		p.text.WriteString(strings.Join(rules, " ") + "\n\n")
	}
	for _, section := range sections {
		section()
	}
}

// unwrap returns what a list or map holds, with the container's name and its sign in a path.
func unwrap(field *schema) (container, suffix string, element *schema) {
	switch {
	case field.Items != nil && field.Items.Schema != nil:
		container, suffix, element = unwrap(field.Items.Schema)
		return "list of " + container, "[]" + suffix, element
	case field.AdditionalProperties != nil && field.AdditionalProperties.Schema != nil:
		container, suffix, element = unwrap(field.AdditionalProperties.Schema)
		return "map of " + container, ".*" + suffix, element
	}
	return "", "", field
}

func scalarType(s *schema) string {
	switch {
	case s.XIntOrString:
		return "integer or string"
	case s.Format == "date-time":
		return "time"
	case s.Format == "byte":
		return "base64"
	}
	return cmp.Or(s.Type, "any")
}

// constraints returns a sentence for each thing that the API server fills in or demands.
func constraints(field, element *schema, required bool) (notes []string) {
	switch {
	case field.Default != nil:
		notes = append(notes, "Default "+literal(*field.Default)+".")
	case required:
		notes = append(notes, "**Required.**")
	}
	if len(element.Enum) > 0 {
		values := make([]string, len(element.Enum))
		for i, value := range element.Enum {
			values[i] = literal(value)
		}
		notes = append(notes, "One of "+strings.Join(values, ", ")+".")
	}
	notes = slices.Concat(notes,
		bound("At least %.0f.", element.Minimum), bound("At most %.0f.", element.Maximum),
		bound("At most %d characters.", element.MaxLength), bound("At most %d items.", field.MaxItems))
	if element.Pattern != "" && len(element.Pattern) <= longestPattern {
		notes = append(notes, "Matches "+code(element.Pattern)+".")
	}
	if field != element {
		notes = append(notes, ruleMessages(field)...)
	}
	// An object's rules follow its own table.
	if len(element.Properties) == 0 {
		notes = append(notes, ruleMessages(element)...)
	}
	return notes
}

// bound leaves out one that only the field's size sets.
func bound[T int64 | float64](format string, value *T) []string {
	if value == nil || *value == math.MaxInt32 {
		return nil
	}
	return []string{fmt.Sprintf(format, *value)}
}

func literal(value apiextensionsv1.JSON) string {
	return code(cmp.Or(strings.Trim(string(value.Raw), `"`), `""`))
}

func ruleMessages(s *schema) (messages []string) {
	for _, rule := range s.XValidations {
		messages = append(messages, "Rule: "+strings.TrimSuffix(prose(cmp.Or(rule.Message, code(rule.Rule))), ".")+".")
	}
	return messages
}
