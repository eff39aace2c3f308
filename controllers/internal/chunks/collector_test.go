package chunks

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/revision"
)

// assign stores an Assignment whose bundles each hold unit.
func (h *hub) assign(t *testing.T, store *Store, cluster string, bundles int, unit assignment.Unit) *assignment.Assignment {
	t.Helper()
	entries := map[string]*assignment.Bundle{}
	for i := range bundles {
		entries[fmt.Sprint(i)] = &assignment.Bundle{Name: strings.Repeat("n", 1000), Features: []assignment.Feature{{Units: []assignment.Unit{unit}}}}
	}
	document, data, err := assignment.Format().Prepare(t.Context(), assignment.Header{ChunkNamespace: store.Namespace()}, entries, nil, store.Put)
	must(t, err)
	secret := h.assignment(cluster)
	secret.Data = data
	must(t, client.IgnoreNotFound(h.Delete(t.Context(), secret)))
	must(t, h.Create(t.Context(), secret))
	return document
}

func (h *hub) assignment(cluster string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: h.namespace, Name: names.Assignment(cluster)}, Type: names.AssignmentSecret}
}

// round collects as it would at some time from now, and checks how many requests that takes.
func (h *hub) round(t *testing.T, c *collector, after time.Duration, requests int) {
	t.Helper()
	h.catchUp(t, c.store)
	h.requests.Store(0)
	must(t, c.collect(t.Context(), time.Now().Add(after)))
	h.expectRequests(t, requests)
	h.catchUp(t, c.store)
}

func expectStates(t *testing.T, store *Store, want string, contents ...assignment.Content) {
	t.Helper()
	var got []string
	for _, content := range contents {
		chunk, err := store.read(t.Context(), content.Chunks[0].Name)
		must(t, err)
		switch {
		case chunk == nil:
			got = append(got, "gone")
		case marked(chunk):
			got = append(got, "marked")
		default:
			got = append(got, "kept")
		}
	}
	if !slices.Equal(got, strings.Fields(want)) {
		t.Errorf("the chunks are %v, want %s", got, want)
	}
}

func testCollection(t *testing.T, h *hub) {
	store, _ := h.start(t)
	c := &collector{store: store}
	var all []assignment.Content
	for seed := range byte(5) {
		all = append(all, externalized(t, store, noise(seed, 100)))
	}
	paged := h.assign(t, store, "large", 300, assignment.Unit{
		Content: all[0], Memo: assignment.Memo{Output: all[1]}, Charts: []assignment.Chart{{Archive: all[2]}},
	})
	if !paged.Entries().Paged() {
		t.Fatal("the Assignment is too small to have pages")
	}
	h.assign(t, store, "small", 1, assignment.Unit{})
	must(t, h.Create(t.Context(), h.assignment("never-written")))
	must(t, h.Create(t.Context(), store.secret("not-a-chunk")))

	h.round(t, c, 0, 0)
	h.round(t, c, 10*time.Minute, 2)
	expectStates(t, store, "kept kept kept marked marked", all...)
	if store.Stored(all[3]) {
		t.Error("a marked chunk counts as stored")
	}
	h.round(t, c, 65*time.Minute, 0)

	h.assign(t, store, "small", 1, assignment.Unit{Content: all[3]})
	h.round(t, c, 75*time.Minute, 2)
	expectStates(t, store, "kept kept kept kept gone", all...)
	h.round(t, c, 10*time.Hour, 0)

	must(t, h.Delete(t.Context(), h.assignment("large")))
	released := 3 + len(paged.Entries().Pages())
	h.round(t, c, 11*time.Hour, released)
	h.round(t, c, 13*time.Hour, released)
	expectStates(t, store, "gone gone gone kept gone", all...)
}

func testRevision(t *testing.T, h *hub) {
	store, _ := h.start(t)
	c := &collector{store: store}
	entry := &revision.Entry{Body: externalized(t, store, noise(1, 100)), Archive: externalized(t, store, noise(2, 100))}
	_, data, err := revision.Format().Prepare(t.Context(), revision.Header{}, map[string]*revision.Entry{"source": entry}, nil, store.Put)
	must(t, err)
	root := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: h.namespace, Name: "revision"}, Type: revision.SecretType, Data: data}
	must(t, h.Create(t.Context(), root))
	h.round(t, c, 10*time.Minute, 0)

	must(t, h.Delete(t.Context(), root))
	h.round(t, c, 20*time.Minute, 2)
	expectStates(t, store, "marked marked", entry.Body, entry.Archive)
}

func testRescue(t *testing.T, h *hub) {
	store, freeze := h.start(t)
	c := &collector{store: store}
	content := noise(1, 100)
	stored, unclaimed := externalized(t, store, content), externalized(t, store, noise(2, 100))
	h.round(t, c, 10*time.Minute, 2)
	freeze()

	externalized(t, store, content)
	h.expectRequests(t, 1)
	must(t, c.collect(t.Context(), time.Now().Add(2*time.Hour)))
	expectStates(t, store, "kept gone", stored, unclaimed)
	expectReadable(t, store, stored, content)
}

func testUnreadable(t *testing.T, h *hub) {
	store, _ := h.start(t)
	c := &collector{store: store}
	due := externalized(t, store, noise(1, 100))
	h.round(t, c, 10*time.Minute, 1)
	unmarked := externalized(t, store, noise(2, 100))
	expectStopped := func(cause string) {
		t.Helper()
		h.catchUp(t, store)
		err := c.collect(t.Context(), time.Now().Add(2*time.Hour))
		if err == nil || !strings.Contains(err.Error(), names.Assignment("odd")) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got error %v, want the Secret and %q", err, cause)
		}
		expectStates(t, store, "marked kept", due, unmarked)
	}

	newer := h.assignment("odd")
	newer.StringData = map[string]string{"format": "99"}
	must(t, h.Create(t.Context(), newer))
	expectStopped("format version 99")

	page := h.assign(t, store, "odd", 300, assignment.Unit{}).Entries().Pages()[0]
	must(t, h.Delete(t.Context(), store.secret(page.Name)))
	expectStopped("a page is missing")
}
