package e2e_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/manifest"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/sandbox/chartrepo"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
	"github.com/pennant-fleet/pennant/test/internal/stories"
)

func TestRenderExportAndPlanAgreeWithARealHub(t *testing.T) {
	t.Parallel()
	h := startOwnHub(t)
	entries, err := os.ReadDir(stories.Root)
	h.must(err)
	for _, entry := range entries {
		if manifests, _ := filepath.Glob(filepath.Join(stories.Root, entry.Name(), "*.yaml")); len(manifests) > 0 {
			h.run(entry.Name(), func(h ownHub) { h.compareExample(entry.Name()) })
		}
	}
	h.run("secrets and events", ownHub.exportsNoSecret)
}

// compareExample applies the YAML files at the top of an example, with repository/ as the content of its GitRepository.
func (h ownHub) compareExample(name string) {
	ctx, text := h.t.Context(), h.copyExample(name)
	files := []string{"-f", h.dir + "/hub", "-f", h.labelClusters(text)}
	var sources []string
	repository := h.gitRepository(text)
	if repository != nil {
		sources = []string{"--source", client.ObjectKeyFromObject(repository).String() + "=" + h.dir + "/repository"}
		files = append(files, sources...)
	}
	delivered := 0
	for id, cluster := range h.clusters {
		for _, o := range h.render(id, files...) {
			delivered++
			h.publishChartOf(&o)
			if !isBuiltin(&o) && o.GetKind() != "Namespace" {
				h.prepare(cluster, &o)
			}
		}
	}
	if strings.Contains(text, "config.projectsveltos.io") && delivered == 0 {
		h.t.Fatal("no cluster gets anything, so there is nothing to compare")
	}

	set, err := fileset.Read(ctx, []string{h.dir + "/hub"}, fileset.Options{})
	h.must(err)
	for _, o := range set.Objects {
		h.prepare(h.Management, o.Unstructured)
		h.must(h.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(o.DeepCopy()), client.FieldOwner("test")))
		defer func() { h.must(client.IgnoreNotFound(h.Client.Delete(ctx, o.Unstructured))) }()
	}
	defer h.empty()
	if repository != nil {
		h.announce(repository)
	}

	files = append(files, "--network")
	for id := range h.clusters {
		h.expectAssigned(id, h.render(id, files...))
		h.expectDeployed(id, h.render(id, append(files, "--expand-charts")...))
	}
	snapshot := append([]string{"-f", h.write("snapshot.yaml", h.pennant(0, "export")), "--network"}, sources...)
	for id := range h.clusters {
		h.expectAssigned(id, h.render(id, snapshot...))
	}
	live := []string{"plan", "--base-live", "--head", h.dir + "/hub", "--detailed-exitcode"}
	if repository != nil {
		live = append(live, "--source", sources[1], "--base-source", sources[1])
	}
	h.pennant(0, live...)
}

// copyExample points the addresses at the sandbox, and returns all the text.
func (h ownHub) copyExample(name string) string {
	addresses := strings.NewReplacer("https://charts.example.com", h.charts.URL(), "oci://registry.example.com/charts", h.charts.OCIURL())
	var all strings.Builder
	folder := os.DirFS(filepath.Join(stories.Root, name))
	h.must(fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		top := !strings.Contains(path, "/")
		if err != nil || entry.IsDir() || (top && filepath.Ext(path) != ".yaml") || (!top && !strings.HasPrefix(path, "repository/")) {
			return err
		}
		data, err := fs.ReadFile(folder, path)
		if top {
			path = "hub/" + path
		}
		text := addresses.Replace(string(data))
		h.write(path, text)
		all.WriteString("---\n" + text + "\n")
		return err
	}))
	return all.String()
}

// mappings returns every mapping in some manifests, and in the manifests that are written within them.
func mappings(text string) (found []map[string]any) {
	parsed, _ := manifest.Parse([]byte(text))
	var walk func(value any)
	walk = func(value any) {
		switch typed := value.(type) {
		case string:
			if strings.Contains(typed, "apiVersion:") {
				found = append(found, mappings(typed)...)
			}
		case []any:
			for _, inner := range typed {
				walk(inner)
			}
		case map[string]any:
			found = append(found, typed)
			for _, inner := range typed {
				walk(inner)
			}
		}
	}
	for _, d := range parsed {
		var object any
		_ = json.Unmarshal(d.JSON, &object)
		walk(object)
	}
	return found
}

// labelClusters has both managed clusters fit the first selector that names each label, and returns a file of the registrations.
func (h ownHub) labelClusters(text string) string {
	labels := map[string]string{}
	want := func(key, value any) {
		if key != "type" && labels[key.(string)] == "" {
			labels[key.(string)] = value.(string)
		}
	}
	for _, mapping := range mappings(text) {
		for _, field := range []string{"clusterSelector", "sourceClusterSelector"} {
			selector, _, _ := unstructured.NestedMap(mapping, field, "matchLabels")
			for key, value := range selector {
				want(key, value)
			}
		}
		if mapping["operation"] == "Equal" {
			want(mapping["key"], mapping["value"])
		}
	}
	registrations, err := json.Marshal([]any{h.label("mgmt/mgmt", map[string]string{"type": "mgmt"}), h.label("fleet/push", labels), h.label("fleet/pull", labels)})
	h.must(err)
	return h.write("clusters.json", string(registrations))
}

