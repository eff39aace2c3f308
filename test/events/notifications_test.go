package events_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"slices"
	"strings"
	"sync"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

const providerToken = "very-secret-token"

// providers stands in for every provider, on loopback. The first part of a path
// names an inbox. The inbox "silent" never answers, and "refusing" repeats the URL in a refusal.
type providers struct {
	w        *harness.World
	url      string
	mailPort int

	mu      sync.Mutex
	inboxes map[string][]string
}

func startProviders(t *testing.T, w *harness.World) *providers {
	t.Helper()
	p := &providers{w: w, inboxes: map[string][]string{}}
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		inbox := strings.Split(r.URL.Path, "/")[1]
		switch p.keep(inbox, body); inbox {
		case "silent":
			<-t.Context().Done()
		case "refusing":
			out.WriteHeader(http.StatusUnauthorized)
			fmt.Fprintf(out, `{"ok":false,"description":%q}`, "unknown: "+r.URL.Path)
		default:
			fmt.Fprint(out, `{"ok":true}`)
		}
	}))
	t.Cleanup(server.Close)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	w.Must(err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			p.takeMail(textproto.NewConn(conn))
		}
	}()
	p.url, p.mailPort = server.URL, listener.Addr().(*net.TCPAddr).Port
	return p
}

func (p *providers) takeMail(conn *textproto.Conn) {
	defer conn.Close()
	_ = conn.PrintfLine("220 ready")
	for line, err := conn.ReadLine(); err == nil && line != "QUIT"; line, err = conn.ReadLine() {
		if line == "DATA" {
			_ = conn.PrintfLine("354 go ahead")
			mail, _ := conn.ReadDotBytes()
			p.keep("smtp", mail)
		}
		_ = conn.PrintfLine("250 ok")
	}
}

func (p *providers) keep(inbox string, message []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.inboxes[inbox] = append(p.inboxes[inbox], string(message))
}

// secret stores a Secret that leads every type to one inbox.
func (p *providers) secret(name, inbox string) {
	base := p.url + "/" + inbox
	data, err := json.Marshal(map[string]string{
		"SLACK_TOKEN": providerToken, "SLACK_CHANNEL_ID": "C1", "SLACK_API_URL": base,
		"DISCORD_TOKEN": providerToken, "DISCORD_CHANNEL_ID": "42", "DISCORD_API_URL": base,
		"WEBEX_TOKEN": providerToken, "WEBEX_ROOM_ID": "room", "WEBEX_API_URL": base,
		"TELEGRAM_TOKEN": providerToken, "TELEGRAM_CHAT_ID": "-42", "TELEGRAM_API_URL": base,
		"TEAMS_WEBHOOK_URL": base + "/" + providerToken,
		"SMTP_HOST":         "127.0.0.1", "SMTP_PORT": fmt.Sprint(p.mailPort), "SMTP_SENDER": "hub@mail.invalid", "SMTP_RECIPIENTS": "ops@mail.invalid",
	})
	p.w.Must(err)
	p.w.Hub.Apply(fmt.Sprintf("apiVersion: v1\nkind: Secret\nmetadata: {name: %s}\ntype: %s\nstringData: %s", name, names.SourceSecret, data))
}

func notificationVia(kind, secret string) string {
	return fmt.Sprintf("{name: %s, type: %s, notificationRef: {apiVersion: v1, kind: Secret, namespace: $NS, name: %[1]s}}", secret, kind)
}

func (p *providers) notification(kind, inbox string) string {
	p.secret(inbox, inbox)
	return notificationVia(kind, inbox)
}

// await waits until an inbox holds one message for each text, and no more.
func (p *providers) await(inbox string, texts ...string) {
	p.w.Eventually("the messages to "+inbox, func() error {
		p.mu.Lock()
		defer p.mu.Unlock()
		if got := p.inboxes[inbox]; !slices.EqualFunc(got, texts, func(message, text string) bool { return p.w.Contains(message, text) == nil }) {
			return fmt.Errorf("got %q, want %q", got, texts)
		}
		return nil
	})
}

func notificationRecords(w *harness.World) (refs []string) {
	for _, secret := range w.Hub.List("Secret", client.InNamespace(names.SystemNamespace), client.MatchingFields{"type": "pennant.dev/notified"}) {
		if secret.GetOwnerReferences()[0].Name == w.Name {
			refs = append(refs, "Secret/"+names.SystemNamespace+"/"+secret.GetName())
		}
	}
	return refs
}

