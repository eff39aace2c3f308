package explain

import (
	"context"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/apischema"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/offline"
)

// ValuesOnHub is ValuesOf for what a live hub holds, with any charts and sources of surroundings.
// It leaves out what the caller may not read, and says so in the Notes.
func ValuesOnHub(ctx context.Context, engine *offline.Engine, hub client.Reader, surroundings offline.Fleet, query ValuesQuery) (*Values, error) {
	w := &withholder{Reader: hub, home: query.Cluster.Key().Namespace, loading: true}
	var err error
	if surroundings.Hub, err = offline.LoadHub(ctx, w); err != nil {
		return nil, err
	}
	w.loading, query.hub, query.withholder = false, hub, w
	return ValuesOf(ctx, engine, &surroundings, query)
}

// withholder answers for a forbidden Secret with one as an export has it, so that all else still compiles.
type withholder struct {
	client.Reader
	// While loading, a forbidden list is confined to the namespace home, or else empty and named
	// in unlisted. Later lists are a template's, which must not take forbidden for absent.
	loading  bool
	home     string
	unlisted []string

	mu      sync.Mutex
	refused []assignment.Ref
}

func (w *withholder) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	err := w.Reader.List(ctx, list, options...)
	if !w.loading || !apierrors.IsForbidden(err) {
		return err
	}
	kind := strings.TrimSuffix(list.GetObjectKind().GroupVersionKind().Kind, "List")
	if err = w.Reader.List(ctx, list, append(options, client.InNamespace(w.home))...); !apierrors.IsForbidden(err) {
		return err
	}
	w.unlisted = append(w.unlisted, kind+"s")
	return nil
}

func (w *withholder) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	input, isInput := object.(*unstructured.Unstructured)
	isSecret := isInput && input.GroupVersionKind() == corev1.SchemeGroupVersion.WithKind(libv1.SecretKind)
	err := w.Reader.Get(ctx, key, object, options...)
	if !isSecret || !apierrors.IsForbidden(err) {
		return err
	}
	input.SetNamespace(key.Namespace)
	input.SetName(key.Name)
	input.Object["type"], input.Object["data"] = string(names.SourceSecret), tree{"values.yaml": apischema.Withheld}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.refused = append(w.refused, assignment.Ref{Kind: libv1.SecretKind, Namespace: key.Namespace, Name: key.Name})
	return nil
}

// dropOwnersOfWithheld leaves out what was compiled from a stand-in, whose keys and very existence are guesses.
func (q *inquiry) dropOwnersOfWithheld() {
	if q.withholder == nil {
		return
	}
	q.withholder.mu.Lock()
	defer q.withholder.mu.Unlock()
	if kinds := q.withholder.unlisted; len(kinds) > 0 {
		q.notes = append(q.notes, "you may not list "+strings.Join(kinds, ", ")+", so releases that come of them are left out")
	}
	var noted []assignment.Ref
	for _, problem := range q.evaluation.Concerning(q.Cluster) {
		if slices.Contains(q.withholder.refused, problem.Source) && !slices.Contains(noted, problem.Source) {
			noted = append(noted, problem.Source)
			q.notes = append(q.notes, "you may not read "+problem.Source.String()+", so the releases that need it are left out or incomplete")
		}
	}
	q.owners = slices.DeleteFunc(slices.Clone(q.owners), func(owner *compile.Owner) bool {
		return slices.ContainsFunc(offline.References(owner), func(r offline.Reference) bool {
			return r.Kind == libv1.SecretKind && slices.ContainsFunc(q.withholder.refused, r.MayBe)
		})
	})
}
