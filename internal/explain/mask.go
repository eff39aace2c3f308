package explain

import (
	"context"
	"maps"
	"slices"

	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/offline"
)

// Mask says why a value is not shown.
type Mask string

const (
	// MaskSecret hides what is from a Secret, or was made of one.
	MaskSecret Mask = "Secret"
	// MaskUnknown hides what depends on chance, the clock or something withheld, and so is not what a hub delivers.
	MaskUnknown Mask = "Unknown"
)

const hiddenKey = "(secret)"

// shadows holds the traces of the fleet with other secrets, and with other chance. What differs there depends on them.
type shadows map[Mask]*traces

func (q *inquiry) castShadows(ctx context.Context) (shadows, error) {
	cast := shadows{}
	for reason, variation := range map[Mask]offline.Variation{MaskSecret: offline.VarySecrets, MaskUnknown: offline.VaryUnknown} {
		twins := &traces{accept: func(t *compile.Traced) bool { return q.bundles[t.Key] != nil }}
		shadow, err := q.evaluation.Shadow(twins.context(ctx), variation, slices.Collect(maps.Values(q.bundles)))
		if err != nil {
			return nil, err
		} else if shadow != nil {
			cast[reason] = twins
		}
	}
	return cast, nil
}

// mask hides the secret parts of one release.
type mask struct {
	// twins holds the layers that the release has in each shadow. There are none if the decoys broke it.
	twins map[Mask][]*layer
	// hidden holds the keys and names that were made of a secret.
	hidden map[string]bool
}

func (s shadows) maskOf(t *compile.Traced) *mask {
	m := &mask{twins: map[Mask][]*layer{}, hidden: map[string]bool{}}
	for reason, cast := range s {
		m.twins[reason] = nil
		twin := cast.last[traceKey{t.Key, t.Place}]
		if twin == nil || twin.Err != nil {
			continue
		}
		if m.twins[reason] = layersOf(twin.Traced); reason != MaskSecret {
			continue
		}
		own, other := t.Release.Ref(), twin.Release.Ref()
		m.hidden[own.Namespace] = own.Namespace != other.Namespace
		m.hidden[own.Name] = m.hidden[own.Name] || own.Name != other.Name
		for _, l := range layersOf(t) {
			if found := m.twinOf(reason, l); found != nil {
				m.hideKeys(l.values, found.values)
			}
		}
	}
	return m
}

func (m *mask) twinOf(reason Mask, l *layer) *layer {
	twins := m.twins[reason]
	if at := slices.IndexFunc(twins, func(twin *layer) bool { return twin.name == l.name && twin.position == l.position }); at >= 0 {
		return twins[at]
	}
	return nil
}

// hideKeys finds the keys that other secrets replace with others. One that is merely absent stood under a condition.
func (m *mask) hideKeys(own, twin tree) {
	replaced := slices.ContainsFunc(slices.Collect(maps.Keys(twin)), func(key string) bool {
		_, shared := own[key]
		return !shared
	})
	for key, value := range own {
		other, shared := twin[key]
		if !shared && replaced {
			m.hidden[key] = true
		}
		inner, _ := value.(tree)
		otherInner, _ := other.(tree)
		m.hideKeys(inner, otherInner)
	}
}

func (m *mask) key(key string) string {
	if m.hidden[key] {
		return hiddenKey
	}
	return key
}

func (m *mask) keys(path []string) []string {
	shown := make([]string, len(path))
	for n, key := range path {
		shown[n] = m.key(key)
	}
	return shown
}

func (m *mask) path(path []string) string { return dotted(m.keys(path)) }

func (m *mask) setting(c claim) Setting {
	s := Setting{Path: m.path(c.path), Layer: c.name, Default: c.chart, Masked: m.reason(c)}
	if s.Masked == "" {
		s.Value = c.value
	}
	return s
}

func (m *mask) reason(c claim) Mask {
	if c.secret {
		return MaskSecret
	}
	own, _ := lookup(c.values, c.path)
	for _, reason := range []Mask{MaskSecret, MaskUnknown} {
		if _, cast := m.twins[reason]; !cast || c.chart {
			continue
		}
		twin := m.twinOf(reason, c.layer)
		if twin == nil {
			return reason
		}
		if other, depth := lookup(twin.values, c.path); depth != len(c.path) || !same(own, other) {
			return reason
		}
	}
	return ""
}
