package e2e_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/cli"
	"github.com/pennant-fleet/pennant/internal/hublink"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/paging"
	"github.com/pennant-fleet/pennant/internal/sandbox"
	"github.com/pennant-fleet/pennant/internal/sandbox/chartrepo"
	"github.com/pennant-fleet/pennant/internal/sandbox/fluxcrds"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
)

// ownHub is a sandbox that holds one thing at a time, which render and export need, since they see all of a hub.
type ownHub struct {
	*sandbox.Fleet
	t   *testing.T
	dir string
	// charts is a subtest's own repository, of which the hub has read no index yet.
	charts   *chartrepo.Repository
	clusters map[assignment.Cluster]*servers.Cluster
}

func startOwnHub(t *testing.T) ownHub {
	t.Helper()
	fleet, err := sandbox.Start(t.Context(), sandbox.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(fleet.Stop)
	h := ownHub{Fleet: fleet, t: t, clusters: map[assignment.Cluster]*servers.Cluster{"mgmt/mgmt": fleet.Management, "fleet/push": fleet.Push, "fleet/pull": fleet.Pull}}
	h.must(fleet.Management.Apply(t.Context(), fluxcrds.Manifest()))
	return h
}

// run gives a subtest the hub and a folder, and empties the hub afterwards.
func (h ownHub) run(name string, body func(h ownHub)) {
	h.t.Run(name, func(t *testing.T) {
		h.t, h.dir = t, t.TempDir()
		var err error
		h.charts, err = chartrepo.Start()
		h.must(err)
		defer h.charts.Close()
		defer h.empty()
		body(h)
	})
}

func (h ownHub) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h ownHub) write(name, text string) string {
	path := filepath.Join(h.dir, name)
	h.must(os.MkdirAll(filepath.Dir(path), 0o700))
	h.must(os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (h ownHub) pennant(status int, args ...string) string {
	h.t.Helper()
	var stdout, stderr bytes.Buffer
	if got := cli.Run(h.t.Context(), append([]string{"--kubeconfig", h.Management.Kubeconfig}, args...), &stdout, &stderr); got != status {
		h.t.Fatalf("pennant %s: exit status %d, want %d\n%s%s", strings.Join(args, " "), got, status, &stdout, &stderr)
	}
	return stdout.String()
}

func (h ownHub) render(id assignment.Cluster, args ...string) []unstructured.Unstructured {
	h.t.Helper()
	var list unstructured.UnstructuredList
	h.must(list.UnmarshalJSON([]byte(h.pennant(0, append([]string{"render", "-o", "json", "--show-secrets", "--cluster", string(id)}, args...)...))))
	return list.Items
}

// label gives a cluster these labels in the place of those that it had.
func (h ownHub) label(id assignment.Cluster, labels map[string]string) *libv1.SveltosCluster {
	cluster := &libv1.SveltosCluster{}
	h.must(h.Client.Get(h.t.Context(), id.Key(), cluster))
	before := cluster.DeepCopy()
	cluster.Labels = map[string]string{names.VersionLabel: before.Labels[names.VersionLabel]}
	maps.Copy(cluster.Labels, labels)
	h.must(h.Client.Patch(h.t.Context(), cluster, client.MergeFrom(before)))
	cluster.APIVersion, cluster.Kind = libv1.GroupVersion.String(), libv1.SveltosClusterKind
	return cluster
}

// prepare gives a cluster the object's namespace, and a CRD for its kind if that is somebody else's.
func (h ownHub) prepare(cluster *servers.Cluster, o *unstructured.Unstructured) {
	kind := o.GroupVersionKind()
	if o.GetNamespace() != "" {
		h.must(cluster.Apply(h.t.Context(), "{apiVersion: v1, kind: Namespace, metadata: {name: "+o.GetNamespace()+"}}"))
	}
	if _, err := h.clientOf(cluster).RESTMapper().RESTMapping(kind.GroupKind(), kind.Version); meta.IsNoMatchError(err) {
		h.must(cluster.Apply(h.t.Context(), fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[4]ss.%[1]s},
  spec: {group: %[1]s, scope: Namespaced, names: {kind: %[3]s, plural: %[4]ss},
    versions: [{name: %[2]s, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`,
			kind.Group, kind.Version, kind.Kind, strings.ToLower(kind.Kind))))
	}
}

func (h ownHub) clientOf(cluster *servers.Cluster) client.Client {
	c, err := client.New(cluster.Config, client.Options{})
	h.must(err)
	return c
}

// assigned returns the items in a cluster's stored Assignment.
func (h ownHub) assigned(ctx context.Context, id assignment.Cluster) ([]assignment.Item, error) {
	var secret corev1.Secret
	if err := h.Client.Get(ctx, types.NamespacedName{Namespace: id.Key().Namespace, Name: names.Assignment(id.Key().Name)}, &secret); err != nil {
		return nil, err
	}
	chunks := hublink.Pages(h.Client, names.ChunkNamespace(names.SystemNamespace))
	stored, err := assignment.Format().Open(ctx, secret.Data, nil, chunks)
	if err != nil {
		return nil, err
	}
	var all []assignment.Item
	for _, b := range stored.Entries().All() {
		for _, feature := range b.Features {
			for _, unit := range feature.Units {
				data, held := unit.Content.Held()
				if !held {
					if data, err = paging.Read(ctx, unit.Content.Chunks, chunks); err != nil {
						return nil, err
					}
				}
				items, err := assignment.DecodeItems(data)
				if err != nil {
					return nil, err
				}
				all = append(all, items...)
			}
		}
	}
	return all, nil
}

// empty deletes all that deploys, and waits until the clusters have nothing left.
func (h ownHub) empty() {
	ctx := h.t.Context()
	sandboxtest.Eventually(h.t, "an empty hub", func() error {
		for _, list := range []client.ObjectList{
			&configv1.ClusterPromotionList{}, &configv1.ClusterProfileList{}, &configv1.ProfileList{}, &libv1.EventTriggerList{}, &libv1.RoleRequestList{},
		} {
			h.must(h.Client.List(ctx, list))
			objects, err := meta.ExtractList(list)
			h.must(err)
			for _, o := range objects {
				h.must(client.IgnoreNotFound(h.Client.Delete(ctx, o.(client.Object))))
			}
			if len(objects) > 0 {
				return fmt.Errorf("%T is not empty", list)
			}
		}
		return nil
	})
}

// canonical returns each value as JSON, in order.
func canonical(values []any) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		var tree any
		encoded, _ := json.Marshal(value)
		_ = json.Unmarshal(encoded, &tree)
		encoded, _ = json.Marshal(tree)
		texts[i] = string(encoded)
	}
	slices.Sort(texts)
	return texts
}
