package fileset_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/pennant-fleet/pennant/internal/fileset"
)

const profile = `apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata:
  name: web
spec:
  helmCharts:
  - releaseName: café
    values: |
      a: 1
      b: 2
`

func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\n"
}

// files takes a content that starts with "-> " for a link.
type files map[string]string

func (f files) tree() fstest.MapFS {
	tree := fstest.MapFS{}
	for name, content := range f {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			tree[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	return tree
}

func (f files) only(t *testing.T) *fileset.Object {
	t.Helper()
	set, err := fileset.Read(t.Context(), []string{"."}, fileset.Options{FS: f.tree()})
	if err != nil || len(set.Objects) != 1 {
		t.Fatalf("%d objects: %v", len(set.Objects), err)
	}
	return set.Objects[0]
}

// describe gives a line for each object, warning and error.
func describe(set *fileset.Set, err error) (lines []string) {
	for _, o := range set.Objects {
		lines = append(lines, o.Place().String()+" "+o.Title())
	}
	for _, warning := range set.Warnings {
		lines = append(lines, "warning "+warning.String())
	}
	problems, _ := errors.AsType[fileset.Problems](err)
	for _, problem := range problems {
		lines = append(lines, "error "+problem.String())
	}
	return lines
}

func TestFilesAsPeopleSaveThemGiveTheSameObjectAndLines(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(profile, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	want := files{"a.yaml": profile}.only(t)
	for name, tc := range map[string]struct {
		text string
		line int
	}{
		"crlf.yml":      {strings.ReplaceAll(profile, "\n", "\r\n"), 10},
		"bom.YAML":      {"\ufeff" + profile, 10},
		"utf16.yaml":    {utf16, 10},
		"empty.yaml":    {"---\n# nothing\n---\n" + profile + "---\n", 13},
		"list.yaml":     {"kind: List\napiVersion: v1\nitems:\n- " + strings.ReplaceAll(profile, "\n", "\n  "), 13},
		"anchored.yaml": {strings.Replace(profile, "  - releaseName: café\n    values: |\n      a: 1\n      b: 2", "  - releaseName: café\n    <<:\n      values: &v |\n        a: 1\n        b: 2", 1), 11},
		"stream.json": {`{"apiVersion": "config.projectsveltos.io/v1beta1", "kind": "ClusterProfile", "metadata": {"name": "web"},
			"spec": {"helmCharts": [{"releaseName": "caf\u00e9",
			"values": "a: 1\nb: 2\n"}]}}`, 3},
	} {
		got := files{name: tc.text}.only(t)
		if diff := cmp.Diff(want.Object, got.Object); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		if place := got.Within("spec.helmCharts[0].values", 2, 0); place != (fileset.Place{File: name, Line: tc.line}) {
			t.Errorf("the second line of the values is at %s, want line %d", place, tc.line)
		}
	}
}

func TestObjectsAreAsAServerStoresThem(t *testing.T) {
	o := files{"a.yaml": strings.Replace(profile, "spec:", "  namespace: ignored\nspec:\n  tier: null\n  maxUpdate: null", 1)}.only(t)
	spec := o.Object["spec"].(map[string]any)
	if _, kept := spec["maxUpdate"]; kept || spec["tier"] != int64(100) || spec["syncMode"] != "Continuous" || o.GetNamespace() != "" {
		t.Errorf("the profile is %v", o.Object)
	}

	secret := files{"a.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n  a.b: |\n    hi\n"}.only(t)
	value, _, _ := unstructured.NestedString(secret.Object, "data", "a.b")
	if value != "aGkK" || secret.Object["stringData"] != nil || secret.Title() != "Secret default/s" || secret.Within("data[a.b]", 1, 2).String() != "a.yaml:6:6" {
		t.Errorf("the Secret is %v, with its value at %s", secret.Object, secret.Within("data[a.b]", 1, 2))
	}
}

func TestFolders(t *testing.T) {
	const overlay = "resources: [../base]\n"
	bomb := configMap("a") + "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	for name, tc := range map[string]struct {
		files files
		paths string
		// want holds the start of each line.
		want []string
	}{
		"other files are skipped": {files: files{
			"a.yaml": configMap("a"), "README.md": configMap("b"), ".github/ci.yml": configMap("c"), ".hidden.yaml": configMap("d"),
			"values.yaml": "kind: Deployment\nextraObjects:\n- {apiVersion: v1, kind: Pod}\n", "package.json": `{"name": "x"}`,
			"playbook.yml": "- hosts: all\n", "mkdocs.yml": "a: [\n", "image.json": "\x89PNG\x00\xff", "empty.yaml": "",
			"kind.yaml": "apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\nnodes: []\n", "drone.yml": "kind: pipeline\nname: ci\n",
			"chart/Chart.yaml": "apiVersion: v2\nname: c\n", "chart/values.yaml": "a: 1\n", "chart/templates/a.yaml": configMap("{{ .x }}"),
		}, want: []string{"a.yaml:1 ConfigMap default/a"}},
		"a chart of profiles": {files: files{"Chart.yaml": "name: c", "templates/a.yaml": profile}, want: []string{"warning templates/a.yaml: this template of a Helm chart is not read"}},
		"every broken document": {files: files{
			"a.yaml": configMap("a") + "data: [\n---\n" + configMap("b") + "---\nspec: {}\n", "b.yaml": strings.Replace(profile, "kind:", "knid:", 1),
			"c.yaml": "apiVersion: v1\x00\n", "d.yaml": configMap("{{ .x }}"), "e.yaml": "version https://git-lfs.example.com/spec/v1\n",
		}, want: []string{
			"a.yaml:6 ConfigMap default/b", "error a.yaml:4: invalid YAML", "error a.yaml:10: the document is not a Kubernetes object",
			"error b.yaml:1: the object has no kind", "error c.yaml:1: this is not UTF-8", "error d.yaml:3: invalid YAML: a key is a mapping", "error e.yaml:1: expected a Kubernetes object",
		}},
		"a named file must be a manifest": {files: files{"values.yaml": "a: 1\n"}, paths: ". values.yaml absent", want: []string{
			"error absent: no such file or folder", "error values.yaml:1: the document is not a Kubernetes object"}},
		"a named file is empty": {files: files{"export.yaml": ""}, paths: "export.yaml", want: []string{"warning export.yaml: the file holds no objects"}},
		"duplicates": {files: files{"a.yaml": configMap("a"), "b.yaml": configMap("a"), "c.yaml": configMap("a") + "data: {a: b}\n"}, want: []string{
			"a.yaml:1", "warning b.yaml:1: ConfigMap default/a repeats a.yaml:1", "error c.yaml:1: ConfigMap default/a is also at a.yaml:1"}},
		"encrypted": {files: files{"a.yaml": configMap("a") + "sops: {mac: x}\n"}, want: []string{"warning a.yaml:1: ConfigMap default/a is encrypted with SOPS"}},
		"ignored": {files: files{".pennantignore": "# sources\r\n/d/repo/\r\n*.tpl.yaml\r\n!x\r\n", "d/repo/a.yaml": configMap("a"), "repo/b.yaml": configMap("b"), "d/c.tpl.yaml": configMap("c")},
			want: []string{"repo/b.yaml:1", "error .pennantignore:4: a pattern is"}},
		"links": {files: files{"d/a.yaml": configMap("a"), "d/b.yaml": "-> a.yaml", "d/loop": "-> ../d", "d/more": "-> ../e", "e/c.yaml": configMap("c"), "d/x.yaml": "-> x.yaml", "d/y": "-> nowhere"},
			paths: "d d/a.yaml", want: []string{"d/a.yaml:1", "d/more/c.yaml:1", "warning d/y: the link cannot be followed", "error d/x.yaml: the link cannot be followed"}},
		"a base is read once, through its overlay": {files: files{
			"base/kustomization.yaml": "resources: [a.yaml]\n", "base/a.yaml": "\ufeff# a\n" + configMap("a"), "base/forgotten.yaml": configMap("f"), "plain.yaml": configMap("p"),
			"live/kustomization.yaml": overlay + "namespace: live\nnamePrefix: x-\npatches: [{path: ../patch.yaml}]\n" +
				"configMapGenerator: [{name: g, files: [key=g.txt], options: {disableNameSuffixHash: true}}]\n",
			"live/g.txt": "text", "patch.yaml": configMap("a") + "data: {a: b}\n",
		}, want: []string{
			"base/a.yaml:2 ConfigMap live/x-a", "live/kustomization.yaml:1 ConfigMap live/x-g", "plain.yaml:1",
			"warning base/forgotten.yaml: this file is not read, because base/kustomization.yaml does not use it",
		}},
		"a base above the path": {files: files{"base/kustomization.yaml": "resources: [a.yaml]\n", "base/a.yaml": configMap("a"), "live/Kustomization": overlay},
			paths: "live", want: []string{"base/a.yaml:1"}},
		"two overlays": {files: files{"base/kustomization.yaml": "resources: [a.yaml]\n", "base/a.yaml": configMap("a"),
			"one/kustomization.yaml": overlay, "two/kustomization.yaml": overlay + "commonAnnotations: {a: b}\n"},
			want: []string{"base/a.yaml:1", "error two/kustomization.yaml: ConfigMap default/a is also at base/a.yaml:1 (built by one/kustomization.yaml)"}},
		"faulty kustomizations": {files: files{"a/kustomization.yaml": "resources: [../b]\n", "b/kustomization.yaml": "resources: [../a]\n",
			"c/kustomization.yaml": "resources: [c.yaml]\n", "c/c.yaml": configMap("c") + "data: [\n"},
			want: []string{"error a/kustomization.yaml: kustomize build:", "error b/kustomization.yaml: kustomize build:", "error c/c.yaml:4: invalid YAML"}},
		"limits": {files: files{"bomb.yaml": bomb, "deep.yaml": configMap("a") + "a: " + strings.Repeat("[", 600) + strings.Repeat("]", 600), "large.yaml": configMap("a") + strings.Repeat("#", 32<<20)},
			want: []string{"error bomb.yaml:1: invalid YAML: document contains excessive aliasing", "error deep.yaml:1: the document exceeds the nesting limit", "error large.yaml:1: the text exceeds the size limit"}},
	} {
		t.Run(name, func(t *testing.T) {
			paths := strings.Fields(tc.paths)
			if tc.paths == "" {
				paths = []string{"."}
			}
			got := describe(fileset.Read(t.Context(), paths, fileset.Options{FS: tc.files.tree()}))
			if len(got) != len(tc.want) {
				t.Fatalf("got\n%s", strings.Join(got, "\n"))
			}
			for i := range got {
				if !strings.HasPrefix(got[i], tc.want[i]) {
					t.Errorf("got %s, want %s", got[i], tc.want[i])
				}
			}

			folder := t.TempDir()
			if err := os.CopyFS(folder, tc.files.tree()); err != nil {
				t.Fatal(err)
			}
			t.Chdir(folder)
			if diff := cmp.Diff(got, describe(fileset.Read(t.Context(), paths, fileset.Options{}))); diff != "" {
				t.Errorf("the files read differently from disk (-FS +disk):\n%s", diff)
			}
		})
	}
}

func TestExcludedFoldersAreNotRead(t *testing.T) {
	tree := files{"a.yaml": configMap("a"), "source/b.yaml": configMap("{{ .b }}")}.tree()
	got := describe(fileset.Read(t.Context(), []string{"."}, fileset.Options{FS: tree, Exclude: []string{"./source/"}, Namespace: "team"}))
	if diff := cmp.Diff([]string{"a.yaml:1 ConfigMap team/a"}, got); diff != "" {
		t.Error(diff)
	}
}

// FuzzRead holds that a file is never passed over without a word, and that every place lies within it.
func FuzzRead(f *testing.F) {
	f.Add(profile, "spec.helmCharts[0].values", 2, 3)
	f.Add("x: &a {b: 'c'}\n"+configMap("a")+"data: {<<: [*a], d.e: \"f\\ng\"}\n", "data[d.e]", 2, 1)
	f.Add(`[{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "stringData": {"a": "b"}}]`, "data.a", 1, 0)
	f.Fuzz(func(t *testing.T, text, field string, line, column int) {
		tree := fstest.MapFS{"a.yaml": {Data: []byte(text)}}
		set, err := fileset.Read(t.Context(), []string{"."}, fileset.Options{FS: tree})
		if err == nil && len(set.Objects)+len(set.Warnings)+len(set.Skipped) == 0 {
			t.Fatal("the file left no trace")
		}
		_ = set.Check() // only its positions and panics matter here
		for _, o := range set.Objects {
			if place := o.Within(field, line, column); place.Line < 1 || place.Line > len(text)+1 {
				t.Fatalf("%s is at %s", field, place)
			}
		}
	})
}
