package cli_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/names"
)

func TestPlanSaysWhatHappensToEachObject(t *testing.T) {
	blue, green := appDocuments("", "colour: blue"), appDocuments("", "colour: green")
	rival := func(spec string) string {
		return profileDocument("rival", spec+policyRefsTo("rival")) + sourceDocument("rival", settingsDocument("settings", "colour: red"))
	}
	root := func(spec, children string) string {
		return profileDocument("root", onManagement+spec+policyRefsTo("children")) + sourceDocument("children", children)
	}
	pod := func(containers string) string {
		return profileDocument("app", policyRefsTo("app")) + sourceDocument("app", "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: ["+containers+"]}}")
	}
	promoted := func(version string) string {
		return "{apiVersion: config.projectsveltos.io/v1beta1, kind: ClusterPromotion, metadata: {name: web}, spec: {profileSpec: {" + chartSpec(version, "") +
			"}, stages: [{name: first, clusterSelector: {matchLabels: {zone: z0}}}, {name: second, clusterSelector: {matchLabels: {env: prod}}}]}}"
	}
	withheld := withheldLogin()
	const random, leave = "token: {{ randAlphaNum 1 | quote }}", "stopMatchingBehavior: LeavePolicies, "
	for name, tc := range map[string]struct {
		base, head string
		status     int
		want, says string
	}{
		"nothing":                      {blue, blue, 0, "", "No changes on 3 clusters."},
		"a new profile":                {"", blue, 2, "2 add ConfigMap settings", "2 of 3 clusters touched: 2 added, 0 changed, 0 removed."},
		"a value":                      {blue, green, 2, "2 change ConfigMap settings", "-     data.colour: blue\n+     data.colour: green"},
		"a line of a text":             {appDocuments("", `a.conf: "a\nb\nc\n"`), appDocuments("", `a.conf: "a\nB\nc\n"`), 2, "2 change ConfigMap settings", "data[\"a.conf\"], line 2:\n-       b\n+       B\n"},
		"a deleted profile":            {blue, "", 2, "2 remove ConfigMap settings", "2 removed"},
		"a narrower selector":          {blue, appDocuments("clusterSelector: {matchLabels: {zone: z0}}, ", "colour: blue"), 2, "1 remove ConfigMap settings", "fleet/edge-2"},
		"LeavePolicies":                {appDocuments(leave, "a: b"), "", 2, "2 leave ConfigMap settings", "0 removed"},
		"LeavePolicies prunes":         {appDocuments(leave, "a: b"), profileDocument("app", leave), 2, "2 remove ConfigMap settings", ""},
		"into DryRun":                  {blue, appDocuments("syncMode: DryRun, ", "colour: green"), 2, "2 configure ClusterProfile app", "nothing is applied"},
		"out of DryRun":                {appDocuments("syncMode: DryRun, ", "colour: blue"), blue, 2, "2 add ConfigMap settings; 2 configure ClusterProfile app", ""},
		"a deleted DryRun":             {appDocuments("syncMode: DryRun, ", "a: b"), "", 0, "", ""},
		"OneTime":                      {appDocuments("syncMode: OneTime, ", "a: b"), appDocuments("syncMode: OneTime, ", "a: c"), 0, "", "keep what they got"},
		"a renamed profile":            {blue, strings.Replace(blue, "{name: app}", "{name: other}", 1), 2, "2 move ConfigMap settings", "from ClusterProfile app"},
		"a lower tier takes over":      {blue, blue + rival("tier: 50, "), 2, "2 change ConfigMap settings", "colour: red"},
		"a lower tier goes":            {blue + rival("tier: 50, "), blue, 2, "2 change ConfigMap settings", "+     data.colour: blue"},
		"an outranked profile changes": {blue + rival("tier: 50, "), green + rival("tier: 50, "), 0, "", ""},
		"a tie":                        {rival(""), blue + rival(""), 1, "", "Error: ClusterProfile app: conflict"},
		"a render error":               {blue, appDocuments("", "a: {{ nope }}"), 1, "", "ConfigMap default/app, key content"},
		"an old error elsewhere":       {rival("") + strings.ReplaceAll(appDocuments("", "a: {{ nope }}"), "settings", "x"), strings.ReplaceAll(appDocuments("", "a: {{ nope }}"), "settings", "x"), 2, "2 remove ConfigMap settings", "as in the base"},
		"a deleted source":             {blue, profileDocument("app", policyRefsTo("app")), 1, "", "ConfigMap default/app does not exist"},
		"a cycle":                      {blue, appDocuments("dependsOn: [app], ", "colour: blue"), 1, "", "cycle"},
		"chance and the clock":         {appDocuments("", random, "at: {{ now | quote }}"), appDocuments("", random, "at: {{ now | quote }}"), 0, "", ""},
		"chance beside a change":       {appDocuments("", "token: {{ randAlphaNum 20 | quote }}", "a: b"), appDocuments("", "token: {{ randAlphaNum 20 | quote }}", "a: c"), 2, "2 change ConfigMap settings", "+     data.a: c"},
		"chance drawn again":           {appDocuments("", "t: {{ uuidv4 }}"), appDocuments("", "t: {{ uuidv4 }} # new"), 2, "2 unknown ConfigMap settings", "data.t: (unknown)"},
		"a slow clock":                 {"", appDocuments("", `year: {{ now | date "2006" | quote }}`, random), 2, "2 add ConfigMap settings", "token: (unknown)\n+       year: (unknown)"},
		"unseen events":                {serviceTrigger("# {{ .Resource }}"), serviceTrigger("# {{ .Resource }}"), 0, "", "Warning: EventTrigger expose"},
		"unseen events, edited":        {serviceTrigger("# {{ .Resource }}"), serviceTrigger("#  {{ .Resource }}"), 2, "", "Unknown: EventTrigger expose"},
		"a withheld source goes":       {withheld + profileDocument("app", "policyRefs: [{kind: Secret, namespace: default, name: login}]"), withheld, 2, "", "Unknown: ClusterProfile app: in the base"},
		"a child profile goes":         {root("", blue), root("", sourceDocument("app", settingsDocument("settings", "colour: blue"))), 2, "1 remove ClusterProfile app; 2 remove ConfigMap settings", ""},
		"a child profile is left":      {root(leave, blue), "", 2, "1 leave ClusterProfile app; 1 leave ConfigMap app", ""},
		"a chart's version":            {profileDocument("web", chartSpec("1.0.0", "")), profileDocument("web", chartSpec("1.1.0", "")), 2, "2 change HelmRelease web", "+     spec.chart.spec.version: 1.1.0"},
		"an uninstall":                 {profileDocument("web", chartSpec("1.0.0", "")), profileDocument("web", chartSpec("1.0.0", "helmChartAction: Uninstall")), 2, "2 remove HelmRelease web", ""},
		"an entry of a list":           {pod("{name: b, image: one}"), pod("{name: a, image: one}, {name: b, image: two}"), 2, "2 change Pod web", "name: a\n-     spec.containers[name=b].image: one\n+     spec.containers[name=b].image: two\n"},
		"a promotion":                  {promoted("1.0.0"), promoted("1.1.0"), 2, "1 change HelmRelease web; 1 change HelmRelease web", "ClusterProfile web-second"},
		"another Helm engine":          {profileDocument("web", chartSpec("1.0.0", "")), strings.Replace(profileDocument("web", chartSpec("1.0.0", "")), "{name: web}", "{name: web, annotations: {pennant.dev/helm-engine: flux}}", 1), 2, "2 add HelmRelease web; 2 add HelmRepository " + names.Joined("web", "charts") + "; 2 leave HelmRelease web", "0 removed, 2 left in place"},
		"a cluster leaves":             {blue + libDocument("SveltosCluster", "namespace: fleet, name: old, labels: {env: prod}", ""), blue, 2, "1 leave ConfigMap settings", "keeps its add-ons"},
	} {
		t.Run(name, func(t *testing.T) {
			w := twoSides(t, tc.base, tc.head)
			text, _ := w.run(tc.status, planBothSides)
			if got := outline(w.plan(tc.status, planBothSides)); got != tc.want {
				t.Errorf("got %q, want %q\n%s", got, tc.want, text)
			}
			expectText(t, text, []string{tc.says}, nil)
		})
	}
}

