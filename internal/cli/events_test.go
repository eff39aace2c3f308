package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode"

	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/config/crd"
	"github.com/pennant-fleet/pennant/internal/cli"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/fleetview"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

type eventsFixture struct{ *statusFixture }

func TestEvents(t *testing.T) {
	f := eventsFixture{&statusFixture{Cluster: sandboxtest.Cluster(t)}}
	t.Run("says that the CRDs are missing", func(t *testing.T) { f.expectError(t, "does not serve EventReport", "events") })
	f.populateEvents(t)
	t.Run("shows matches and their bundles", f.testMatches)
	t.Run("follows a bundle to a cluster out of scope", f.testCrossCluster)
	t.Run("says why there is no report", f.testNoReport)
	t.Run("joins CloudEvents and bears keys of any form", f.testOtherKeys)
	t.Run("refuses unclear arguments", f.testEventArguments)
	t.Run("completes sources and triggers", f.testEventCompletion)
	t.Run("serves a user confined to a namespace", f.testConfinedViewer)
	t.Run("is bounded and honest at 15,000 matches", f.testManyMatches)
	t.Run("passes no control characters", f.testEscapes)
}

const readyTrigger = "{observedGeneration: 1, conditions: [{type: Ready, status: 'True', reason: R, message: done, lastTransitionTime: '2026-01-01T00:00:00Z'}]}"

func (f eventsFixture) populateEvents(t *testing.T) {
	t.Helper()
	f.put(t, crd.Manifest(), "")
	var err error
	if f.client, err = client.New(f.Config, client.Options{}); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"eu", "us", "mgmt", "projectsveltos"} {
		f.put(t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+name+"}}", "")
	}
	f.putCluster(t, "{namespace: eu, name: prod, labels: {env: prod, zone: eu}}", "{}", healthyStatus)
	f.putCluster(t, "{namespace: us, name: prod, labels: {env: prod}}", "{}", "{connectionStatus: Down, failureMessage: no heartbeat}")
	f.putCluster(t, "{namespace: mgmt, name: mgmt, labels: {env: mgmt}}", "{}", healthyStatus)

	f.put(t, "{apiVersion: lib.projectsveltos.io/v1beta1, kind: EventSource, metadata: {name: teams}}", "")
	f.putTrigger(t, "quotas", "env: prod", "eventSourceName: teams, oneForEvent: true", readyTrigger)
	f.putEvents(t, "eu", "eu/prod", "teams", "{matchCount: 2}", namespaceRef("blue"), namespaceRef("red"))
	// This count has yet to follow its list.
	f.putEvents(t, "us", "us/prod", "teams", "{matchCount: 2}", namespaceRef("blue"))
	f.putBundles(t, "us", "prod", "", "quotas@us/prod#/Namespace//blue Ready")

	f.putTrigger(t, "mirror", "env: mgmt", "eventSourceName: 'of-{{ .ClusterName }}', destinationCluster: {namespace: eu, name: prod}", readyTrigger)
	f.putEvents(t, "mgmt", "mgmt/mgmt", "of-mgmt", "{matchCount: 1, failureMessage: 'line 3: boom'}", namespaceRef("hub"))
	f.putEvents(t, "projectsveltos", "mgmt/mgmt", "of-mgmt", "{matchCount: 7}")
	f.putBundles(t, "mgmt", "mgmt", "", "mirror@mgmt/mgmt> Ready", "mirror@mgmt/mgmt>eu/prod Ready")
	f.putBundles(t, "eu", "prod", "", "quotas@eu/prod#/Namespace//blue Ready", "quotas@eu/prod#/Namespace//red Failed quota denied",
		"mirror@mgmt/mgmt>eu/prod Waiting for the Local part")
}

func namespaceRef(name string) string { return "{apiVersion: v1, kind: Namespace, name: " + name + "}" }

func (f eventsFixture) putTrigger(t *testing.T, name, labels, spec, status string) {
	t.Helper()
	f.put(t, fmt.Sprintf("{apiVersion: lib.projectsveltos.io/v1beta1, kind: EventTrigger, metadata: {name: %s}, spec: {sourceClusterSelector: {matchLabels: {%s}}, %s}}",
		name, labels, spec), status)
}

func (f eventsFixture) putEvents(t *testing.T, in, cluster, source, status string, references ...string) {
	t.Helper()
	namespace, name, _ := strings.Cut(cluster, "/")
	f.put(t, fmt.Sprintf(`{apiVersion: lib.projectsveltos.io/v1beta1, kind: EventReport,
	  metadata: {namespace: %s, name: %[4]s-%[3]s, labels: {projectsveltos.io/eventsource-name: %[4]s}},
	  spec: {clusterNamespace: %[2]s, clusterName: %[3]s, clusterType: Sveltos, eventSourceName: %[4]s, matchingResources: [%[5]s]}}`,
		in, namespace, name, source, strings.Join(references, ", ")), status)
}

