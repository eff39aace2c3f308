package shard

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/internal/paging"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

func TestALargeDocumentIsKeptWholeAndLeavesNoPagesBehind(t *testing.T) {
	ctx := t.Context()
	api, err := client.New(sandboxtest.Cluster(t).Config, client.Options{})
	sandboxtest.Must(t, err)
	documents, format := store{api, "default"}, paging.Format[string, string]{Name: "list", Version: 1}
	look := func() snapshot {
		var list corev1.SecretList
		sandboxtest.Must(t, api.List(ctx, &list, client.InNamespace(documents.namespace)))
		s := snapshot{}
		for i := range list.Items {
			s[list.Items[i].Name] = &list.Items[i]
		}
		return s
	}
	entries := map[string]*string{}
	for n := range 1000 {
		entries[fmt.Sprint(n)] = new(strings.Repeat("x", 1000))
	}
	w := newWriter(documents, format, "list")
	// write returns how many Secrets are new or changed.
	write := func() (changed int) {
		t.Helper()
		before := look()
		sandboxtest.Must(t, w.write(ctx, before, "header", entries))
		after, r := look(), newReader(format, "list")
		_, err := r.read(ctx, after)
		sandboxtest.Must(t, err)
		if !maps.EqualFunc(maps.Collect(r.Entries().All()), entries, func(a, b *string) bool { return *a == *b }) {
			t.Error("what is read is not what was written")
		}
		if pages := len(r.Entries().Pages()); pages == 0 || len(after) != pages+1 {
			t.Errorf("there are %d Secrets for %d pages", len(after), pages)
		}
		for name, secret := range after {
			if before[name] == nil || before[name].ResourceVersion != secret.ResourceVersion {
				changed++
			}
		}
		return changed
	}

	write()
	if changed := write(); changed != 0 {
		t.Errorf("the same content changed %d Secrets", changed)
	}
	entries["7"] = new("seven")
	if changed := write(); changed != 2 {
		t.Errorf("one entry changed %d Secrets, and not a page and the root", changed)
	}
	for _, lost := range []func() string{func() string { return w.stored.Entries().Pages()[0].Name }, func() string { return w.name }} {
		if w.damaged(look()) {
			t.Error("it counts as damaged while it is whole")
		}
		sandboxtest.Must(t, documents.delete(ctx, lost()))
		write()
	}

	format.Version++
	sandboxtest.Must(t, newWriter(documents, format, "list").write(ctx, look(), "header", entries))
	if _, err := newReader(w.format, "list").read(ctx, look()); !fatal(err) || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("a newer format gives %v", err)
	}
}
