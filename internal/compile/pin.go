package compile

import (
	"bytes"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/netguard"
	"github.com/pennant-fleet/pennant/internal/revision"
	"github.com/pennant-fleet/pennant/internal/source"
)

// Pin is what a source held at one moment.
type Pin struct {
	// Source names it for people.
	Source string
	// Digest is equal for content that deploys the same. It is empty if the source does not exist.
	Digest string

	data   *Data
	object Object
	chart  *source.Chart
	files  *source.Files
}

// Read is one use of a source by a promotion's stage.
type Read struct {
	// Key finds the source in a revision. Its form is part of the stored format.
	Key string
	// Path, if set, is the only part of an artifact that is used.
	Path string
	// Fields, if set, are the only parts of an object whose change counts.
	Fields []string
	// Live is the digest of what the source held then, whatever the revision holds. It is empty if that is unknown.
	Live string
	// Probe returns what the source holds now.
	Probe func(Inputs) (*Pin, error)
}

func dataRead(ref assignment.Ref) Read {
	return Read{Key: "data/" + ref.Kind + "/" + ref.Namespace + "/" + ref.Name, Probe: func(in Inputs) (*Pin, error) {
		pin := &Pin{Source: ref.String(), data: in.Data(ref)}
		if pin.data != nil {
			pin.Digest = digest.Of(pin.data.digest, pin.data.secretType, directives(pin.data.annotations))
		}
		return pin, nil
	}}
}

// directives returns the annotations that say how a source is deployed.
func directives(annotations map[string]string) map[string]string {
	kept := map[string]string{}
	for key, value := range annotations {
		if strings.HasPrefix(key, "projectsveltos.io/") {
			kept[key] = value
		}
	}
	return kept
}

func objectRead(kind schema.GroupVersionKind, key types.NamespacedName) Read {
	ref := assignment.Ref{Kind: kind.Kind, Namespace: key.Namespace, Name: key.Name}
	return Read{Key: "object/" + kind.GroupVersion().String() + "/" + kind.Kind + "/" + key.String(), Probe: func(in Inputs) (*Pin, error) {
		object, err := in.Object(kind, key)
		pin := &Pin{Source: ref.String(), object: object}
		if object != nil {
			pin.Digest = objectDigest(object)
		}
		return pin, err
	}}
}

// objectDigest leaves out what changes when a controller merely looks at an object again.
func objectDigest(object Object) string {
	u := &unstructured.Unstructured{Object: object}
	annotations := u.GetAnnotations()
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	switch {
	case u.GetKind() == sourcev1.HelmRepositoryKind:
		// Its artifact is the index of every chart.
		return digest.Of(object["spec"])
	case u.GroupVersionKind().Group == sourcev1.GroupVersion.Group:
		return digest.Of(object["spec"], artifactOf(object).Digest)
	}
	return digest.Of(object["data"], object["binaryData"], object["type"], u.GetLabels(), annotations)
}

func artifactOf(object Object) (request source.ArtifactRequest) {
	request.URL, _, _ = unstructured.NestedString(object, "status", "artifact", "url")
	request.Digest, _, _ = unstructured.NestedString(object, "status", "artifact", "digest")
	return request
}

func artifactKey(ref assignment.Ref) string {
	return "artifact/" + ref.Kind + "/" + ref.Namespace + "/" + ref.Name
}

// artifactGuard returns what the address of a source's artifact has to pass.
type artifactGuard func(ref assignment.Ref, address string) (*netguard.Guard, error)

// artifactRead takes a Flux source together with its files, since Flux keeps no old artifact for long.
func artifactRead(kind schema.GroupVersionKind, key types.NamespacedName, guard artifactGuard) Read {
	ref := assignment.Ref{Kind: kind.Kind, Namespace: key.Namespace, Name: key.Name}
	return Read{Key: artifactKey(ref), Probe: func(in Inputs) (pin *Pin, err error) {
		pin = &Pin{Source: ref.String()}
		if pin.object, err = in.Object(kind, key); pin.object == nil {
			return pin, err
		}
		request := artifactOf(pin.object)
		if request.URL == "" {
			return pin, waitingError("it has no artifact yet")
		}
		if request.Guard, err = guard(ref, request.URL); err != nil {
			return pin, err
		}
		pin.Digest = digest.Of(request.Digest, pin.directives())
		pin.files, err = in.Artifact(request)
		return pin, err
	}}
}

func (p *Pin) directives() map[string]string {
	return directives((&unstructured.Unstructured{Object: p.object}).GetAnnotations())
}

// chartRead leaves credentials and keys out of the key, so that rotating them resolves no range anew.
func chartRead(r source.ChartRequest) Read {
	key := digest.Of(r.RepositoryURL, r.Name, r.Version, r.Tag, r.Digest, r.Interval, r.Keyring != nil, r.CosignKeys != nil)
	return Read{Key: "chart/" + key, Probe: func(in Inputs) (*Pin, error) {
		chart, err := in.Chart(r)
		if err != nil {
			return &Pin{}, err
		}
		return &Pin{Source: "chart " + r.Name + " " + chart.Version, Digest: chart.Digest, chart: chart}, nil
	}}
}

