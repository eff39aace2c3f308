// Package preview turns what an evaluation delivers into documents that may be
// shown: charts are expanded on request, and what is secret or unknown is hidden.
package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/mask"
	"github.com/pennant-fleet/pennant/internal/offline"
)

// Options say how much to show.
type Options struct {
	// ExpandCharts shows the objects of each release of the builtin engine.
	ExpandCharts bool
	ShowSecrets  bool
}

// Document is one object.
type Document struct {
	// ID may hold secrets, and is only for telling objects apart.
	ID offline.ID
	// Object has a mask.Hidden for each value that is not to be shown.
	Object map[string]any
	// Hook is true for a chart's hook, and Kept for an object that Helm does not remove.
	Hook, Kept bool
}

// Title returns the kind, namespace and name as they may be shown.
func (d Document) Title() assignment.Ref {
	metadata, _ := d.Object["metadata"].(map[string]any)
	ref := assignment.Ref{Kind: fmt.Sprint(d.Object["kind"]), Namespace: d.ID.Namespace, Name: fmt.Sprint(metadata["name"])}
	if namespace := metadata["namespace"]; namespace != nil && namespace != "" && d.ID.Namespace != "" {
		ref.Namespace = fmt.Sprint(namespace)
	}
	return ref
}

// Previewer shows the items of some bundles. It is safe for concurrent use.
type Previewer struct {
	Options
	engine     *offline.Engine
	evaluation *offline.Evaluation
	// secrets and unknowns are the shadows. One that could not differ is nil.
	secrets, unknowns *offline.Evaluation
	expansions        offline.Memo[expansionKey, *expansion]
}

// New returns a Previewer for the items of the bundles, and for no others.
func New(ctx context.Context, engine *offline.Engine, e *offline.Evaluation, bundles []*assignment.Bundle, options Options) (*Previewer, error) {
	p := &Previewer{Options: options, engine: engine, evaluation: e}
	var err error
	if p.unknowns, err = e.Shadow(ctx, offline.VaryUnknown, bundles); err == nil && !options.ShowSecrets {
		p.secrets, err = e.Shadow(ctx, offline.VarySecrets, bundles)
	}
	return p, err
}

// Subject is an item with all that decides how it is shown.
type Subject struct {
	Key
	// secret and unknown are the item in the shadows. They have no Content where a shadow failed to give it.
	item, secret, unknown offline.Item
}

// Key is equal for subjects that are shown alike.
type Key struct {
	content, inSecret, inUnknown *offline.Content
	kubeVersion                  string
}

// Subject prepares an item.
func (p *Previewer) Subject(item offline.Item) Subject {
	s := Subject{item: item, secret: p.counterpart(p.secrets, item), unknown: p.counterpart(p.unknowns, item)}
	s.Key = Key{content: item.Content, inSecret: s.secret.Content, inUnknown: s.unknown.Content}
	if cluster := p.evaluation.Cluster(item.Bundle.Executor); p.ExpandCharts && item.Release != nil && cluster != nil {
		s.kubeVersion = cluster.Status.Version
	}
	return s
}

// counterpart goes by the item's place if its unit has as many in the shadow, because its name may be what varies.
func (p *Previewer) counterpart(shadow *offline.Evaluation, item offline.Item) offline.Item {
	if shadow == nil {
		return item
	}
	b := shadow.Bundle(item.Bundle.Origin, item.Bundle.Executor, item.Bundle.Key)
	feature := b.Feature(item.Feature.Name)
	if feature == nil {
		return offline.Item{}
	}
	at := slices.IndexFunc(feature.Units, func(u assignment.Unit) bool { return u.ID == item.Unit.ID && u.Missing == "" })
	if at < 0 {
		return offline.Item{}
	}
	others := p.engine.Contents(&feature.Units[at])
	index := item.Index
	if len(others) != len(p.engine.Contents(item.Unit)) || others[index].ID.Kind != item.ID.Kind {
		index = slices.IndexFunc(others, func(c *offline.Content) bool { return c.ID == item.ID })
	}
	if index < 0 {
		return offline.Item{}
	}
	return offline.Item{Content: others[index], Bundle: b, Feature: feature, Unit: &feature.Units[at], Index: index}
}