func (ownHub) gitRepository(text string) *unstructured.Unstructured {
	for _, mapping := range mappings(text) {
		if mapping["kind"] == "GitRepository" && mapping["metadata"] != nil {
			return &unstructured.Unstructured{Object: mapping}
		}
	}
	return nil
}

// announce plays Flux's part.
func (h ownHub) announce(repository *unstructured.Unstructured) {
	var archive bytes.Buffer
	zipper := gzip.NewWriter(&archive)
	packer := tar.NewWriter(zipper)
	h.must(errors.Join(packer.AddFS(os.DirFS(h.dir+"/repository")), packer.Close(), zipper.Close()))
	sum := digest.Bytes(archive.Bytes())
	status := fmt.Sprintf(`{"status": {"artifact": {"url": %q, "digest": "sha256:%s"}}}`, h.Charts.Serve("artifacts/"+sum+".tar.gz", archive.Bytes()), sum)
	sandboxtest.Eventually(h.t, "the GitRepository", func() error {
		return h.Client.Status().Patch(h.t.Context(), repository, client.RawPatch(types.MergePatchType, []byte(status)))
	})
}

func isBuiltin(o *unstructured.Unstructured) bool {
	return o.GetKind() == "HelmRelease" && o.GetAnnotations()[names.HelmEngineAnnotation] == "builtin"
}

// publishChartOf offers a stand-in that shows all its values.
func (h ownHub) publishChartOf(o *unstructured.Unstructured) {
	chart, _, _ := unstructured.NestedStringMap(o.Object, "spec", "chart", "spec")
	if isBuiltin(o) {
		h.must(h.charts.Publish(chartrepo.Chart{Name: chart["chart"], Version: strings.Replace(chart["version"], ".x", ".2.3", 1), Files: map[string]string{
			"templates/all.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ .Release.Name }}', namespace: '{{ .Release.Namespace }}'}, data: {values: {{ toJson .Values | quote }} } }",
		}}))
	}
}

// expectAssigned waits until the hub has stored exactly the rendered objects and releases for the cluster.
func (h ownHub) expectAssigned(id assignment.Cluster, rendered []unstructured.Unstructured) {
	h.t.Helper()
	var want []any
	for _, o := range rendered {
		if !isBuiltin(&o) {
			want = append(want, o.Object)
			continue
		}
		spec, _, _ := unstructured.NestedMap(o.Object, "spec")
		chart, _, _ := unstructured.NestedStringMap(spec, "chart", "spec")
		delete(spec, "chart")
		if spec["interval"] == nil {
			spec["interval"] = "0s"
		}
		want = append(want, []any{o.GetNamespace(), o.GetName(), spec, chart["chart"], chart["version"], o.GetAnnotations()["pennant.dev/chart-digest"]})
	}
	sandboxtest.Eventually(h.t, "the Assignment of "+string(id), func() error {
		items, err := h.assigned(h.t.Context(), id)
		var got []any
		for _, item := range items {
			if r := item.Release; r != nil {
				got = append(got, []any{r.Namespace, r.Name, r.Spec, r.Chart.Name, r.Chart.Version, "sha256:" + r.Chart.Digest})
			} else {
				got = append(got, item.Object)
			}
		}
		if diff := cmp.Diff(canonical(want), canonical(got)); err == nil && diff != "" {
			return fmt.Errorf("-rendered +assigned:\n%s", diff)
		}
		return err
	})
}

// expectDeployed waits until the cluster has each rendered object, with every field that was rendered.
func (h ownHub) expectDeployed(id assignment.Cluster, rendered []unstructured.Unstructured) {
	h.t.Helper()
	c := h.clientOf(h.clusters[id])
	for _, o := range rendered {
		sandboxtest.Eventually(h.t, fmt.Sprintf("%s %s in %s", o.GetKind(), o.GetName(), id), func() error {
			live := &unstructured.UnstructuredList{}
			live.SetGroupVersionKind(o.GroupVersionKind())
			// A chart may leave the namespace to Helm.
			if err := c.List(h.t.Context(), live, client.InNamespace(o.GetNamespace()), client.MatchingFields{"metadata.name": o.GetName()}); err != nil {
				return err
			}
			if !slices.ContainsFunc(live.Items, func(item unstructured.Unstructured) bool { return includes(item.Object, o.Object) }) {
				return fmt.Errorf("rendered %v, deployed %v", o.Object, live.Items)
			}
			return nil
		})
	}
}

