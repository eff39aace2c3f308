package inventory

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/paging"
)

// ErrSuperseded means that the stored inventory is not the one that was last
// read or written. The agent has to start again from the stored one.
var ErrSuperseded = errors.New("somebody else has written it")

// pageLabel ties a page to its root, so that pages which a crash left behind are found.
const pageLabel = "pennant.dev/inventory"

// store is the stored side of an Inventory. Only the holder of turn uses it.
type store struct {
	turn       chan struct{}
	superseded chan struct{}

	core            corev1client.CoreV1Interface
	cluster         assignment.Cluster
	namespace, name string

	document *paging.Document[header, storedBundle]
	values   map[string]*storedBundle
	// resourceVersion is empty while the root does not exist.
	resourceVersion string
	flushed         int
}

// Open reads a registration's inventory from a namespace of its cluster. One that does not exist is empty.
func Open(ctx context.Context, core corev1client.CoreV1Interface, namespace string, cluster types.NamespacedName) (*Inventory, error) {
	s := &store{
		turn: make(chan struct{}, 1), superseded: make(chan struct{}), values: map[string]*storedBundle{},
		core: core, cluster: assignment.ClusterOf(cluster), namespace: namespace, name: names.Inventory(cluster),
	}
	root, err := core.Secrets(namespace).Get(ctx, s.name, metav1.GetOptions{})
	if err == nil {
		s.resourceVersion = root.ResourceVersion
		s.document, err = format().Open(ctx, root.Data, nil, s.getPage)
	}
	if client.IgnoreNotFound(err) != nil {
		return nil, s.describe(err)
	}

	v := &Inventory{store: s, holders: map[ID]*holding{}, bundles: map[string]*bundle{}, tenants: map[string]map[string]int{}, dirty: map[string]bool{}}
	for key, b := range s.document.Entries().All() {
		s.values[key] = b
		for _, f := range b.Features {
			owner := Owner{Bundle: key, Feature: f.Name}
			v.SetApplied(owner, b.Name, f.Applied)
			for _, entry := range f.Entries {
				if entry != nil {
					v.Hold(owner, b.Name, *entry)
				}
			}
		}
	}
	s.flushed = v.changes
	clear(v.dirty)
	return v, nil
}

// Superseded is closed once a Flush has met ErrSuperseded.
func (v *Inventory) Superseded() <-chan struct{} { return v.store.superseded }

// Flush returns once all earlier changes are stored. Concurrent calls share writes.
func (v *Inventory) Flush(ctx context.Context) error {
	s := v.store
	v.mu.Lock()
	needed := v.changes
	v.mu.Unlock()
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case <-s.superseded:
		return s.describe(ErrSuperseded)
	default:
	}
	if s.flushed >= needed {
		return nil
	}
	changes := v.snapshot(s.values)
	if err := s.write(kube.Bookkeeping(ctx)); err != nil {
		return s.describe(err)
	}
	s.flushed = changes
	return nil
}

// snapshot brings values up to date, and returns the number of changes that they then include.
func (v *Inventory) snapshot(values map[string]*storedBundle) int {
	v.mu.Lock()
	defer v.mu.Unlock()
	for key := range v.dirty {
		b := v.bundles[key]
		if b == nil {
			delete(values, key)
			continue
		}
		stored := &storedBundle{Name: b.name}
		for _, name := range slices.Sorted(maps.Keys(b.features)) {
			f := b.features[name]
			stored.Features = append(stored.Features, storedFeature{Name: name, Applied: f.applied, Entries: f.entries()})
		}
		values[key] = stored
	}
	clear(v.dirty)
	return v.changes
}

func (s *store) write(ctx context.Context) error {
	next, data, err := format().Prepare(ctx, header{Cluster: s.cluster}, s.values, s.document, s.putPage)
	if err != nil || data == nil {
		return err
	}
	root := s.secret(s.name, data)
	if root.ResourceVersion = s.resourceVersion; s.resourceVersion == "" {
		root, err = s.create(ctx, root)
	} else if root, err = s.core.Secrets(s.namespace).Update(ctx, root, metav1.UpdateOptions{}); apierrors.IsNotFound(err) {
		// Its pages may have been deleted with it.
		s.resourceVersion, s.document = "", nil
		return s.write(ctx)
	}
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		close(s.superseded)
		return ErrSuperseded
	} else if err != nil {
		return err
	}
	previous := s.document
	s.document, s.resourceVersion = next, root.ResourceVersion
	s.deletePages(ctx, previous.Entries().Pages(), next.Entries().Pages())
	return nil
}

func (s *store) secret(name string, data map[string][]byte) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: name, Labels: map[string]string{pageLabel: names.LabelValue(s.name)}},
		Type:       names.InventorySecret, Data: data,
	}
}

func (s *store) create(ctx context.Context, secret *corev1.Secret) (*corev1.Secret, error) {
	created, err := s.core.Secrets(s.namespace).Create(ctx, secret, metav1.CreateOptions{})
	if !apierrors.IsNotFound(err) {
		return created, err
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}}
	if _, err := s.core.Namespaces().Create(ctx, namespace, metav1.CreateOptions{}); client.IgnoreAlreadyExists(err) != nil {
		return nil, err
	}
	return s.core.Secrets(s.namespace).Create(ctx, secret, metav1.CreateOptions{})
}

func (s *store) putPage(ctx context.Context, data []byte, digest string) (string, error) {
	name := names.Joined(s.name, digest[:16])
	_, err := s.create(ctx, s.secret(name, map[string][]byte{paging.DataKey: data}))
	return name, client.IgnoreAlreadyExists(err)
}

func (s *store) getPage(ctx context.Context, name string) ([]byte, error) {
	page, err := s.core.Secrets(s.namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return page.Data[paging.DataKey], nil
}

// deletePages ignores errors, because a page that stays does no harm.
func (s *store) deletePages(ctx context.Context, before, now []paging.Page) {
	secrets := s.core.Secrets(s.namespace)
	if len(before) > 0 && len(now) == 0 {
		_ = secrets.DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{
			LabelSelector: pageLabel + "=" + names.LabelValue(s.name), FieldSelector: "metadata.name!=" + s.name,
		})
		return
	}
	for _, page := range before {
		if !slices.ContainsFunc(now, func(p paging.Page) bool { return p.Name == page.Name }) {
			_ = secrets.Delete(ctx, page.Name, metav1.DeleteOptions{})
		}
	}
}

func (s *store) describe(err error) error {
	return fmt.Errorf("the inventory in Secret %s/%s: %w", s.namespace, s.name, err)
}

// Namespace is where the inventory is stored.
func (v *Inventory) Namespace() string { return v.store.namespace }
