package explain

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/release"
	"github.com/pennant-fleet/pennant/internal/suggest"
)

// Warning is a reason to think that an override does not do what was meant.
type Warning struct {
	Reason  Reason `json:"reason"`
	Message string `json:"message"`
}

// Reason is the kind of a Warning.
type Reason string

// The reasons for a Warning.
const (
	AbsentLayer  Reason = "AbsentLayer"
	UnseenLayer  Reason = "UnseenLayer"
	Unreferenced Reason = "Unreferenced"
	UnreadKey    Reason = "UnreadKey"
	NotRendered  Reason = "NotRendered"
	DuplicateKey Reason = "DuplicateKey"
	Overridden   Reason = "Overridden"
	UnknownKey   Reason = "UnknownKey"
	NoChart      Reason = "NoChart"
	NotInEffect  Reason = "NotInEffect"
)

// review collects the warnings of one release.
type review struct {
	*compile.Traced
	layers   []*layer
	mask     *mask
	warnings []Warning
}

func (r *review) warn(reason Reason, format string, args ...any) {
	if w := (Warning{reason, fmt.Sprintf(format, args...)}); !slices.Contains(r.warnings, w) {
		r.warnings = append(r.warnings, w)
	}
}

// checkReferences finds the sources, and the parts of them, that were not merged.
func (r *review) checkReferences() {
	for _, ref := range r.References {
		switch keys := slices.Concat(ref.Keys, ref.BinaryKeys); {
		case ref.Unseen:
			r.warn(UnseenLayer, "%s is in cluster %s, where it cannot be read from here; what it sets is not shown", ref.Ref, ref.Cluster)
		case !ref.Found:
		case r.HelmRelease:
			if !slices.Contains(keys, ref.Key) {
				r.warn(UnreadKey, "%s has no key %s%s", ref.Ref, ref.Key, otherKeys(keys))
			}
			r.checkOtherKeys(ref, keys)
		case len(ref.BinaryKeys) > 0:
			r.warn(UnreadKey, "%s has %s under binaryData, which is not read; move it to data", ref.Ref, strings.Join(ref.BinaryKeys, ", "))
		case len(keys) == 0:
			r.warn(UnreadKey, "%s has no data", ref.Ref)
		}
	}
}

func otherKeys(keys []string) string {
	if len(keys) == 0 {
		return ""
	}
	return ", only " + strings.Join(keys, ", ") + "; rename the key or set valuesKey"
}

// checkOtherKeys looks for values files beside the one that is read. A source of single values has other keys for other readers.
func (r *review) checkOtherKeys(ref compile.Reference, keys []string) {
	if ref.TargetPath != "" || !slices.Contains(keys, ref.Key) {
		return
	}
	for _, key := range keys {
		read := slices.ContainsFunc(r.References, func(other compile.Reference) bool { return other.Ref == ref.Ref && other.Key == key })
		if !read && (strings.HasSuffix(key, ".yaml") || strings.HasSuffix(key, ".yml")) {
			r.warn(UnreadKey, "%s, key %s is not read: a HelmRelease reads only the key that valuesKey names", ref.Ref, key)
		}
	}
}

// hubAction is a template action that is meant for the hub. A chart's own are none of its business.
var hubAction = regexp.MustCompile(
	`\{\{[^}]*?(?:\B\.(?:Cluster|Facts|MgmtResources|Resources?|MatchingResources?|CloudEvents?|InfrastructureProvider|KubeadmControlPlane)|\bget(?:Resource|Field))\b`)

func (r *review) checkTexts() {
	for _, l := range r.layers {
		for path, value := range leaves(l.values) {
			if hubAction.MatchString(fmt.Sprint(value)) && !l.chart {
				r.warn(NotRendered, "%s: %s holds a template that reaches the chart as it is; %s", l.name, r.mask.path(path), r.remedy(l))
			}
		}
		var document yamlv3.Node
		if yamlv3.Unmarshal([]byte(l.text), &document) == nil {
			r.checkDuplicates(l, nil, &document)
		}
	}
}

func (r *review) remedy(l *layer) string {
	ref := l.reference
	switch {
	case r.HelmRelease && (ref == nil || ref.Delivered):
		return "give the source that delivers it the annotation " + names.TemplateAnnotation
	case r.HelmRelease:
		return "the valuesFrom of a HelmRelease are never rendered"
	case ref == nil || ref.Rendered:
		return "it is escaped, or it reads an event and its source lacks the annotation " + names.InstantiateAnnotation
	}
	annotation := names.TemplateAnnotation
	for _, key := range slices.Sorted(maps.Keys(ref.Annotations)) {
		if suggest.Nearest(key, []string{annotation}) != "" {
			return fmt.Sprintf("its annotation %s has to be %s", key, annotation)
		}
	}
	if r.Owner.Kind == libv1.EventTriggerKind {
		annotation += ", or to read the event " + names.InstantiateAnnotation
	}
	return "give it the annotation " + annotation
}

