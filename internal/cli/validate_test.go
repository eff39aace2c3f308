package cli_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pennant-fleet/pennant/internal/validate"
)

func TestValidateFailsForErrorsAndOnRequestForWarnings(t *testing.T) {
	blue := appDocuments("", "colour: blue")
	misnamed := strings.Replace(blue, policyRefsTo("app"), policyRefsTo("apps"), 1)
	fromGit := func(path string) string {
		return profileDocument("app", "policyRefs: [{kind: GitRepository, namespace: flux-system, name: fleet, path: "+path+"}]")
	}
	const source = "--source flux-system/fleet=@/repo"
	for name, tc := range map[string]struct {
		files, flags    string
		status          int
		present, absent string
	}{
		"nothing wrong":            {blue, "--strict", 0, "0 errors and 0 warnings in 4 objects, with 2 clusters.", ":"},
		"an error":                 {appDocuments("teir: 1, ", "a: b"), "", 1, "all.yaml:2", "Warnings:"},
		"a warning":                {misnamed, "", 0, "did you mean ConfigMap default/app", "Errors:"},
		"a warning with --strict":  {misnamed, "--strict", 1, "0 errors and 1 warning", "Errors:"},
		"a source that is unknown": {fromGit("good"), "--strict", 0, "Not checked:", "Warnings:"},
		"a source that is given":   {fromGit("good"), "--strict " + source, 0, "0 errors", "Not checked:"},
		"a source that is faulty":  {fromGit("bad"), source, 1, "file bad/a.yaml: line 8", "Not checked:"},
		"objects of no cluster":    {blue, "--strict --objects fleet/edge-3=@/repo/good", 1, "names cluster fleet/edge-3", "Errors:"},
		"a path that is absent":    {blue, "-f @/absent", 1, "absent: no such file", "Warnings:"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t, map[string]string{
				"fleet/clusters.yaml": prodClusters(2), "fleet/all.yaml": tc.files,
				"repo/good/a.yaml": settingsDocument("a", "a: b"), "repo/bad/a.yaml": settingsDocument("a", "a: b: c"),
			})
			stdout, _ := w.run(tc.status, "validate -f @/fleet "+tc.flags)
			expectText(t, stdout, []string{tc.present}, []string{tc.absent})
		})
	}
}

func TestValidateGivesScriptsThePlaceAndAllClusters(t *testing.T) {
	w := newWorkspace(t, map[string]string{"clusters.yaml": prodClusters(5), "values.yaml": "replicas: 1", "all.yaml": appDocuments("", "a: {{ .Cluster.metadata.labels.rack }}")})
	stdout, _ := w.run(1, "validate -f @ -o json")
	var report validate.Report
	if err := json.Unmarshal([]byte(stdout), &report); err != nil || len(report.Errors) != 1 || len(report.Skipped) != 1 {
		t.Fatalf("want one error and one skipped file (%v):\n%s", err, stdout)
	}
	found := report.Errors[0]
	if got, want := fmt.Sprintf("%s:%d %s on %d", filepath.Base(found.File), found.Line, found.Object, len(found.Clusters)), "all.yaml:4 ClusterProfile app on 5"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	expectText(t, stdout, []string{`"warnings": []`, `"unchecked": []`}, nil)
}

func TestImportLetsStateValuesOverrideTheEnvironment(t *testing.T) {
	w := newWorkspace(t, map[string]string{"newer.yaml": "version: 2.0.0", "helmfile.yaml.gotmpl": `environments: {default: {values: [{version: 1.0.0}]}}
---
repositories: [{name: example, url: 'https://charts.example.com'}]
releases: [{name: web, namespace: web, chart: example/web, version: {{ .Values.version }} }]
`})
	stdout, _ := w.run(0, "import helmfile -f @ --state-values-file @/newer.yaml")
	expectText(t, stdout, []string{"chartVersion: 2.0.0"}, nil)
	_, stderr := w.run(1, "import helmfile -f @ --state-values-file @/absent.yaml")
	expectText(t, stderr, []string{"absent.yaml"}, nil)
}