func TestEveryProviderHearsOfAFailureAndARecoveryBesideASilentOne(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		p := startProviders(t, w)
		kinds := []string{"Slack", "Teams", "Discord", "Webex", "Telegram", "SMTP"}
		notifications := []string{p.notification("Slack", "silent"), "{name: event, type: KubernetesEvent}"}
		for _, kind := range kinds {
			notifications = append(notifications, p.notification(kind, strings.ToLower(kind)))
		}
		c.Apply(harness.ConfigMap("gauge", "Degraded"))
		gaugeHealthCheck(t, w, gaugeScript)
		check := clusterHealthCheck(t, w, gaugeLiveness, notifications...)
		failure, recovery := "cluster "+c.Key.String()+", check gauge: Unhealthy", "cluster "+c.Key.String()+", check gauge: Healthy"
		for _, kind := range kinds {
			p.await(strings.ToLower(kind), failure)
		}
		c.Apply(harness.ConfigMap("gauge", "Healthy"))
		for _, kind := range kinds {
			p.await(strings.ToLower(kind), failure, recovery)
		}
		p.await("silent", failure)
		w.Eventually("two Events", func() error {
			return w.Contains(strings.Join(healthEvents(w), "\n"),
				"Warning ClusterHealthCheck $NS: 1 Unhealthy\n"+failure, "Normal ClusterHealthCheck $NS: 1 Healthy\n"+recovery)
		})

		records := notificationRecords(w)
		if len(records) != len(kinds)+1 {
			t.Errorf("the records are %q", records)
		}
		w.Hub.Delete(check)
		w.Hub.WaitAbsent(records...)
	})
}

func TestANotificationThatFailsSaysWhyAndGoesOutOnceItsSecretIsMended(t *testing.T) {
	w := harness.New(t)
	c, p := w.Cluster("edge", harness.Push), startProviders(t, w)
	gaugeHealthCheck(t, w, gaugeScript)
	check := clusterHealthCheck(t, w, gaugeLiveness, notificationVia("Telegram", "chat"))
	w.WaitReason(check, "NotificationFailed", "notification chat: the Secret $NS/chat does not exist")
	w.Hub.Apply("apiVersion: v1\nkind: Secret\nmetadata: {name: chat}")
	w.WaitNotReady(check, "is not of type "+string(names.SourceSecret))
	w.Hub.Delete("Secret/chat")
	p.secret("chat", "refusing")
	w.WaitReady(check)

	c.Apply(harness.ConfigMap("gauge", "Degraded"))
	const summary = ".status.clusterCondition[0].notificationSummaries[0]"
	w.Hub.WaitField(check, summary+".status", "FailedToDeliver")
	if got := w.Hub.Field(check, ".status.notificationFailures[0].failureMessage"); !strings.HasPrefix(got, "refused: HTTP 401") || strings.Contains(got, providerToken) {
		t.Errorf("the failure reads %q", got)
	}
	p.secret("chat", "working")
	p.await("working", "1 Unhealthy")
	w.Hub.WaitField(check, summary+".status", "Delivered")
	p.await("refusing", "1 Unhealthy")
}

func TestARestartRepeatsNoNotificationAndLosesNoChange(t *testing.T) {
	w := harness.Exclusive(t)
	c, p := w.Cluster("edge", harness.Push), startProviders(t, w)
	c.Apply(harness.ConfigMap("gauge", "Degraded"))
	source := gaugeHealthCheck(t, w, gaugeScript)
	const checks = `livenessChecks: [{name: gauge, type: HealthCheck, livenessSourceRef: {name: $NS}},
		{name: stays, type: HealthCheck, livenessSourceRef: {name: $NS-missing}}, {name: addons, type: Addons}]`
	check := clusterHealthCheck(t, w, strings.Join(strings.Fields(checks), " "), p.notification("Webex", "room"))
	w.Hub.WaitField(check, firstCondition+".reason", "Unhealthy")
	w.Hub.WaitField(check, ".status.clusterCondition[0].notificationSummaries[0].status", "Delivered")
	w.WaitReason(source, pennantv1.SucceededReason)

	atRest := w.Hub.Snapshot(append(notificationRecords(w), check, source)...)
	w.RestartHub()
	c.Barrier()
	atRest.ExpectUntouched()

	w.StopHub()
	p.mu.Lock()
	clear(p.inboxes)
	p.mu.Unlock()
	c.Apply(harness.ConfigMap("gauge", "Healthy"))
	w.StartHub()
	// The check that still fails would be repeated in this message, or before it.
	p.await("room", `ClusterHealthCheck $NS: 1 Healthy\ncluster`)
}
