package apischema

import (
	"encoding/base64"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/pennant-fleet/pennant/internal/suggest"
)

// Withheld stands for a secret value in an export. It is not base64, so that nobody can apply it.
const Withheld = "<withheld>"

// Fault is something wrong with a field. Its message names the field, and never quotes a Secret's value.
type Fault struct {
	Field, Message string
	Warning        bool
}

// checker collects the faults of one object.
type checker struct {
	*Schemas
	faults []Fault
	// mistyped counts the faults that make CEL rules meaningless.
	mistyped int
}

// Check returns the faults of an object whose defaults are filled in. It knows
// Pennant's kinds, ConfigMaps and Secrets.
func (s *Schemas) Check(object *unstructured.Unstructured) []Fault {
	c := &checker{Schemas: s}
	kind := object.GroupVersionKind()
	d, known := s.kinds[kind.GroupKind()]
	switch {
	case known && d.version != kind.Version:
		c.fail("apiVersion", "must be %s/%s", kind.Group, d.version)
	case known:
		fields := maps.Clone(object.Object)
		if d.ownStatus {
			delete(fields, "status")
		}
		c.metadata(object)
		fields["metadata"] = map[string]any{}
		c.value("", fields, d.schema)
	case object.GetAPIVersion() == "v1" && (kind.Kind == "ConfigMap" || kind.Kind == "Secret"):
		c.metadata(object)
		c.dataObject(object)
	default:
		c.unknownKind(kind)
	}
	return c.faults
}

func (c *checker) fail(field, format string, arguments ...any) {
	c.faults = append(c.faults, Fault{Field: field, Message: strings.TrimSpace(field + " " + fmt.Sprintf(format, arguments...))})
}

func (c *checker) value(field string, value any, p *props) {
	if want := wantedType(value, p); want != "" {
		c.mistyped++
		c.fail(field, "must be %s", want)
		return
	}
	before := c.mistyped
	switch v := value.(type) {
	case map[string]any:
		c.mapping(field, v, p)
	case []any:
		c.list(field, v, p)
	case string:
		c.text(field, v, p)
	case int64:
		c.number(field, v, p)
	}
	if c.mistyped == before {
		c.rules(field, value, p)
	}
}

// wantedType returns what value should have been, or "" if it is that.
func wantedType(value any, p *props) string {
	_, isText := value.(string)
	_, isWhole := value.(int64)
	_, isFraction := value.(float64)
	_, isFlag := value.(bool)
	_, isList := value.([]any)
	_, isMapping := value.(map[string]any)
	switch {
	case p.XIntOrString && !isText && !isWhole:
		return "a whole number or text"
	case p.Type == "string" && (isWhole || isFraction || isFlag):
		return "text; put it in quotes"
	case p.Type == "string" && (isList || isMapping):
		return "text; for a block of text, put | after the colon"
	case p.Type == "string" && !isText:
		return "text"
	case p.Type == "integer" && !isWhole:
		return "a whole number"
	case p.Type == "boolean" && !isFlag:
		return "true or false"
	case p.Type == "array" && !isList:
		return "a list"
	case p.Type == "object" && !isMapping:
		return "a mapping"
	}
	return ""
}

func join(field, name string) string { return strings.TrimPrefix(field+"."+name, ".") }

func (c *checker) mapping(field string, fields map[string]any, p *props) {
	meant := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if child := propsOf(p, name); child != nil {
			c.value(join(field, name), fields[name], child)
		} else if p.XPreserveUnknownFields == nil {
			meant[c.unknownField(field, name, p)] = true
		}
	}
	for _, name := range p.Required {
		if _, present := fields[name]; !present {
			if c.mistyped++; !meant[name] {
				c.fail(join(field, name), "is required")
			}
		}
	}
}

// unknownField reports a field, and returns the one that it probably stands for.
func (c *checker) unknownField(field, name string, p *props) (meant string) {
	known := slices.Sorted(maps.Keys(p.Properties))
	meant = suggest.Nearest(name, known)
	hint := suggest.Hint(name, known)
	if parent := slices.IndexFunc(known, func(other string) bool { return holds(propsOf(p, other), name) }); parent >= 0 && meant == "" {
		hint = "; it belongs under " + known[parent]
	}
	c.faults = append(c.faults, Fault{Field: join(field, name), Message: fmt.Sprintf("unknown field %q%s", join(field, name), hint)})
	if meant != "" {
		c.mistyped++
	}
	return meant
}