// checkDuplicates finds a key that stands twice in one map, of which only the last counts.
func (r *review) checkDuplicates(l *layer, path []string, node *yamlv3.Node) {
	if node.Kind != yamlv3.MappingNode {
		for _, child := range node.Content {
			r.checkDuplicates(l, path, child)
		}
		return
	}
	lines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		below := append(slices.Clip(path), key.Value)
		if first, twice := lines[key.Value]; twice && key.Kind == yamlv3.ScalarNode && key.Value != "<<" {
			r.warn(DuplicateKey, "%s: %s stands on lines %d and %d, and the first is dropped", l.name, r.mask.path(below), first, key.Line)
		}
		lines[key.Value] = key.Line
		r.checkDuplicates(l, below, pair[1])
	}
}

// checkOrder finds the values that lose where a reader would expect them to win.
func (r *review) checkOrder(settings []setting) {
	for _, s := range settings {
		for _, lost := range s.overridden {
			switch {
			case lost.chart && s.value != nil && len(lost.path) == len(s.path) && !isMap(s.value) && isMap(lost.value) && len(lost.value.(tree)) > 0:
				r.warn(Overridden, "%s: %s is not a map, and the chart's default is one", s.name, r.mask.path(s.path))
			case lost.reference == nil || same(lost.value, s.value):
			case s.reference == nil:
				r.warn(Overridden, "%s: %s loses to the inline values, which in a HelmRelease beat valuesFrom", lost.name, r.mask.path(lost.path))
			case !r.HelmRelease && lost.position > s.position:
				r.warn(Overridden, "%s: %s loses to %s, which is listed earlier but is a template; give both the annotation %s",
					lost.name, r.mask.path(lost.path), s.reference.Ref, names.TemplateAnnotation)
			}
		}
	}
	for _, l := range r.layers {
		if !l.chart {
			r.checkShapes(l)
		}
	}
}

// checkShapes finds the values that went because another layer has a map for a scalar, or the reverse.
func (r *review) checkShapes(l *layer) {
	for path, value := range leaves(l.values) {
		switch final, depth := lookup(r.Values, path); {
		case value == nil || isMap(value) || (depth > 0 && final == nil):
		case depth < len(path):
			r.warn(Overridden, "%s: %s is dropped, since a stronger layer replaces the map that holds it", l.name, r.mask.path(path))
		case isMap(final):
			r.warn(Overridden, "%s: %s is dropped, since a stronger layer has a map there", l.name, r.mask.path(path))
		}
	}
}

// checkAgainst finds the values that the chart will not read.
func (r *review) checkAgainst(c *chart, settings []setting) {
	c.vocabulary.learnStrings(nil, r.Values)
	var documents []tree
	for _, l := range c.defaults {
		documents = append(documents, l.values)
	}
	effective := release.MergeValues(append(documents, r.Values)...)
	for _, s := range settings {
		if s.chart {
			continue
		}
		switch depth, meant := c.vocabulary.unknown(s.path); {
		case meant != "":
			r.warn(UnknownKey, "%s: chart %s does not know %s; did you mean %s?", s.name, c.title, r.mask.path(s.path[:depth]), meant)
		case depth > 0:
			r.warn(UnknownKey, "%s: chart %s does not know %s", s.name, c.title, r.mask.path(s.path[:depth]))
		}
		for _, sub := range c.subcharts {
			r.checkSubchart(sub, s, effective)
		}
	}
}

func (r *review) checkSubchart(sub subchart, s setting, effective tree) {
	if len(s.path) <= len(sub.path) || !slices.Equal(s.path[:len(sub.path)], sub.path) {
		return
	}
	if off := sub.disabledBy(effective); off != nil && !slices.Equal(off, s.path) {
		r.warn(NotInEffect, "%s: the values under %s are for a subchart that is off, because %s is false", s.name, r.mask.path(sub.path), r.mask.path(off))
	}
	if within := s.path[len(sub.path):]; within[0] == globalKey {
		if value, depth := lookup(effective, within); depth == len(within) && !same(value, s.value) {
			r.warn(Overridden, "%s: %s loses to %s, since a parent's globals beat a subchart's", s.name, r.mask.path(s.path), r.mask.path(within))
		}
	}
}

// checkEffect finds the settings under which these values are not the release's.
func (r *review) checkEffect() {
	switch r.Policy.SyncMode {
	case libv1.SyncModeOneTime:
		r.warn(NotInEffect, "syncMode is OneTime, so a cluster keeps the values that it got first")
	case libv1.SyncModeDryRun:
		r.warn(NotInEffect, "syncMode is DryRun, so nothing is deployed")
	}
	switch {
	case r.Release.Options.Uninstall:
		r.warn(NotInEffect, "helmChartAction is Uninstall")
	case r.Release.Spec.Suspend:
		r.warn(NotInEffect, "the HelmRelease is suspended")
	case r.Release.Settings().GetUpgrade().PreserveValues:
		r.warn(NotInEffect, "an upgrade reuses earlier values, which are not shown and outlast their removal from a layer")
	}
}