func includes(live, rendered any) bool {
	switch wanted := rendered.(type) {
	case map[string]any:
		fields, _ := live.(map[string]any)
		for key, value := range wanted {
			if !includes(fields[key], value) {
				return false
			}
		}
		return true
	case []any:
		entries, _ := live.([]any)
		return slices.EqualFunc(entries, wanted, includes)
	}
	return live == rendered
}

const secretive = `
{apiVersion: v1, kind: Secret, stringData: {password: hunter2secret}, metadata: {namespace: default, name: login,
  annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"stringData": {"password": "hunter2secret"}}', note: it is hunter2secret}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: copier, annotations: {projectsveltos.io/template: ok}}, data: {all:
  '{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: copy}, data: {password: {{ (getResource "login").data.password | b64dec }} } }'}}
---
{apiVersion: config.projectsveltos.io/v1beta1, kind: ClusterProfile, metadata: {name: copier}, spec: {clusterRefs: [{kind: SveltosCluster, namespace: mgmt, name: mgmt}],
  templateResourceRefs: [{identifier: login, resource: {apiVersion: v1, kind: Secret, namespace: default, name: login}}], policyRefs: [{kind: ConfigMap, namespace: default, name: copier}]}}
---
{apiVersion: lib.projectsveltos.io/v1beta1, kind: EventSource, metadata: {name: api}, spec: {resourceSelectors: [{group: "", version: v1, kind: Namespace, name: default}]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: user, annotations: {projectsveltos.io/template: ok}}, data: {all:
  '{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: used}, data: {colour: blue, password: {{ (getResource "copy").data.password }} } }'}}
---
{apiVersion: lib.projectsveltos.io/v1beta1, kind: EventTrigger, metadata: {name: user}, spec: {sourceClusterSelector: {matchLabels: {uses: login}}, eventSourceName: api,
  templateResourceRefs: [{identifier: copy, resource: {apiVersion: v1, kind: ConfigMap, namespace: default, name: copy}}], policyRefs: [{kind: ConfigMap, namespace: default, name: user}]}}
`

func (h ownHub) exportsNoSecret() {
	h.label("fleet/pull", map[string]string{"uses": "login"})
	h.must(h.Management.Apply(h.t.Context(), "---"+secretive))
	used := unstructured.Unstructured{}
	h.must(used.UnmarshalJSON([]byte(`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": "default", "name": "used"}, "data": {"password": "hunter2secret"}}`)))
	h.expectDeployed("fleet/pull", []unstructured.Unstructured{used})
	expect := func(text string, parts ...string) {
		h.t.Helper()
		for _, part := range parts {
			if !strings.Contains(text, part) {
				h.t.Errorf("%q is missing from:\n%s", part, text)
			}
		}
		if strings.Contains(text, "hunter2") || strings.Contains(text, "aHVudGVy") {
			h.t.Errorf("the secret is in:\n%s", text)
		}
	}

	exported := h.pennant(0, "export")
	expect(exported, "name: login", "name: copy\n", "password: <withheld>")
	snapshot := h.write("snapshot.yaml", exported)
	objects := "fleet/pull=" + h.write("objects.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: default}}")
	expect(h.pennant(0, "render", "-f", snapshot, "--objects", objects, "--cluster", "fleet/pull", "--show-secrets"), "colour: blue", "password: (unknown)")
	same := h.write("same.yaml", "---"+secretive)
	h.pennant(0, "plan", "--detailed-exitcode", "--base", snapshot, "--head", same, "--objects", objects)
	h.pennant(0, "plan", "--detailed-exitcode", "--base-live", "--head", same)

	// The live base knows the match from the agent's observation.
	rotated := h.write("rotated.yaml", "---"+strings.ReplaceAll(secretive, "hunter2secret", "hunter2rotated"))
	expect(h.pennant(2, "plan", "--detailed-exitcode", "--base-live", "--head", rotated), "2 changed", "change ConfigMap default/used", "+     data.password: (secret)")
	// Without its source, the owner of the copy cannot be rendered, and the live copy is all there is.
	const firstUser = "---\n{apiVersion: lib"
	_, rest, _ := strings.Cut(secretive, firstUser)
	users := firstUser + rest
	h.must(h.Client.Delete(h.t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "copier"}}))
	renamed := h.write("renamed.yaml", strings.Replace(users, "name: used", "name: renamed", 1))
	expect(h.pennant(2, "plan", "--detailed-exitcode", "--base-live", "--head", renamed), "add ConfigMap default/renamed", "password: (secret)")
	h.must(h.Management.Apply(h.t.Context(), "---"+secretive))

	nothing := h.write("nothing.yaml", "")
	expect(h.pennant(0, "plan", "--detailed-exitcode", "--base-live", "--head", nothing), "--prune")
	expect(h.pennant(2, "plan", "--detailed-exitcode", "--base-live", "--head", nothing, "--prune"), "remove ConfigMap default/used", "remove ConfigMap default/copy")
}