// putBundles takes each bundle as "KEY STATE MESSAGE", with the key from the trigger's name on.
func (f eventsFixture) putBundles(t *testing.T, namespace, name, more string, bundles ...string) {
	t.Helper()
	entries := []string{"{key: 'ClusterProfile//quotas@eu/prod', name: profile, revision: r, state: Failed}"}
	for _, bundle := range bundles {
		parts := strings.SplitN(bundle+" ", " ", 3)
		entries = append(entries, fmt.Sprintf(`{key: "EventTrigger//%s", name: bundle, revision: r, state: "%s", message: "%s"}`, parts[0], parts[1], strings.TrimSpace(parts[2])))
	}
	f.putReport(t, namespace, name, "{agentVersion: v1, "+more+" bundles: ["+strings.Join(entries, ", ")+"]}")
}

func (f eventsFixture) expectParts(t *testing.T, args string, parts ...string) {
	t.Helper()
	// Columns may be of any width.
	if err := holds(strings.Join(strings.Fields(f.output(t, strings.Fields(args)...)), " "), parts...); err != nil {
		t.Error(err)
	}
}

func (f eventsFixture) testMatches(t *testing.T) {
	for _, args := range []string{"events teams", "events --trigger quotas"} {
		f.expectOutput(t, `
EVENTSOURCE   CLUSTERS   MATCHES   ERRORS   TRIGGERS
teams         2          3         0        quotas

teams in eu/prod: 2 matches
  MATCH            TRIGGER   EXECUTOR   STATE    MESSAGE
  Namespace red    quotas    eu/prod    Failed   quota denied
  Namespace blue   quotas    eu/prod    Ready

teams in us/prod: 1 match, as last known
  MATCH            TRIGGER   EXECUTOR   STATE                 MESSAGE
  Namespace blue   quotas    us/prod    Unknown (was Ready)   the executor is out of touch
  Out of touch: no heartbeat
`, strings.Fields(args)...)
	}
	f.expectParts(t, "events teams --limit 1", "teams 2 3 0", "quota denied and 1 more;", "teams in 1 more")
}

func (f eventsFixture) testCrossCluster(t *testing.T) {
	for _, flag := range []string{"--namespace=mgmt", "--selector=env=mgmt"} {
		f.expectOutput(t, `
EVENTSOURCE   CLUSTERS   MATCHES   ERRORS   TRIGGERS
of-mgmt       1          1         1        mirror
teams         0          0         0        quotas

of-mgmt in mgmt/mgmt: 1 match, as last known
  MATCH            TRIGGER               EXECUTOR                  STATE     MESSAGE
  (all together)   mirror                eu/prod                   Waiting   for the Local part
                   mirror (generators)   mgmt/mgmt                 Ready
                   mirror                mgmt/mgmt (for eu/prod)   Ready
  Namespace hub    -                     -                         -
  Error: line 3: boom
`, "events", flag)
	}
	f.expectParts(t, "events", "of-mgmt 1 1 1 mirror")
}

func (f eventsFixture) testNoReport(t *testing.T) {
	f.putTrigger(t, "typo", "zone: eu", "eventSourceName: broken", `{observedGeneration: 1, warnings: [odd], failures: [{cluster: eu/prod, message: does not compile}],
	  conditions: [{type: Ready, status: 'False', reason: R, message: 1 failed, lastTransitionTime: '2026-01-01T00:00:00Z'}]}`)
	f.expectParts(t, "events broken", "broken 1 0 1 typo", "broken in eu/prod: no report Trigger typo: does not compile", "typo is not ready: 1 failed typo warns: odd")
}

func (f eventsFixture) testOtherKeys(t *testing.T) {
	f.putCluster(t, "{namespace: us, name: bus, labels: {env: bus}}", "{}", healthyStatus)
	f.putTrigger(t, "each", "env: bus", "eventSourceName: logins, oneForEvent: true", readyTrigger)
	f.putTrigger(t, "once", "env: bus", "eventSourceName: logins", readyTrigger)
	f.putEvents(t, "us", "us/bus", "logins", "{matchCount: 2}", "{kind: CloudEvent, namespace: a/b, name: ann}", "{}")
	f.putBundles(t, "us", "bus", "", "each@us/bus#cloudevent:logins/"+digest.Of("a/b", "ann")+" Ready", "once@us/bus Ready",
		"each@us/bus#/Pod/shop/gone Removing", "each@us/bus#a#b@c>d Ready", "each Ready")
	f.expectParts(t, "events logins", "(all together) once us/bus Ready", "CloudEvent a/b/ann each us/bus Ready", "each - NotReported",
		"Pod shop/gone (unlisted) each us/bus Removing", "a#b@c>d (unlisted) each us/bus Ready")
}

