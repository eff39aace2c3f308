package helmfile

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/offline"
	"github.com/pennant-fleet/pennant/internal/validate"
)

func requireValid(t *testing.T, manifests string) {
	t.Helper()
	set, err := fileset.Read(t.Context(), []string{"-"}, fileset.Options{Stdin: strings.NewReader(manifests)})
	if err != nil {
		t.Fatal(err)
	}
	engine := offline.NewEngine(t.Context(), offline.Options{})
	defer engine.Close()
	report, err := validate.Run(t.Context(), engine, &offline.Fleet{Objects: set.Objects}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if findings := slices.Concat(report.Errors, report.Warnings); len(findings) > 0 {
		t.Errorf("the output does not validate: %s", findings)
	}
}

// The values in profiles.yaml are those that helmfile 1.5 gives the charts.
func TestAProjectBecomesItsProfiles(t *testing.T) {
	want, err := os.ReadFile("testdata/profiles.yaml")
	if err != nil {
		t.Fatal(err)
	}
	result, err := Import(t.Context(), Request{Path: "testdata/project", Environment: "production", HubNamespace: "default"})
	if err != nil || len(result.Errors) > 0 {
		t.Fatal(err, result)
	}
	if diff := gocmp.Diff(string(want), result.Manifests); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	requireValid(t, result.Manifests)
}

const (
	repositories = "repositories: [{name: r, url: 'https://charts.example.com'}]\n"
	// oneRelease ends on line 6.
	oneRelease = repositories + "releases:\n- name: a\n  namespace: web\n  chart: r/a\n  version: 1.0.0\n"
)

func TestImport(t *testing.T) {
	for name, tc := range map[string]struct {
		// helmfile is saved as h.gotmpl, unless files has an h.yaml.
		helmfile string
		files    map[string]string
		request  Request
		// Each of these is a list of parts, with | between them.
		output, notes, errors string
	}{
		"secrets stay out": {
			helmfile: "environments: {default: {secrets: [s.yaml]}}\n---\n" + oneRelease + `  values:
  - db: {user: app, password: '{{ .Values.password | b64enc }}', token: '{{ requiredEnv "TOKEN" }}', key: 'ref+vault://a#b'}
    region: {{ env "REGION" }}
    salt: {{ randAlpha 8 }}
    id: {{ exec "id" (list) }}
  secrets: [release.yaml]
  set: [{name: db.user, value: root}]
`,
			files:   map[string]string{"s.yaml": "password: hunter2\nsops: {}"},
			request: Request{Variables: map[string]*string{"TOKEN": nil, "REGION": new("north")}},
			output:  "values: db: user: root region: north valuesFrom: - kind: Secret name: a-secrets namespace: default - kind: ConfigMap name: a-set|values.yaml: db: user: root kind",
			notes:   "h.gotmpl:10: $TOKEN is not read|h.gotmpl:13: exec is not run|the decrypted content of release.yaml and values for db.key, db.password, db.token, id, salt",
		},
		"logins stay out": {
			helmfile: `repositories:
- {name: r, url: 'https://me:hunter2@charts.example.com', caFile: ca.pem}
- {name: o, url: registry.example.com/charts, oci: true, username: me, password: hunter2}
releases:
- {name: a, namespace: web, chart: r/a, version: 1.0.0}
- {name: b, namespace: web, chart: o/team/b, version: 1.0.0}
- {name: c, namespace: web, chart: 'oci://registry.example.com/other/c:2.0.0'}`,
			output: "repositoryURL: https://charts.example.com|name: r-ca|chartName: o/team/b|repositoryURL: oci://registry.example.com/charts|" +
				"chartName: o/c chartVersion: 2.0.0|repositoryURL: oci://registry.example.com/other",
			notes: "h.gotmpl:2: the login is not copied; create the Secret default/r-login|h.gotmpl:3: the login is not copied",
		},
		"a decision on a secret": {helmfile: oneRelease + `{{ if eq (requiredEnv "STAGE") "prod" }}{{ end }}`, errors: "h.gotmpl:7: at <eq"},
		"lines survive rendering": {helmfile: "{{ range until 3 }}\n# a\n{{ end }}\n" + oneRelease + "{{- if true }}\n  hooks: [{command: x}]\n  wiat: true\n{{ end }}",
			notes: "h.gotmpl:11: hooks is not translated|h.gotmpl:12: wiat is unknown, and is not translated; did you mean wait?"},
		"other objects would be deployed": {helmfile: oneRelease + "  postRenderer: ./x\n- {name: b, namespace: web, chart: r/b, version: 1.0.0, needs: [a]}",
			output: "name: b", notes: "h.gotmpl:8: release b: it does not wait for a", errors: "h.gotmpl:7: release a: postRenderer is not translated"},
		"patches": {helmfile: oneRelease + `  strategicMergePatches: [{apiVersion: v1, kind: Service, metadata: {name: a, labels: {a: b}}}]
  jsonPatches: [{target: {kind: Service}, patch: [{op: remove, path: /spec/type}]}]`, output: "kind: Service metadata:|- op: remove path: /spec/type target: kind: Service"},
		"the lock file pins": {helmfile: strings.Replace(oneRelease, "1.0.0", "~1.2", 1) + "- {name: b, namespace: web, chart: r/b}",
			files:  map[string]string{"h.lock": "dependencies: [{name: a, version: 2.0.0}, {name: a, version: 1.2.7}]"},
			output: "chartVersion: 1.2.7|chartVersion: '*'", notes: "h.gotmpl:7: release b: the version is not pinned"},
		"a local chart": {helmfile: "releases: [{name: a, namespace: web, chart: ./charts/a}]", files: map[string]string{".git/HEAD": "", "charts/a/Chart.yaml": ""},
			request: Request{ChartSource: "gitrepository://flux-system/fleet"}, output: "repositoryURL: gitrepository://flux-system/fleet/charts/a"},
		"charts out of reach": {helmfile: "releases:\n- {name: a, chart: ./a}\n- {name: b, chart: stable/b}\n- {name: c, chart: 'git::https://example.com/c'}", files: map[string]string{"a/Chart.yaml": ""},
			errors: "h.gotmpl:2: release a: ./a is a local chart|h.gotmpl:3: release b: the repository stable is not under|h.gotmpl:4: release c: a chart at a URL"},
		"contexts": {helmfile: oneRelease + "  kubeContext: east\n- {name: a, namespace: web, chart: r/a, version: 1.0.0, kubeContext: west, needs: [east/web/a]}",
			output: "name: east-web-a spec: clusterSelector: matchLabels: helmfile-context: east", notes: "dependsOn works within one cluster"},
		"before 1.0": {files: map[string]string{"h.yaml": "\ufeff" + strings.ReplaceAll(oneRelease+"  values: ['{{`{{ .Release.Name }}`}}.yaml']\n", "\n", "\r\n"), "a.yaml": "k: v"},
			output: "values: k: v", notes: "read as a template"},
		"built": {files: map[string]string{"v.gotmpl": "k: {{ .Values.k }}", "h.yaml": "---\n#  Source: /elsewhere/helmfile.yaml\n\nfilepath: helmfile.yaml\nhelmfiles: [{path: gone.yaml}]\n" +
			oneRelease + "  labels: {name: a, chart: a}\n  values: [v.gotmpl]\n  valuesTemplate: [{k: twice}]\n  secrets: [{password: hunter2}]\nrenderedvalues: {k: v}\n"},
			output: "metadata: name: a spec|values: k: v valuesFrom"},
		"an invalid namespace":   {helmfile: strings.Replace(oneRelease, "web", "Web shop", 1), errors: "h.gotmpl:4: release a: namespace must be"},
		"a missing file":         {helmfile: oneRelease + "  values: [gone.yaml]", errors: "h.gotmpl:7: release a: gone.yaml does not exist"},
		"broken values":          {helmfile: oneRelease + "  values: [v.yaml]", files: map[string]string{"v.yaml": "a: 1\nb: c: hunter2\n"}, errors: "v.yaml:2: release a: invalid YAML"},
		"an unknown environment": {helmfile: "environments: {prod: {}}\n---\n" + oneRelease, request: Request{Environment: "prd"}, notes: "it has prod", errors: "no release is enabled"},
		"helmfiles in a loop":    {helmfile: "helmfiles: [h.gotmpl]", errors: "the helmfiles include each other: h.gotmpl -> h.gotmpl"},
		"templates in a loop":    {helmfile: oneRelease + "  inherit: [{template: t}]\ntemplates: {t: {inherit: [{template: t}]}}", errors: "inherit from each other: t -> t"},
		"endless include":        {helmfile: `{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`, errors: "nesting limit of 100"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			request := tc.request
			request.Path, request.Environment, request.HubNamespace = "h.gotmpl", cmp.Or(request.Environment, defaultEnvironment), "default"
			if tc.files["h.yaml"] != "" {
				request.Path = "h.yaml"
			}
			err := os.WriteFile("h.gotmpl", []byte(tc.helmfile), 0o600)
			for file, content := range tc.files {
				err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(content), 0o600))
			}
			if err != nil {
				t.Fatal(err)
			}

			result := run(request)
			output := strings.Join(strings.Fields(strings.ReplaceAll(result.Manifests, "|", "")), " ")
			for _, check := range [][2]string{{output, tc.output}, {result.Notes.Error(), tc.notes}, {result.Errors.Error(), tc.errors}} {
				for part := range strings.SplitSeq(check[1], "|") {
					if !strings.Contains(check[0], part) {
						t.Errorf("%q is not in:\n%s", part, check[0])
					}
				}
				if strings.Contains(check[0], "hunter2") || strings.Contains(check[0], "ref+") {
					t.Errorf("a secret shows in:\n%s", check[0])
				}
			}
			if tc.errors == "" && len(result.Errors) > 0 {
				t.Error(result.Errors)
			}
			requireValid(t, result.Manifests)
		})
	}
}