func TestPlanGroupsClustersThatDifferByTheirNames(t *testing.T) {
	side := func(level string) string {
		return profileDocument("app", policyRefsTo("app", "shared")) +
			sourceDocument("app", settingsDocument("for-{{ .Cluster.metadata.name }}", "zone: {{ .Cluster.metadata.labels.zone }}", "url: {{ .Cluster.metadata.name }}.{{ .Cluster.metadata.namespace }}/"+level)) +
			sourceDocument("shared", settingsDocument("shared", "primary: edge-1/"+level))
	}
	w := twoSides(t, side("info"), side("debug"))
	w.write(map[string]string{"clusters.yaml": prodClusters(30) + libDocument("SveltosCluster", "namespace: team, name: cluster, labels: {env: prod, zone: far}", "")})
	p := w.plan(2, planBothSides)
	if got, want := outline(p), "31 change ConfigMap for-<cluster>; 31 change ConfigMap shared"; got != want || len(p.Groups) != 1 {
		t.Errorf("got %q in %d groups, want %q in one", got, len(p.Groups), want)
	}
	text, _ := w.run(2, planBothSides)
	expectText(t, text, []string{"data.url: <cluster>.<namespace>/debug", "data.primary: edge-1/debug"}, nil)

	if got, want := outline(w.plan(2, planBothSides+"-l zone=far --profile app")), "1 change ConfigMap for-cluster; 1 change ConfigMap shared"; got != want {
		t.Errorf("narrowed: got %q, want %q", got, want)
	}
	_, stderr := w.run(1, planBothSides+"--profile ap")
	expectText(t, stderr, []string{"--profile ap: neither"}, nil)
}

