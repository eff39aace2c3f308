package harness

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

const (
	logTailLines = 25
	longestDump  = 4000
)

// Abandon says that the test leaves something which cannot be withdrawn.
// Otherwise a test fails if its profiles and clusters cannot be deleted at the end.
func (w *World) Abandon() { w.abandoned = true }

// own notes a hub object that would keep the hub at work after the test.
func (w *World) own(kind, namespace, name string) {
	ref := kind + "/" + namespace + "/" + name
	active := slices.Contains([]string{"ClusterProfile", "Profile", "EventTrigger", "EventSource", "RoleRequest", "ClusterPromotion", "SveltosCluster"}, kind)
	if active && !slices.Contains(w.owned, ref) && (types.NamespacedName{Namespace: namespace, Name: name}) != names.Management() {
		w.owned = append(w.owned, ref)
	}
}

// cleanUp leaves namespaces and sources behind: they are inert, and slow to delete.
func (w *World) cleanUp() {
	failed := w.t.Failed()
	if failed {
		w.dump()
	}
	defer func() {
		if !failed && w.t.Failed() {
			w.dump()
		}
		for _, ref := range w.owned {
			w.forget(ref)
		}
		for _, c := range w.clusters {
			c.close()
		}
		for _, closer := range w.closers {
			closer()
		}
	}()
	if w.exclusive {
		w.StartHub()
	}
	if failed || w.abandoned {
		return
	}
	for _, c := range w.clusters {
		c.revive()
	}
	for _, ref := range w.owned {
		w.Hub.Delete(ref)
		w.approveDeletion(ref)
	}
	w.Hub.WaitAbsent(w.owned...)
}

// approveDeletion gets a profile or trigger past the withdrawal guard.
func (w *World) approveDeletion(ref string) {
	if kind, _, _ := strings.Cut(ref, "/"); !slices.Contains([]string{"ClusterProfile", "Profile", "EventTrigger"}, kind) {
		return
	}
	if object, err := w.Hub.Find(ref); err == nil {
		patch := fmt.Sprintf(`{"metadata":{"annotations":{%q:%q}}}`, names.ApproveAnnotation, rollout.ApproveDeletion)
		w.Must(client.IgnoreNotFound(w.Hub.Client.Patch(w.ctx, object, client.RawPatch(types.MergePatchType, []byte(patch)))))
	}
}

// forget removes an object without waiting for a withdrawal.
func (w *World) forget(ref string) {
	object, err := w.Hub.Find(ref)
	if err != nil {
		return
	}
	_ = w.Hub.Client.Delete(w.ctx, object)
	_ = w.Hub.Client.Patch(w.ctx, object, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`)))
}

func (w *World) dump() {
	var text strings.Builder
	refs := slices.Clone(w.owned)
	for _, c := range w.clusters {
		refs = append(refs, c.ref("AgentReport"))
	}
	for _, ref := range append(refs, w.Management().ref("AgentReport")) {
		if object, err := w.Hub.Find(ref); err == nil {
			status, _ := yaml.Marshal(object.Object["status"])
			fmt.Fprintf(&text, "\n--- %s, generation %d\n%.*s", ref, object.GetGeneration(), longestDump, status)
		}
	}
	fmt.Fprintf(&text, "\n--- the hub's log about %s\n%s", w.Name, tail(w.Fleet.HubLog, w.Name))
	for _, c := range w.clusters {
		if c.Mode == Pull {
			fmt.Fprintf(&text, "\n--- the log of %s\n%s", c.Key, tail(c.log, ""))
		}
	}
	w.t.Log(text.String())
}

// tail returns the last lines of a file that contain word.
func tail(path, word string) string {
	log, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	var lines []string
	for line := range strings.Lines(string(log)) {
		if strings.Contains(line, word) {
			lines = append(lines, fmt.Sprintf("%.600s", strings.TrimSpace(line)))
		}
	}
	return strings.Join(lines[max(0, len(lines)-logTailLines):], "\n")
}
