package assignment

import (
	"encoding/json"
	"fmt"

	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/paging"
	"github.com/pennant-fleet/pennant/internal/release"
)

// Unit is what one reference or one chart contributes to a feature.
type Unit struct {
	// ID finds the unit again in the next compilation, wherever it moved in its list.
	ID      string      `json:"id"`
	Source  Ref         `json:"source"`
	Options UnitOptions `json:"options,omitzero"`
	// Content is a JSON list of Items.
	Content Content `json:"content,omitzero"`
	// Charts are the archives of the releases among the items.
	Charts []Chart `json:"charts,omitempty"`
	// HandedOver lists HelmReleases, as namespace/name, that the other engine
	// now runs. What is left of them here must go without an uninstall.
	HandedOver []string `json:"handedOver,omitempty"`
	// Missing, if set, says which source is absent or unreadable. The unit is
	// then a placeholder with its last content, which is not applied.
	Missing string `json:"missing,omitempty"`
	Memo    Memo   `json:"memo,omitzero"`
}

// UnitOptions say how a unit's items are applied.
type UnitOptions struct {
	Tier                  int32    `json:"tier,omitempty"`
	Force                 bool     `json:"force,omitempty"`
	SkipNamespaceCreation bool     `json:"skipNamespaceCreation,omitempty"`
	Subresources          []string `json:"subresources,omitempty"`
	// Sensitive is true if the items may hold a Secret's values, which errors must not quote.
	Sensitive bool `json:"sensitive,omitempty"`
	// Confine, if set, is the only namespace that the unit may touch.
	Confine string `json:"confine,omitempty"`
}

// Memo lets the hub reuse a unit's render. Agents ignore it.
type Memo struct {
	// Spec is a digest of what was asked for, and Source of the content that it named.
	Spec   string `json:"spec,omitempty"`
	Source string `json:"source,omitempty"`
	// EventReads and Reads are the paths that the first and second stage read,
	// and Values is a digest of what they found there.
	EventReads []string `json:"eventReads,omitempty"`
	Reads      []string `json:"reads,omitempty"`
	Values     string   `json:"values,omitempty"`
	// Output is the render, if the unit's content differs from it.
	Output Content `json:"output,omitzero"`
	// HelmReleases is true if the render holds any, which an engine has yet to take.
	HelmReleases bool `json:"helmReleases,omitempty"`
	// UsesClock is true if a script read the time, so that the render cannot be reused.
	UsesClock bool `json:"usesClock,omitempty"`
	// Warning is a doubt about the source that did not stop the render.
	Warning string `json:"warning,omitempty"`
}

// Chart is the archive of one release's chart.
type Chart struct {
	// Release is the HelmRelease, as namespace/name.
	Release string `json:"release"`
	// Request is a digest of what was asked of the repository. While it is the
	// same, this archive stands in for a repository that does not answer.
	Request string  `json:"request"`
	Name    string  `json:"name"`
	Version string  `json:"version"`
	Archive Content `json:"archive"`
}

// Contents lists the content that the unit holds or refers to.
func (u *Unit) Contents() []*Content {
	all := []*Content{&u.Content, &u.Memo.Output}
	for i := range u.Charts {
		all = append(all, &u.Charts[i].Archive)
	}
	return all
}

// Item is one object or one Helm release.
type Item struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind,omitempty"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name,omitempty"`
	// File is the key or file of the source that the item came from.
	File    string           `json:"file,omitempty"`
	Object  json.RawMessage  `json:"object,omitempty"`
	Release *release.Release `json:"release,omitempty"`
}

// Content is bytes that are either inline or in chunks.
type Content struct {
	Digest string `json:"digest"`
	// Inline is the JSON itself, if it is small.
	Inline json.RawMessage `json:"inline,omitempty"`
	Chunks []paging.Page   `json:"chunks,omitempty"`
	// Unstored is content that still has to be put into chunks.
	Unstored []byte `json:"-"`
}

const (
	// Content that many clusters share is worth a chunk much sooner than one cluster's own.
	maxInlineShared = 2 << 10
	maxInlineOwn    = 32 << 10
)

// Encode returns value as JSON content.
func Encode(value any, shared bool) (Content, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return Content{}, fmt.Errorf("encoding content: %w", err)
	}
	content := Content{Digest: digest.OfJSON(data)}
	if len(data) > maxInlineOwn || (shared && len(data) > maxInlineShared) {
		content.Unstored = data
	} else {
		content.Inline = data
	}
	return content, nil
}

// Held returns the bytes, if they are at hand without reading chunks.
func (c Content) Held() (data []byte, ok bool) {
	if c.Unstored != nil {
		return c.Unstored, true
	}
	return c.Inline, len(c.Chunks) == 0
}

// DecodeItems reads a unit's content.
func DecodeItems(data []byte) ([]Item, error) {
	var items []Item
	if len(data) == 0 {
		return nil, nil
	}
	if err := json.Unmarshal(data, &items); err != nil {
		return nil, fmt.Errorf("decoding a unit's content: %w", err)
	}
	return items, nil
}

// ReleaseID identifies a HelmRelease in Unit.HandedOver and Chart.Release.
func ReleaseID(namespace, name string) string { return namespace + "/" + name }