// remoteRead keeps apart what different Secrets sign in for: a server may answer each in its own way.
func remoteRead(r source.RemoteRequest, credentials assignment.Ref) Read {
	return Read{Key: "url/" + digest.Of(r.URL, r.Interval, credentials), Probe: func(in Inputs) (*Pin, error) {
		files, err := in.Remote(r)
		if err != nil {
			return &Pin{}, err
		}
		pin := &Pin{Source: urlKind, Digest: files.Digest(), files: files}
		if parsed, err := url.Parse(r.URL); err == nil {
			parsed.User, parsed.RawQuery, parsed.Fragment = nil, "", ""
			pin.Source += " " + parsed.String()
		}
		return pin, nil
	}}
}

// Part names how much of the source the read depends on. It is empty for all of it.
func (r Read) Part() string { return r.Path + strings.Join(r.Fields, ",") }

// Same reports whether two states of the source are alike in the part that the read depends on.
func (r Read) Same(a, b *Pin) bool {
	switch {
	case r.Path != "":
		return a.sameUnder(b, r.Path)
	case len(r.Fields) > 0 && a.object != nil && b.object != nil:
		watched := libv1.TemplateResourceRef{WatchFields: r.Fields}
		return digest.Of(watchedPart(a.object, watched)) == digest.Of(watchedPart(b.object, watched))
	}
	return a.Digest == b.Digest
}

// sameUnder reports whether two states of an artifact deploy the same from a path.
func (p *Pin) sameUnder(other *Pin, path string) bool {
	if p.files == nil || other.files == nil || !maps.Equal(p.directives(), other.directives()) {
		return false
	}
	ours, ourErr := p.files.Under(path)
	theirs, theirErr := other.files.Under(path)
	return (ourErr == nil) == (theirErr == nil) &&
		slices.EqualFunc(ours, theirs, func(a, b source.File) bool { return a.Path == b.Path && bytes.Equal(a.Data, b.Data) })
}

// Entry returns the pin in its stored form. Its larger content has yet to be put into chunks.
func (p *Pin) Entry() (entry *revision.Entry, err error) {
	entry = &revision.Entry{Source: p.Source, Digest: p.Digest}
	if p.Digest == "" {
		return entry, nil
	}
	body := revision.Body{Object: p.object}
	switch {
	case p.data != nil:
		d := p.data
		body.Data = &revision.Data{Ref: d.ref, Type: d.secretType, Annotations: directives(d.annotations), Values: map[string][]byte{}, Binary: d.binary}
		for _, file := range d.files {
			body.Data.Values[file.Path] = file.Data
		}
	case p.chart != nil:
		body.Chart = &revision.Chart{Name: p.chart.Name, Version: p.chart.Version}
		entry.Archive = assignment.Content{Digest: p.chart.Digest, Unstored: p.chart.Archive}
	case p.files != nil:
		body.Files = &revision.Files{}
		if entry.Archive.Unstored, body.Files.Single, err = p.files.Tar(); err != nil {
			return nil, fmt.Errorf("packing %s: %w", p.Source, err)
		}
		entry.Archive.Digest = digest.Bytes(entry.Archive.Unstored)
	}
	entry.Body, err = assignment.Encode(body, true)
	return entry, err
}

// PinOf reads a stored entry. read returns content from its chunks.
func PinOf(entry *revision.Entry, read func(assignment.Content) ([]byte, error)) (*Pin, error) {
	pin := &Pin{Source: entry.Source, Digest: entry.Digest}
	if entry.Digest == "" {
		return pin, nil
	}
	var parts [2][]byte
	for n, content := range entry.Contents() {
		var held bool
		var err error
		if parts[n], held = content.Held(); !held {
			parts[n], err = read(*content)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Source, err)
		}
	}
	var body revision.Body
	// The decoder's own message can quote the text, which may be a Secret's.
	if json.Unmarshal(parts[0], &body) != nil {
		return nil, fmt.Errorf("%s: its stored form is damaged", entry.Source)
	}
	var err error
	switch pin.object = body.Object; {
	case body.Data != nil:
		d := body.Data
		pin.data = newData(d.Ref.Kind, &metav1.ObjectMeta{Namespace: d.Ref.Namespace, Name: d.Ref.Name, Annotations: d.Annotations}, d.Type, d.Values, d.Binary)
	case body.Chart != nil:
		pin.chart = &source.Chart{Name: body.Chart.Name, Version: body.Chart.Version, Digest: entry.Archive.Digest, Archive: parts[1]}
	case body.Files != nil:
		pin.files, err = source.Untar(parts[1], body.Files.Single)
	}
	return pin, err
}
