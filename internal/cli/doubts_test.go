package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestErrorsQuoteNoSecret(t *testing.T) {
	login := secretDocument("login", "password", "hunter2")
	annotated := func(document, annotation string) string {
		return strings.Replace(document, "metadata: {", "metadata: {annotations: {projectsveltos.io/"+annotation+": ok}, ", 1)
	}
	fromSecret := profileDocument("app", "policyRefs: [{kind: Secret, namespace: default, name: app}]")
	for name, files := range map[string]string{
		"a password with braces": fromSecret + annotated(secretDocument("app", "content", settingsDocument("a", "a: x{{hunter2}}")), "template"),
		"a literal argument":     fromSecret + annotated(secretDocument("app", "content", settingsDocument("a", `a: {{ semver "hunter2" }}`)), "template"),
		"a script's syntax":      fromSecret + annotated(secretDocument("app", "content", "a = 1 hunter2 hunter2"), "lua"),
		"fail":                   login + appDocuments(readsLogin, "a: {{ "+password+" | b64dec | fail }}"),
		"fail with base64":       login + appDocuments(readsLogin, "a: {{ fail "+password+" }}"),
		"Lua's error": login + profileDocument("app", readsLogin+policyRefsTo("app")) +
			strings.Replace(sourceDocument("app", "function evaluate() error(resources.login.data.password) end"), "annotations: {", "annotations: {projectsveltos.io/lua: ok", 1),
	} {
		t.Run(name, func(t *testing.T) {
			w := twoSides(t, profileDocument("app", "tier: 1"), files)
			for _, line := range []string{planBothSides, "validate -f @/clusters.yaml -f @/head", "render -f @/clusters.yaml -f @/head --cluster fleet/edge-1"} {
				stdout, stderr := w.run(1, line)
				expectText(t, stdout+stderr, []string{"default/app"}, []string{"hunter2", "aHVudGVyMg"})
			}
		})
	}
}

func TestRenderHidesASecretReleaseNameInItsComment(t *testing.T) {
	chart := strings.Replace(chartSpec("1.0.0", ""), "releaseName: web", "releaseName: '{{ "+password+" | b64dec }}'", 1)
	w := newWorkspace(t, map[string]string{"all.yaml": prodClusters(1) + secretDocument("login", "password", "hunter2") + profileDocument("web", readsLogin+chart)})
	stdout, stderr := w.run(0, "render -f @ --cluster fleet/edge-1")
	expectText(t, stdout+stderr, []string{"# ClusterProfile web\n"}, []string{"hunter2"})
}

func TestPlanDoesNotTakeWhatFailsInTheBaseForAbsent(t *testing.T) {
	other := profileDocument("other", "tier: 1")
	for name, base := range map[string]string{"a broken template": appDocuments("", "a: {{ .Cluster.nope }}"), "a source in no file": profileDocument("app", policyRefsTo("app"))} {
		t.Run(name, func(t *testing.T) {
			stdout, _ := twoSides(t, base+other, other).run(2, planBothSides)
			expectText(t, stdout, []string{"Unknown: ClusterProfile app: what the clusters have of it"}, []string{"No changes"})
		})
	}
}

func TestPlanRefusesASelectorThatMatchesNoCluster(t *testing.T) {
	_, stderr := twoSides(t, appDocuments("", "a: b"), appDocuments("", "a: c")).run(1, planBothSides+"-l env=prd")
	expectText(t, stderr, []string{"-l env=prd: no cluster"}, nil)
}

func TestPlanFindsARemovalInGitHoweverThePathLeadsThere(t *testing.T) {
	empty := profileDocument("other", "tier: 1")
	w := newWorkspace(t, map[string]string{"clusters.yaml": prodClusters(2), "repo/one/all.yaml": appDocuments("", "a: b"), "repo/two/all.yaml": empty})
	link := func(name, target string) {
		name = filepath.Join(w.dir, name)
		if err := os.RemoveAll(name); err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(target, name); err != nil {
			t.Fatal(err)
		}
	}
	link("repo/current", "one")
	link("repo/absolute", filepath.Join(realFolder(t, w.dir), "repo/one"))
	link("repo/one/clusters.yaml", "../../clusters.yaml")
	link("repo/two/clusters.yaml", "../../clusters.yaml")
	link("shortcut", "repo/two")
	for _, line := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -q -m Start"} {
		if out, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", w.dir + "/repo"}, strings.Fields(line)...)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v: %s", line, err, out)
		}
	}
	link("repo/current", "two")
	w.write(map[string]string{"repo/one/all.yaml": empty, "repo/moved/all.yaml": empty})
	t.Chdir(filepath.Join(w.dir, "shortcut"))
	t.Setenv("GIT_DIR", filepath.Join(w.dir, "repo/.git"))
	const line = "plan --detailed-exitcode --base-git HEAD --head "
	for _, head := range []string{"@/repo/current", "@/repo/absolute", "../one"} {
		if got, want := outline(w.plan(2, line+head)), "2 remove ConfigMap settings"; got != want {
			t.Errorf("%s: got %q, want %q", head, got, want)
		}
	}
	stdout, _ := w.run(0, line+"@/repo/moved")
	expectText(t, stdout, []string{"moved is not in revision HEAD"}, nil)
	for _, revision := range []string{"--all", "^HEAD", "HEAD:one"} {
		_, stderr := w.run(1, "plan --head @/repo/one --base-git="+revision)
		expectText(t, stderr, []string{"has no revision"}, nil)
	}
}

func realFolder(t *testing.T, path string) string {
	t.Helper()
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		t.Fatal(err)
	}
	return resolved
}

func TestAFileNameCannotPassForALineOfAnError(t *testing.T) {
	w := newWorkspace(t, map[string]string{"a\nb.yaml": "apiVersion: ["})
	_, stderr := w.run(1, "render -f @ --cluster fleet/edge-1")
	expectText(t, stderr, []string{`a\nb.yaml`}, []string{"\nb.yaml"})
}

func TestFilesReplaceTheirCopiesInAnExport(t *testing.T) {
	exported := strings.NewReplacer("{name: app}", "{name: app, annotations: {pennant.dev/snapshot: '1'}}", "annotations: {}", "annotations: {pennant.dev/snapshot: '1'}").
		Replace(appDocuments("", "colour: red"))
	w := twoSides(t, appDocuments("", "colour: blue"), profileDocument("other", "tier: 1"))
	w.write(map[string]string{"hub.yaml": exported})
	for _, files := range []string{"-f @/clusters.yaml -f @/base -f @/hub.yaml", "-f @/clusters.yaml -f @/hub.yaml -f @/base"} {
		w.run(0, "validate --strict "+files)
		stdout, _ := w.run(0, "render --cluster fleet/edge-1 "+files)
		expectText(t, stdout, []string{"colour: blue"}, []string{"colour: red"})
	}
	w.write(map[string]string{"base/hub.yaml": exported, "head/hub.yaml": exported})
	if got, want := outline(w.plan(2, planBothSides)), "2 remove ConfigMap settings"; got != want {
		t.Errorf("with the export among the files: got %q, want %q", got, want)
	}
	w.run(0, "plan --detailed-exitcode -f @/clusters.yaml --base @/base --head @/base")
}