func TestPlanSaysWhenTheGuardWouldHoldAWithdrawal(t *testing.T) {
	blue := appDocuments("", "colour: blue")
	for name, tc := range map[string]struct {
		clusters int
		head     string
		held     bool
	}{
		"ten of ten":        {10, "", true},
		"nine of nine":      {9, "", false},
		"half":              {20, appDocuments("clusterSelector: {matchLabels: {zone: z0}}, ", "colour: blue"), false},
		"over half":         {21, appDocuments("clusterSelector: {matchLabels: {zone: z1}}, ", "colour: blue"), true},
		"an emptied source": {10, profileDocument("app", policyRefsTo("app")) + sourceDocument("app", ""), true},
		"an update":         {10, appDocuments("", "colour: green"), false},
	} {
		w := twoSides(t, blue, tc.head)
		w.write(map[string]string{"clusters.yaml": prodClusters(tc.clusters)})
		if holds := w.plan(2, planBothSides).Holds; (len(holds) > 0) != tc.held {
			t.Errorf("%s: the holds are %v", name, holds)
		}
	}
}

func TestPlanShowsThatASecretChangedAndNeverItsValue(t *testing.T) {
	login := func(value string) string { return secretDocument("login", "password", value) }
	through := func(spec, expression string) func(string) string {
		return func(value string) string {
			return login(value) + appDocuments(spec, "shown: visible", "value: {{ "+expression+" | quote }}")
		}
	}
	const fromSecret = "valuesFrom: [{kind: Secret, namespace: default, name: values}], values: 'shown: visible'"
	for name, side := range map[string]func(value string) string{
		"as it is": through(readsLogin, password),
		"decoded":  through(readsLogin, password+" | b64dec"),
		"hashed":   through(readsLogin, password+" | b64dec | sha256sum"),
		"in a URL": through(readsLogin, password+` | b64dec | upper | printf "db://u:%s@host"`),
		"as a key": func(value string) string {
			return login(value) + appDocuments(readsLogin, "{{ "+password+" | b64dec }}: x")
		},
		"only the real one renders": func(value string) string {
			return login(value) + appDocuments(readsLogin, "value: {{ "+password+` | b64dec }}{{ if not (hasPrefix "hunter" (b64dec `+password+`)) }}{{ fail "no" }}{{ end }}`)
		},
		"a Secret's manifest": func(value string) string {
			return profileDocument("app", policyRefsTo("app")) + sourceDocument("app", login(value))
		},
		"a Secret as the source": func(value string) string {
			return profileDocument("app", "policyRefs: [{kind: Secret, namespace: default, name: app}]") + secretDocument("app", "all", settingsDocument("settings", "value: "+value))
		},
		"chart values": func(value string) string {
			return profileDocument("web", chartSpec("1.0.0", fromSecret)) + secretDocument("values", "values", "db: {password: "+value+"}")
		},
		"a HelmRelease's own Secret": func(value string) string {
			return profileDocument("app", policyRefsTo("app")) + sourceDocument("app", login(value)+`---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: charts}, spec: {url: "https://charts.example.com"}}
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web, annotations: {pennant.dev/helm-engine: builtin}}, spec: {interval: 1m,
  chart: {spec: {chart: web, sourceRef: {kind: HelmRepository, name: charts}}}, valuesFrom: [{kind: Secret, name: login, valuesKey: password, targetPath: db.password}]}}`)
		},
		"at second hand": func(value string) string {
			copied := strings.Replace(settingsDocument("copy", "values: 'db: {password: {{ "+password+" | b64dec }} }'"), "apps", "default", 1)
			return login(value) + profileDocument("root", onManagement+readsLogin+policyRefsTo("root")) + sourceDocument("root", copied) +
				profileDocument("web", chartSpec("1.0.0", "valuesFrom: [{kind: ConfigMap, namespace: default, name: copy}]"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			var leaks []string
			for _, value := range []string{"hunter2old", "hunter2new"} {
				leaks = append(leaks, value, strings.ToUpper(value), base64.StdEncoding.EncodeToString([]byte(value)), digest.Bytes([]byte(value)))
			}
			for _, base := range []string{"", side("hunter2old")} {
				w := twoSides(t, base, side("hunter2new"))
				w.write(webChart("charts/web", "1.0.0", settingsDocument("web", "value: {{ .Values.db.password | b64enc }}")))
				for _, output := range []string{"text", "json", "markdown"} {
					stdout, stderr := w.run(2, planBothSides+"--expand-charts --charts @/charts -o "+output)
					present := []string{"(secret)"}
					if base == "" && strings.Contains(side(""), "visible") {
						present = append(present, "visible")
					}
					expectText(t, stdout+stderr, present, leaks)
				}
			}
			twoSides(t, side("hunter2old"), side("hunter2old")).run(0, planBothSides)
		})
	}
}

func TestPlanComparesTheObjectsOfCharts(t *testing.T) {
	w := twoSides(t, profileDocument("web", chartSpec("1.0.0", "")), profileDocument("web", chartSpec("1.x", "")))
	same := settingsDocument("same", "a: b") + settingsDocument("drawn", "a: {{ randAlphaNum 20 }}")
	kept := strings.Replace(settingsDocument("kept", "a: b"), "metadata:", "metadata:\n  annotations: {helm.sh/resource-policy: keep}", 1)
	w.write(webChart("charts/old", "1.0.0", same+kept+settingsDocument("gone", "a: b")))
	w.write(webChart("charts/new", "1.1.0", same+settingsDocument("new", `a: {{ lookup "v1" "Secret" "a" "b" | len | quote }}`)))
	const expand = planBothSides + "--expand-charts "
	want := "2 add ConfigMap new; 2 change HelmRelease web; 2 leave ConfigMap kept; 2 remove ConfigMap gone; 2 unknown ConfigMap drawn"
	if p := w.plan(2, expand+"--charts @/charts"); outline(p) != want || !strings.Contains(fmt.Sprint(p.Problems), "looks up live objects") {
		t.Errorf("got %q with %v, want %q", outline(p), p.Problems, want)
	}
	text, _ := w.run(1, expand)
	expectText(t, text, []string{"--charts", "0 removed"}, nil)
}

func TestPlanInMarkdownKeepsTextAsTextAndFitsAComment(t *testing.T) {
	hostile := appDocuments("", `a: "x\n`+"```"+`\n</details> @everyone\e[2J\n"`)
	text, _ := twoSides(t, "", hostile).run(2, planBothSides+"-o markdown")
	_, rest, _ := strings.Cut(text, "\n````diff\n")
	inside, after, closed := strings.Cut(rest, "\n````\n")
	if !closed || !strings.Contains(inside, "@everyone") || after != "\n</details>\n" || strings.Contains(text, "\x1b") {
		t.Errorf("the text is not fenced in:\n%s", text)
	}

	w := twoSides(t, "", appDocuments("", "a: {{ .Cluster.metadata.name | sha256sum | repeat 50 }}"))
	w.write(map[string]string{"clusters.yaml": prodClusters(200)})
	text, _ = w.run(2, planBothSides+"-o markdown")
	if len(text) > 65_536 || !strings.Contains(text, "200 added") || !strings.Contains(text, "more changes did not fit") {
		t.Errorf("the comment has %d bytes, and ends with %s", len(text), text[len(text)-200:])
	}
}

func TestPlanReadsItsBaseAndItsSourcesFromGit(t *testing.T) {
	w := newWorkspace(t, map[string]string{
		"clusters.yaml":      prodClusters(2),
		"repo/hub/app.yaml":  profileDocument("app", "policyRefs: [{kind: GitRepository, namespace: flux-system, name: fleet, path: apps}]"),
		"repo/apps/one.yaml": settingsDocument("one", "a: b"), "repo/apps/.sourceignore": "ignored.yaml\n.sourceignore\n",
	})
	git := func(args ...string) string {
		out, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", w.dir + "/repo", "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("git %v: %v: %s", args, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	git("init", "-q")
	git("commit", "-q", "--allow-empty", "-m", "Start")
	git("add", ".")
	git("commit", "-q", "-m", "Add an app")
	const line = "plan --detailed-exitcode -f @/clusters.yaml --head @/repo/hub --source flux-system/fleet=@/repo "
	w.run(0, line+"--base-git HEAD")
	w.write(map[string]string{"repo/apps/one.yaml": settingsDocument("one", "a: c"), "repo/apps/ignored.yaml": settingsDocument("ignored", "a: b")})

	snapshot := func(revision string) string {
		const mark = "metadata: {annotations: {pennant.dev/snapshot: '1'}, "
		return strings.Replace(profileDocument("app", "policyRefs: [{kind: GitRepository, namespace: flux-system, name: fleet, path: apps}]"), "metadata: {", mark, 1) +
			"---\n{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, " + mark + "namespace: flux-system, name: fleet}, status: {artifact: {revision: 'main@sha1:" + revision + "'}}}"
	}
	w.write(map[string]string{"known.yaml": snapshot(git("rev-parse", "HEAD")), "foreign.yaml": snapshot(strings.Repeat("1", 40))})
	for base, want := range map[string]string{
		"--base-git HEAD": "2 change ConfigMap one", "--base-git HEAD~1": "2 add ConfigMap one",
		"--base @/known.yaml": "2 change ConfigMap one", "--base @/foreign.yaml": "2 unknown ConfigMap one",
	} {
		if got := outline(w.plan(2, line+base)); got != want {
			t.Errorf("%s: got %q, want %q", base, got, want)
		}
	}
	_, stderr := w.run(1, line+"--base-git absent")
	expectText(t, stderr, []string{`no revision "absent"`}, nil)
	if status := git("status", "--short"); status != "M apps/one.yaml\n?? apps/ignored.yaml" {
		t.Errorf("the repository's status is %q", status)
	}
}

func TestPlanRefusesWhatWouldPassForARemoval(t *testing.T) {
	blue := appDocuments("", "colour: blue")
	w := twoSides(t, blue, strings.Replace(blue, "policyRefs", "policyRef", 1))
	stdout, stderr := w.run(1, planBothSides)
	expectText(t, stdout+stderr, []string{"all.yaml:2", "policyRef"}, []string{"removed"})
	_, stderr = w.run(1, "plan --base @/base --head @/absent")
	expectText(t, stderr, []string{"absent"}, nil)
}

func TestPlanPrintsWhatTheDocsShow(t *testing.T) {
	side := func(version, selector string) string {
		return appDocuments("", "url: {{ .Cluster.metadata.name }}.example.com/"+version) + profileDocument("web", selector+chartSpec("1.0.0", ""))
	}
	w := twoSides(t, side("v1", ""), side("v2", "clusterSelector: {matchLabels: {zone: z0}}, "))
	w.write(map[string]string{"clusters.yaml": prodClusters(3)})
	text, _ := w.run(2, planBothSides)
	docs, err := os.ReadFile("../../docs/plan.md")
	if err != nil || !strings.Contains(string(docs), "```\n"+text+"```\n") {
		t.Errorf("docs/plan.md (%v) does not show:\n%s", err, text)
	}
}