func (f eventsFixture) testEventArguments(t *testing.T) {
	for args, want := range map[string]string{
		"absent":                 `no EventTrigger or EventReport names an EventSource "absent"`,
		"--trigger absent":       `there is no EventTrigger "absent"`,
		"teams --trigger mirror": `EventTrigger mirror does not use an EventSource "teams"`,
		"--limit -1":             "--limit must be",
		"-l =":                   "--selector",
		"a b":                    `unexpected argument "b"`,
	} {
		f.expectError(t, want, strings.Fields("events "+args)...)
	}
}

func (f eventsFixture) testEventCompletion(t *testing.T) {
	if err := holds(f.output(t, "__complete", "events", ""), "test\t", "\nteams\n:4\n"); err != nil {
		t.Error(err)
	}
	if err := holds(f.output(t, "__complete", "events", "--trigger", ""), "mirror\n", "quotas\n"); err != nil {
		t.Error(err)
	}
}

// The user's roles grant no Secrets, so this also shows that none are read.
func (f eventsFixture) testConfinedViewer(t *testing.T) {
	config, err := clientcmd.LoadFromFile(f.Kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	config.AuthInfos[f.Name].Impersonate = "viewer"
	path := t.TempDir() + "/kubeconfig"
	if err := clientcmd.WriteToFile(*config, path); err != nil {
		t.Fatal(err)
	}
	grantAndExpect := func(kind, metadata, resources string, parts ...string) {
		t.Helper()
		const head = "{apiVersion: rbac.authorization.k8s.io/v1, kind: %s, metadata: {name: viewer, %s}, "
		f.put(t, fmt.Sprintf(head+"rules: [{apiGroups: ['*'], resources: [%s], verbs: [list]}]}", kind, metadata, resources), "")
		f.put(t, fmt.Sprintf(head+"roleRef: {kind: %s, name: viewer}, subjects: [{kind: User, name: viewer}]}", kind+"Binding", metadata, kind), "")
		sandboxtest.Eventually(t, "the user sees their events", func() error {
			var out bytes.Buffer
			cli.Run(t.Context(), []string{"events", "-n", "eu", "--kubeconfig", path}, &out, &out)
			return holds(out.String(), parts...)
		})
	}
	grantAndExpect("Role", "namespace: eu", "eventreports, sveltosclusters, agentreports", "Namespace red", "you may not list EventTriggers")
	grantAndExpect("ClusterRole", "", "eventtriggers", "quota denied", "Bundles outside namespace eu are not shown")
}

func (f eventsFixture) testManyMatches(t *testing.T) {
	var references []string
	for i := range 1000 {
		references = append(references, namespaceRef(fmt.Sprintf("n%05d", i)))
	}
	f.putEvents(t, "eu", "eu/prod", "teams", "{matchCount: 15000}", references...)
	f.putBundles(t, "eu", "prod", "total: 15000, ready: 14999, failed: 1, pages: [{name: p, digest: d}],", "quotas@eu/prod#/Namespace//n14000 Failed no room")
	f.expectParts(t, "events teams -n eu", "teams in eu/prod: 15000 matches", "MESSAGE Namespace n14000 (unlisted) quotas eu/prod Failed no room",
		"n00008 quotas - Unknown the AgentReport is paged and 991 more", "lists only the first 1000 matches", "Of all 15000, it last counted 14999 ready and 1 failed")

	var events fleetview.Events
	if err := json.Unmarshal([]byte(f.output(t, strings.Fields("events teams -n eu --limit 0 -o json")...)), &events); err != nil {
		t.Fatal(err)
	}
	if c := events.Sources[0].Clusters[0]; len(c.Matches) != 1001 || c.OmittedMatches != 0 || c.MatchCount != 15000 || c.ListedMatches != 1000 {
		t.Errorf("without a limit: %d shown, %d omitted, %d in all, %d listed", len(c.Matches), c.OmittedMatches, c.MatchCount, c.ListedMatches)
	}
}

func (f eventsFixture) testEscapes(t *testing.T) {
	const text = `before\e[2J\u009b\x7f\r\nafter`
	f.putEvents(t, "eu", "eu/prod", "teams", `{matchCount: 1, failureMessage: "`+text+`"}`, namespaceRef(`"before\e[2J\r\nafter"`))
	f.putBundles(t, "eu", "prod", "", "quotas@eu/prod>"+text+"#"+text+" "+text+" "+text)
	for _, args := range []string{"", "-o json", "-o yaml"} {
		got := f.output(t, strings.Fields("events "+args)...)
		if strings.Count(got, "before") < 6 || strings.Contains(got, "\nafter") ||
			strings.ContainsFunc(got, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Errorf("events %s printed %q", args, got)
		}
	}
}