// Document returns the object, or the HelmRelease that stands for a release.
func (p *Previewer) Document(s Subject) Document {
	object := p.engine.Manifest(s.item)
	against := func(shadow offline.Item, reason mask.Reason) {
		switch {
		case shadow.Content == nil:
			object = mask.Object(object, nil, reason)
		case !shadow.Equal(s.item.Content):
			object = mask.Object(object, p.engine.Manifest(shadow), reason)
		}
	}
	against(s.unknown, mask.Unknown)
	against(s.secret, mask.Secret)
	return p.finish(Document{ID: s.item.ID, Object: object})
}

func (p *Previewer) finish(d Document) Document {
	if !p.ShowSecrets {
		d.Object = mask.SecretData(d.Object)
	}
	return d
}

// Expands reports whether Expand is for that item.
func (p *Previewer) Expands(item offline.Item) bool {
	return p.ExpandCharts && item.Release != nil && !item.Uninstalls()
}

// Expand returns the objects of a release. The problem, if it has a Message, is why they are missing or in doubt.
func (p *Previewer) Expand(ctx context.Context, s Subject) ([]Document, offline.Problem) {
	x := p.expand(ctx, s.item, s.kubeVersion, false)
	problem := p.problemOf(s, x)
	if x.err != nil {
		return nil, problem
	}
	documents := p.documents(s.item, x)
	against := func(shadow offline.Item, skew bool, reason mask.Reason) {
		var others []Document
		if shadow.Content != nil && shadow.Release != nil {
			if shadow.Equal(s.item.Content) && !skew {
				return
			}
			others = p.documents(shadow, p.expand(ctx, shadow, s.kubeVersion, skew))
		}
		for i, d := range documents {
			documents[i].Object = mask.Object(d.Object, counterpartIn(others, d, i, len(documents)), reason)
		}
	}
	against(s.unknown, x.volatile, mask.Unknown)
	against(s.secret, false, mask.Secret)
	for i := range documents {
		documents[i] = p.finish(documents[i])
	}
	return documents, problem
}

func counterpartIn(others []Document, d Document, index, count int) map[string]any {
	if len(others) != count || others[index].ID.Kind != d.ID.Kind {
		index = slices.IndexFunc(others, func(other Document) bool { return other.ID == d.ID })
	}
	if index < 0 {
		return nil
	}
	return others[index].Object
}

var errNoArchive = errors.New("its chart is not at hand; give it with --charts, or allow the download with --network")

func (p *Previewer) expand(ctx context.Context, item offline.Item, kubeVersion string, skew bool) *expansion {
	archive := p.engine.ChartOf(item).Archive
	if archive == nil {
		return &expansion{err: errNoArchive}
	}
	return p.expansions.Get(keyOf(item.Release, kubeVersion, skew), func() *expansion { return expand(ctx, archive, item.Release, kubeVersion, skew) })
}

func (p *Previewer) problemOf(s Subject, x *expansion) offline.Problem {
	problem := offline.Problem{Severity: offline.Error}
	differs := func(shadow offline.Item) bool { return shadow.Content == nil || !shadow.Equal(s.item.Content) }
	switch {
	case errors.Is(x.err, errNoArchive):
		problem.Message = x.err.Error()
	case x.err != nil && differs(s.unknown):
		problem.Severity, problem.Message = offline.Unknown, "the chart does not render without the values that are unknown"
	case x.err != nil && differs(s.secret):
		problem.Message = "the chart does not render; its error may quote a Secret, so see it with 'pennant render --expand-charts --show-secrets'"
	case x.err != nil:
		problem.Message = x.err.Error()
	case x.looksUp:
		problem.Severity, problem.Message = offline.Unknown, "the chart looks up live objects, and is shown as if it found none"
	default:
		return problem
	}
	problem.Message = assignment.Brief("release " + p.Document(s).Title().Name + ": " + problem.Message)
	return problem
}

func (p *Previewer) documents(item offline.Item, x *expansion) []Document {
	var documents []Document
	for i, o := range slices.Concat(x.crds, x.objects) {
		documents = append(documents, Document{
			ID: p.idOf(o, item.Release.Spec.TargetNamespace), Object: o.Object,
			Hook: o.GetAnnotations()[hookAnnotation] != "", Kept: i < len(x.crds) || o.GetAnnotations()[policyAnnotation] == "keep",
		})
	}
	return documents
}

func (p *Previewer) idOf(o *unstructured.Unstructured, namespace string) offline.ID {
	return p.engine.NewContent(assignment.Item{APIVersion: o.GetAPIVersion(), Kind: o.GetKind(), Namespace: cmp.Or(o.GetNamespace(), namespace), Name: o.GetName()}).ID
}
