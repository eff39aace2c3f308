// Package revision is the stored format of a promotion's revision: what the
// promotion asked for, and what each of its sources held.
package revision

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/paging"
	"github.com/pennant-fleet/pennant/internal/promotion"
)

// SecretType is that of a revision's root, which lies in the hub's namespace.
const SecretType corev1.SecretType = "pennant.dev/revision"

// SecretName names a revision's root.
func SecretName(id promotion.ID) string {
	return names.Joined("pennant-revision", id.Promotion, strconv.FormatInt(id.Number, 10))
}

// Document is one revision. It gains entries, and never changes one.
type Document = paging.Document[Header, Entry]

// Format reads and writes Documents.
func Format() paging.Format[Header, Entry] {
	return paging.Format[Header, Entry]{Name: "revision", Version: 1}
}

// Header is what the promotion asked for.
type Header struct {
	promotion.Content
	// Causes lists the first inputs whose change made the revision.
	Causes []string `json:"causes,omitempty"`
}

// Entry is what one source held.
type Entry struct {
	// Source names it for people.
	Source string `json:"source"`
	// Digest is equal for content that deploys the same. It is empty if the source did not exist.
	Digest string `json:"digest,omitempty"`
	// Body is a Body in JSON.
	Body assignment.Content `json:"body,omitzero"`
	// Archive is a packed chart, or a tar archive of files.
	Archive assignment.Content `json:"archive,omitzero"`
}

// Contents lists the content that the entry holds or refers to.
func (e *Entry) Contents() []*assignment.Content { return []*assignment.Content{&e.Body, &e.Archive} }

// Body is all of a source but its archive.
type Body struct {
	Data *Data `json:"data,omitempty"`
	// Object is a Flux source, or an object that templates read.
	Object map[string]any `json:"object,omitempty"`
	Chart  *Chart         `json:"chart,omitempty"`
	Files  *Files         `json:"files,omitempty"`
}

// Data is a ConfigMap or Secret.
type Data struct {
	Ref         assignment.Ref    `json:"ref"`
	Type        corev1.SecretType `json:"type,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
	Values      map[string][]byte `json:"values"`
	Binary      map[string][]byte `json:"binary"`
}

// Chart says that the archive is a chart.
type Chart struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// Files says that the archive holds the files of an artifact or URL.
type Files struct {
	// Single names a file that is a manifest because it was served alone.
	Single string `json:"single,omitempty"`
}
