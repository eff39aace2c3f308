// Package revisions stores the revisions of promotions, and knows which of their sources are in use.
package revisions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/controllers/internal/chunks"
	"github.com/pennant-fleet/pennant/controllers/internal/informer"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/paging"
	"github.com/pennant-fleet/pennant/internal/promotion"
	"github.com/pennant-fleet/pennant/internal/revision"
)

// ErrLost means that a revision is not stored, or is damaged for good.
var ErrLost = errors.New("its stored sources are missing or damaged, so what is deployed stays until the next revision comes")

// Config is what a Store works with. Its functions must not block.
type Config struct {
	// Namespace is the hub's own.
	Namespace string
	Client    client.Client
	Handlers  *informer.Set
	Chunks    *chunks.Store
	// Replaced is told that a revision has come or gone.
	Replaced func(promotion.ID)
	// Stirred is told that the sources which a promotion uses may differ from its latest revision.
	Stirred func(promotion string)
}

// Store is safe for concurrent use.
type Store struct {
	Config

	mu     sync.Mutex
	stored map[string]map[int64]*record
	uses   map[assignment.Cluster][]Use
}

// record is one stored revision.
type record struct {
	// secret is the newest version that the cache or a write has shown. It is under Store.mu.
	secret *corev1.Secret

	// writing lets one writer at a time build on secret.
	writing sync.Mutex

	mu       sync.Mutex
	opened   *corev1.Secret
	document *revision.Document
	// decoded holds, by key, the pins that have been read from chunks.
	decoded map[string]*compile.Pin
}

// New attaches a Store to the cache.
func New(ctx context.Context, config Config) (*Store, error) {
	s := &Store{Config: config, stored: map[string]map[int64]*record{}, uses: map[assignment.Cluster][]Use{}}
	return s, informer.On(ctx, config.Handlers, func(before, after *corev1.Secret) {
		secret := cmp.Or(after, before)
		if secret.Type != revision.SecretType || secret.Namespace != s.Namespace || secret.Name != revision.SecretName(promotion.RevisionOf(secret)) {
			return
		}
		if after == nil {
			s.forget(secret)
		} else {
			s.remember(secret)
		}
	})
}

func (s *Store) remember(secret *corev1.Secret) {
	id := promotion.RevisionOf(secret)
	s.mu.Lock()
	r := s.stored[id.Promotion][id.Number]
	newer := r == nil || informer.Older(r.secret.ResourceVersion, secret.ResourceVersion)
	replaced := newer && (r == nil || r.secret.UID != secret.UID)
	switch {
	case replaced && s.stored[id.Promotion] == nil:
		s.stored[id.Promotion] = map[int64]*record{}
		fallthrough
	case replaced:
		s.stored[id.Promotion][id.Number] = &record{secret: secret, decoded: map[string]*compile.Pin{}}
	case newer:
		r.secret = secret
	}
	s.mu.Unlock()
	if replaced {
		s.Replaced(id)
	}
}

func (s *Store) forget(secret *corev1.Secret) {
	id := promotion.RevisionOf(secret)
	s.mu.Lock()
	if r := s.stored[id.Promotion][id.Number]; r != nil && r.secret.UID == secret.UID {
		delete(s.stored[id.Promotion], id.Number)
	}
	if len(s.stored[id.Promotion]) == 0 {
		delete(s.stored, id.Promotion)
	}
	s.mu.Unlock()
	s.Replaced(id)
}

// Numbers lists a promotion's stored revisions, oldest first.
func (s *Store) Numbers(promotion string) []int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.stored[promotion]))
}

func (s *Store) find(id promotion.ID) (*record, *corev1.Secret) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.stored[id.Promotion][id.Number]; r != nil {
		return r, r.secret
	}
	return nil, nil
}

// opened is one version of a revision.
type opened struct {
	*revision.Document
	record *record
	secret *corev1.Secret
}