// holds says whether a mapping, or each item of a list, has a field.
func holds(p *props, name string) bool {
	if p.Items != nil {
		p = p.Items.Schema
	}
	_, found := p.Properties[name]
	return found
}

func (c *checker) list(field string, items []any, p *props) {
	if p.MaxItems != nil && int64(len(items)) > *p.MaxItems {
		c.fail(field, "must have at most %d items", *p.MaxItems)
	}
	if p.MinItems != nil && int64(len(items)) < *p.MinItems {
		c.fail(field, "must have at least %d items", *p.MinItems)
	}
	seen := map[string]int{}
	for i := 0; p.Items != nil && i < len(items); i++ {
		at := fmt.Sprintf("%s[%d]", field, i)
		c.value(at, items[i], p.Items.Schema)
		if p.XListType == nil || *p.XListType == "atomic" {
			continue
		}
		key := listKey(items[i], p.XListMapKeys)
		if first, found := seen[key]; found {
			c.fail(at, "repeats %s[%d]", field, first)
		} else {
			seen[key] = i
		}
	}
}

// listKey returns what must differ between the items of a set or a keyed list.
func listKey(item any, keys []string) string {
	fields, isMapping := item.(map[string]any)
	if !isMapping || len(keys) == 0 {
		return fmt.Sprintf("%#v", item)
	}
	values := make([]any, len(keys))
	for i, key := range keys {
		values[i] = fields[key]
	}
	return fmt.Sprintf("%#v", values)
}

func (c *checker) text(field, text string, p *props) {
	length := int64(utf8.RuneCountInString(text))
	var choices []string
	for _, choice := range p.Enum {
		choices = append(choices, fmt.Sprint(decode(choice.Raw)))
	}
	switch {
	case len(choices) > 0 && !slices.Contains(choices, text):
		choices = slices.DeleteFunc(choices, func(choice string) bool { return choice == "" })
		c.fail(field, "must be one of %s%s", strings.Join(choices, ", "), suggest.Hint(text, choices))
	case p.MinLength != nil && length == 0 && *p.MinLength > 0:
		c.fail(field, "must not be empty")
	case p.MinLength != nil && length < *p.MinLength:
		c.fail(field, "must have at least %d characters", *p.MinLength)
	case p.MaxLength != nil && length > *p.MaxLength:
		c.fail(field, "must have at most %d characters", *p.MaxLength)
	case p.Pattern != "" && !c.pattern(p.Pattern).MatchString(text):
		c.fail(field, "must %s", describePattern(c.pattern(p.Pattern)))
	case p.Format == "byte":
		if _, err := base64.StdEncoding.DecodeString(text); err != nil && text != Withheld {
			c.fail(field, "must be base64")
		}
	case p.Format == "date-time":
		if _, err := time.Parse(time.RFC3339, text); err != nil {
			c.fail(field, "must be a time such as 2026-01-31T12:00:00Z")
		}
	}
}

func (s *Schemas) pattern(expression string) *regexp.Regexp {
	compiled, found := s.patterns.Load(expression)
	if !found {
		compiled, _ = s.patterns.LoadOrStore(expression, regexp.MustCompile(expression))
	}
	return compiled.(*regexp.Regexp)
}

func describePattern(pattern *regexp.Regexp) string {
	switch {
	case pattern.MatchString("words"):
	case pattern.MatchString("1h30m"):
		return "be a duration such as 90s or 1h30m"
	case pattern.MatchString("25%"):
		return "be a number, or a percentage such as 25%"
	}
	return "match " + pattern.String()
}

func (c *checker) number(field string, number int64, p *props) {
	switch {
	case p.Minimum != nil && float64(number) < *p.Minimum:
		c.fail(field, "must be at least %.0f", *p.Minimum)
	case p.Maximum != nil && float64(number) > *p.Maximum:
		c.fail(field, "must be at most %.0f", *p.Maximum)
	case p.Format == "int32" && (number > math.MaxInt32 || number < math.MinInt32):
		c.fail(field, "must be between %d and %d", math.MinInt32, math.MaxInt32)
	}
}
