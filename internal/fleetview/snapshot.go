package fleetview

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/compile"
)

// Snapshot is a Live fleet at one moment. It is safe for concurrent use, and nothing that it returns may be changed.
type Snapshot struct {
	// Namespace is the one that it is confined to, if any. FellBack means that RBAC did that, and not the user.
	Namespace string
	FellBack  bool
	// Forbidden names the kinds that are left out because the user may not list them.
	Forbidden []string
	// Catalog and Grid are worked out when first asked for, so that a fleet that nobody looks at costs little.
	Catalog func() *compile.Catalog
	Grid    func() *Grid

	view   *View
	direct client.WithWatch
}

func newSnapshot(v *View, direct client.WithWatch, fellBack bool) *Snapshot {
	frozen := &View{client: v.client, host: v.host, scope: v.scope}
	for _, t := range v.tables {
		frozen.tables = append(frozen.tables, &table{kind: t.kind, objects: maps.Clone(t.objects), settled: maps.Clone(t.settled), forbidden: t.forbidden})
	}
	s := &Snapshot{Namespace: v.scope.Namespace, FellBack: fellBack, Forbidden: frozen.forbidden(), view: frozen, direct: direct}
	s.Catalog = sync.OnceValue(frozen.catalog)
	s.Grid = sync.OnceValue(func() *Grid { return newGrid(frozen, s.Catalog()) })
	return s
}

func (v *View) catalog() *compile.Catalog {
	var owners []*compile.Owner
	var sets []*compile.Set
	for _, kindName := range []string{configv1.ClusterProfileKind, configv1.ProfileKind, libv1.EventTriggerKind} {
		for _, o := range v.table(kindName).objects {
			owners = append(owners, compile.NewOwner(o))
		}
	}
	for _, kindName := range []string{libv1.ClusterSetKind, libv1.SetKind} {
		for _, o := range v.table(kindName).objects {
			sets = append(sets, compile.NewSet(o))
		}
	}
	return compile.NewCatalog(owners, nil, sets...)
}

// Promotions returns the ClusterPromotions by name.
func (s *Snapshot) Promotions() []*configv1.ClusterPromotion {
	return all[*configv1.ClusterPromotion](s.view)
}

// Cluster returns a View of one cluster. It reads the whole AgentReport, of which a Snapshot keeps only an extract.
func (s *Snapshot) Cluster(ctx context.Context, key client.ObjectKey) (*View, error) {
	v := &View{client: s.view.client, host: s.view.host, scope: Scope{Namespace: key.Namespace, Name: key.Name}}
	for _, t := range s.view.tables {
		if !t.perCluster {
			v.tables = append(v.tables, t)
			continue
		}
		own := newTable(t.kind)
		if own.lean = false; t.lean && !t.forbidden {
			if err := v.list(ctx, own); err != nil {
				return nil, v.explain(t.kind, err)
			}
		} else if o, found := t.objects[key]; found {
			own.objects[key] = o
		}
		v.tables = append(v.tables, own)
	}
	return v, nil
}

// Client reads typed profiles, triggers, promotions and sets from the Snapshot, ignoring list options, and all else from the server.
func (s *Snapshot) Client() client.WithWatch {
	return snapshotClient{WithWatch: s.direct, view: s.view}
}

type snapshotClient struct {
	client.WithWatch
	view *View
}

// holding returns the table that has whole objects of a Go type, or nil.
func (c snapshotClient) holding(object runtime.Object, suffix string) *table {
	for _, t := range c.view.tables {
		if t.gvk.Kind != pennantv1.AgentReportKind && reflect.TypeOf(object).Elem().Name() == t.gvk.Kind+suffix {
			return t
		}
	}
	return nil
}

func (t *table) resource() schema.GroupResource {
	plural, _ := meta.UnsafeGuessKindToResource(t.gvk)
	return plural.GroupResource()
}

func (t *table) refusal() error {
	return apierrors.NewForbidden(t.resource(), "", errors.New("you may not list them"))
}

func (c snapshotClient) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	t := c.holding(object, "")
	switch {
	case t == nil:
		return c.WithWatch.Get(ctx, key, object, options...)
	case t.forbidden:
		return t.refusal()
	case t.objects[key] == nil:
		return apierrors.NewNotFound(t.resource(), key.Name)
	}
	reflect.ValueOf(object).Elem().Set(reflect.ValueOf(t.objects[key].DeepCopyObject()).Elem())
	return nil
}

func (c snapshotClient) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	t := c.holding(list, "List")
	switch {
	case t == nil:
		return c.WithWatch.List(ctx, list, options...)
	case t.forbidden:
		return t.refusal()
	}
	items := make([]runtime.Object, 0, len(t.objects))
	for _, o := range t.objects {
		items = append(items, o.DeepCopyObject())
	}
	if err := meta.SetList(list, items); err != nil {
		return fmt.Errorf("listing %s objects: %w", t.gvk.Kind, err)
	}
	return nil
}