func (s *Store) open(ctx context.Context, id promotion.ID) (opened, error) {
	r, secret := s.find(id)
	if r == nil {
		return opened{}, ErrLost
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.opened != secret {
		var unreachable error
		document, err := revision.Format().Open(ctx, secret.Data, r.document, func(ctx context.Context, name string) (data []byte, _ error) {
			data, unreachable = s.Chunks.Get(ctx, name)
			return data, unreachable
		})
		switch {
		case unreachable != nil || errors.As(err, new(*paging.NewerFormatError)):
			return opened{}, err
		case document == nil:
			return opened{}, ErrLost
		}
		r.opened, r.document = secret, document
	}
	return opened{r.document, r, secret}, nil
}

// Header returns what a revision took from its promotion.
func (s *Store) Header(ctx context.Context, id promotion.ID) (revision.Header, error) {
	o, err := s.open(ctx, id)
	return o.Header(), err
}

// Pinned returns what a revision holds under key, or nil. If live holds the same, no chunk is read.
func (s *Store) Pinned(ctx context.Context, id promotion.ID, key string, live *compile.Pin) (*compile.Pin, error) {
	o, err := s.open(ctx, id)
	entry := o.Entries().Get(key)
	if entry == nil {
		return nil, err
	}
	if live != nil && live.Digest == entry.Digest {
		return live, nil
	}
	o.record.mu.Lock()
	defer o.record.mu.Unlock()
	if o.record.decoded[key] == nil {
		pin, err := compile.PinOf(entry, func(content assignment.Content) ([]byte, error) {
			return paging.Read(ctx, content.Chunks, s.Chunks.Get)
		})
		if errors.Is(err, paging.ErrIncomplete) {
			return nil, fmt.Errorf("%w (%w)", ErrLost, err)
		} else if err != nil {
			return nil, err
		}
		o.record.decoded[key] = pin
	}
	return o.record.decoded[key], nil
}

// Add stores in a revision the sources that were read for the first time. Newer
// revisions get them too, so that their next change is noticed.
func (s *Store) Add(ctx context.Context, id promotion.ID, pins map[string]*compile.Pin) error {
	if _, err := s.open(ctx, id); err != nil || len(pins) == 0 {
		return err
	}
	entries := map[string]*revision.Entry{}
	for key, pin := range pins {
		var err error
		if entries[key], err = s.store(ctx, pin); err != nil {
			return err
		}
	}
	for _, number := range slices.Backward(s.Numbers(id.Promotion)) {
		if number <= id.Number {
			break
		}
		if _, err := s.extend(ctx, promotion.ID{Promotion: id.Promotion, Number: number}, entries); err != nil && !errors.Is(err, ErrLost) {
			return err
		}
	}
	agrees, err := s.extend(ctx, id, entries)
	if (err == nil && !agrees) || apierrors.IsConflict(err) {
		return fmt.Errorf("a source changed while it was being pinned: %w", compile.ErrPending)
	}
	return err
}

// store puts the content of a pin into chunks.
func (s *Store) store(ctx context.Context, pin *compile.Pin) (*revision.Entry, error) {
	entry, err := pin.Entry()
	if err != nil {
		return nil, err
	}
	for _, content := range entry.Contents() {
		if err := s.Chunks.Externalize(ctx, content); err != nil {
			return nil, fmt.Errorf("pinning %s: %w", pin.Source, err)
		}
	}
	return entry, nil
}

// extend adds the entries that a revision lacks, and reports whether it agrees with the others.
func (s *Store) extend(ctx context.Context, id promotion.ID, entries map[string]*revision.Entry) (agrees bool, err error) {
	r, _ := s.find(id)
	if r == nil {
		return false, ErrLost
	}
	r.writing.Lock()
	defer r.writing.Unlock()
	o, err := s.open(ctx, id)
	if err != nil {
		return false, err
	}
	all, agrees := maps.Collect(o.Entries().All()), true
	for key, entry := range entries {
		all[key] = cmp.Or(all[key], entry)
		agrees = agrees && all[key].Digest == entry.Digest
	}
	return agrees, s.write(ctx, id, o.Header(), all, o)
}

// write creates a revision, or replaces exactly the version that was opened.
func (s *Store) write(ctx context.Context, id promotion.ID, header revision.Header, entries map[string]*revision.Entry, previous opened) error {
	_, data, err := revision.Format().Prepare(ctx, header, entries, previous.Document, s.Chunks.Put)
	if err != nil || data == nil {
		return err
	}
	secret := &corev1.Secret{Type: revision.SecretType, Data: data, ObjectMeta: metav1.ObjectMeta{
		Namespace: s.Namespace, Name: revision.SecretName(id),
		Labels:      map[string]string{promotion.NameLabel: names.LabelValue(id.Promotion)},
		Annotations: map[string]string{promotion.RevisionAnnotation: id.String()},
	}}
	if previous.secret == nil {
		err = s.Client.Create(ctx, secret)
	} else {
		secret.ResourceVersion = previous.secret.ResourceVersion
		err = s.Client.Update(ctx, secret)
	}
	if err != nil {
		return fmt.Errorf("storing revision %s: %w", id, err)
	}
	s.remember(secret)
	return nil
}

// Retain deletes a promotion's other revisions.
func (s *Store) Retain(ctx context.Context, name string, keep []int64) error {
	for _, number := range s.Numbers(name) {
		_, secret := s.find(promotion.ID{Promotion: name, Number: number})
		if secret == nil || slices.Contains(keep, number) {
			continue
		}
		target := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: secret.Namespace, Name: secret.Name}}
		if err := s.Client.Delete(ctx, target, client.Preconditions{UID: &secret.UID}); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting revision %d: %w", number, err)
		}
		s.forget(secret)
	}
	return nil
}