// FuzzImport holds that any helmfile gives profiles that can be read, or says why not.
func FuzzImport(f *testing.F) {
	f.Add(oneRelease + "  set: [{name: 'a[1].b', value: c}]\n  values: [{a: [1]}]\n  needs: [x/y/z]\n  jsonPatches: [{patch: []}]")
	f.Add("environments: {default: {values: [{a: {enabled: true}, l: [~, 1]}]}}\n---\ntemplates: {t: &t {wait: true}}\n" + oneRelease +
		"  <<: *t\n  inherit: {template: t}\n  condition: a.enabled\n  labels: {a: b}\n  valuesTemplate: [{a: b}]")
	f.Add("filepath: a\n" + oneRelease + "renderedvalues: {a: b}\nhelmDefaults: {args: [--a]}")
	f.Chdir(f.TempDir())
	f.Fuzz(func(t *testing.T, text string) {
		// Outside its child, nothing bounds a template's loops, or keeps a path within the folder.
		if strings.Contains(text, "{{") || strings.Contains(text, "..") || regexp.MustCompile(`(^|\W)/`).MatchString(strings.ReplaceAll(text, "https://charts", "")) {
			t.Skip()
		}
		result := run(Request{Path: "-", Stdin: []byte(text), Environment: defaultEnvironment, HubNamespace: "default"})
		set, err := fileset.Read(t.Context(), []string{"-"}, fileset.Options{Stdin: strings.NewReader(result.Manifests)})
		if err != nil || len(set.Objects) < result.Profiles || result.Profiles+len(result.Errors) == 0 {
			t.Fatalf("%v\n%+v", err, result)
		}
	})
}
