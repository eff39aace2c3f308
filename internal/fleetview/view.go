// Package fleetview answers "how is the fleet?" from the status that hub and
// agents publish. It only reads, and its queries read no Secrets. Text in its results
// comes from clusters as it is: whoever displays it must escape it.
package fleetview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/scheme"
)

const (
	pageSize    = 500
	pageTimeout = 30 * time.Second
)

// Scope narrows a View. The zero value is the whole fleet.
type Scope struct {
	// Namespace limits clusters and namespaced profiles.
	Namespace string
	// Name and Selector limit clusters.
	Name     string
	Selector labels.Selector
}

// View is a copy of the objects that describe a fleet. It is not safe for concurrent use.
type View struct {
	client client.WithWatch
	host   string
	scope  Scope
	kinds  []kind
	tables []*table
}

// table holds the objects of one kind.
type table struct {
	kind
	objects map[client.ObjectKey]client.Object
	// settled holds what a lean table has cut from each AgentReport.
	settled         map[client.ObjectKey][]ownerHandle
	resourceVersion string
	forbidden       bool
}

// Load reads the fleet from the management cluster.
func Load(ctx context.Context, config *rest.Config, scope Scope) (*View, error) {
	v, err := newView(config, scope, kinds())
	if err != nil {
		return nil, err
	}
	if err := v.load(ctx); err != nil {
		return nil, err
	}
	return v, nil
}

func newView(config *rest.Config, scope Scope, kinds []kind) (*View, error) {
	c, err := client.NewWithWatch(config, client.Options{Scheme: scheme.New(), Mapper: fixedMapper()})
	if err != nil {
		return nil, fmt.Errorf("connecting to %s: %w", config.Host, err)
	}
	return &View{client: c, host: config.Host, scope: scope, kinds: kinds}, nil
}

func newTable(k kind) *table {
	return &table{kind: k, objects: map[client.ObjectKey]client.Object{}, settled: map[client.ObjectKey][]ownerHandle{}}
}

func (v *View) load(ctx context.Context) error {
	v.tables = nil
	for _, k := range v.kinds {
		t := newTable(k)
		err := v.list(ctx, t)
		// Someone confined to a namespace may still see their own clusters.
		t.forbidden = apierrors.IsForbidden(err) && !k.required
		if err != nil && !t.forbidden {
			return v.explain(k, err)
		}
		v.tables = append(v.tables, t)
	}
	return nil
}

func (v *View) list(ctx context.Context, t *table) error {
	for next := ""; ; {
		page := t.newList()
		pageCtx, cancel := context.WithTimeout(ctx, pageTimeout)
		err := v.client.List(pageCtx, page, t.options(v.scope), client.Limit(pageSize), client.Continue(next))
		cancel()
		if err != nil {
			return err
		}
		err = meta.EachListItemWithAlloc(page, func(o runtime.Object) error {
			t.put(o.(client.Object))
			return nil
		})
		t.resourceVersion, next = page.GetResourceVersion(), page.GetContinue()
		if err != nil || next == "" {
			return err
		}
	}
}

func (t *table) put(o client.Object) {
	o.SetManagedFields(nil)
	key := client.ObjectKeyFromObject(o)
	t.objects[key] = o
	if report, isReport := o.(*pennantv1.AgentReport); isReport {
		if assignment.ListResults(&report.Status); t.lean {
			t.settled[key] = thin(report)
		}
	}
}

func (t *table) remove(o client.Object) {
	key := client.ObjectKeyFromObject(o)
	delete(t.objects, key)
	delete(t.settled, key)
}

// table returns an empty one for a kind that the View does not hold.
func (v *View) table(kindName string) *table {
	for _, t := range v.tables {
		if t.gvk.Kind == kindName {
			return t
		}
	}
	return &table{}
}

func (v *View) explain(k kind, err error) error {
	var transport *url.Error
	switch {
	case apierrors.IsNotFound(err):
		return fmt.Errorf("%s does not serve %s: choose the management cluster with --kubeconfig or --context, or install Pennant's CRDs (config/crd) there",
			v.host, k.gvk.GroupKind())
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("%s refuses the kubeconfig's credentials: %w", v.host, err)
	case errors.As(err, &transport):
		return fmt.Errorf("cannot reach the management cluster at %s: %w", v.host, transport.Err)
	default:
		return fmt.Errorf("reading %s objects from %s: %w", k.gvk.Kind, v.host, err)
	}
}

// all returns the objects of type T, by namespace and name.
func all[T client.Object](v *View) []T {
	var found []T
	for _, t := range v.tables {
		for _, o := range t.objects {
			typed, ok := o.(T)
			if !ok {
				break
			}
			found = append(found, typed)
		}
	}
	slices.SortFunc(found, func(a, b T) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return found
}
