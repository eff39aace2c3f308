package bus

import (
	"fmt"
	"strings"
	"testing"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/natstest"
)

const password = "hunter2"

func TestAFaultInTheSecretIsNamedAndNotQuoted(t *testing.T) {
	const url = "nats://bus.example"
	with := func(name, url, authorization string, subjects ...string) string {
		return "{" + natstest.Transport(name, url, authorization, subjects...) + "}"
	}
	for name, tc := range map[string]struct {
		text, want string
		routes     int
	}{
		"YAML":         {text: password + ": x", want: "not valid JSON, at byte 1"},
		"a list":       {text: "[]", want: "not a JSON object"},
		"empty":        {text: "{}", want: "neither nats nor jetstream"},
		"wrong type":   {text: with("nats", url, `{"user": "hunter2"}`, "a"), want: "nats.configuration.authorization.user has the wrong type"},
		"no URL":       {text: with("nats", "", "{}", "a"), want: "nats.configuration.url is not"},
		"bad URL":      {text: with("nats", "nats://me:hunter2/@bus.example", "{}", "a"), want: "nats.configuration.url is not"},
		"no subjects":  {text: with("nats", url, "{}"), want: "subjects is empty"},
		"bad subject":  {text: with("nats", url, "{}", "a", "b..c"), want: "subjects[1] is not a valid subject"},
		"bad stream":   {text: with("jetstream", url, "{}", "a.*"), want: "jetstream.configuration.subjects[0] is not the name of a stream"},
		"bad key":      {text: with("nats", url, `{"clientCert": {"keyPem": "hunter2"}}`, "a"), want: "authorization.clientCert is not"},
		"bad CA":       {text: with("nats", url, `{"rootCA": "hunter2"}`, "a"), want: "authorization.rootCA holds no"},
		"unknown":      {with("jetstream", url, `{"nkey": "hunter2"}`, "a", "b", "a"), `unknown field "nkey" is ignored`, 2},
		"half is fine": {`{"jetstream": {}, ` + natstest.Transport("nats", url, "{}", "a", "b") + "}", "jetstream.configuration.url", 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := parseSettings([]byte(tc.text))
			if !strings.Contains(s.problem, tc.want) || strings.Contains(s.problem, password) || len(s.routes) != tc.routes {
				t.Errorf("got %d routes and %q, want %d and %q", len(s.routes), s.problem, tc.routes, tc.want)
			}
		})
	}
}

func TestWhatKeepsAWatchFromHearingIsItsWarning(t *testing.T) {
	t.Parallel()
	server := natstest.Start(t, &natsserver.Options{Users: []*natsserver.User{{
		Username: "agent", Password: password + "!",
		Permissions: &natsserver.Permissions{Subscribe: &natsserver.SubjectPermission{Deny: []string{"private"}}},
	}}}, nats.UserInfo("agent", password+"!"))
	server.Stream("bare")
	server.Consume("careless", jetstream.ConsumerConfig{AckPolicy: jetstream.AckNonePolicy})
	secured, certificate, key := natstest.StartTLS(t)

	const user = `{"user": {"user": "agent", "password": "hunter2!"}}`
	open := server.ClientURL()
	for name, tc := range map[string]struct{ transport, url, authorization, subject, want string }{
		"user":              {"nats", open, user, "orders", ""},
		"user in the URL":   {"nats", strings.Replace(open, "//", "//agent:hunter2!@", 1), "{}", "orders", ""},
		"wrong in the URL":  {"nats", strings.Replace(open, "//", "//agent:hunter2@", 1), "{}", "orders", "NATS: the server refused the login"},
		"wrong token":       {"jetstream", open, `{"token": "hunter2"}`, "orders", "JetStream stream orders: the server refused the login"},
		"forbidden subject": {"nats", open, user, "private", `Permissions Violation for Subscription to "private"`},
		"unheard subject":   {"nats", open, user, "X", "no subject in messagingMatchCriteria matches"},
		"no stream":         {"jetstream", open, user, "orders", "JetStream stream orders: it does not exist"},
		"no consumer":       {"jetstream", open, user, "bare", "it has no consumer sveltos-agent"},
		"no acks":           {"jetstream", open, user, "careless", "needs the ack policy explicit"},
		"TLS": {"nats", secured.ClientURL(),
			fmt.Sprintf(`{"rootCA": %q, "clientCert": {"certPem": %[1]q, "keyPem": %q}}`, certificate, key), "orders", ""},
		"unknown authority":     {"nats", secured.ClientURL(), "{}", "orders", "the server's certificate is not accepted"},
		"no client certificate": {"nats", secured.ClientURL(), fmt.Sprintf(`{"rootCA": %q}`, certificate), "orders", "certificate required"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, libv1.MessagingMatchCriteria{Subject: "[a-z]"}).configure(natstest.Transport(tc.transport, tc.url, tc.authorization, tc.subject))
			if warning := f.await("", tc.want).Warnings["shop"]; strings.Contains(warning, password) || strings.Contains(warning, "127.0.0.1") {
				t.Errorf("the warning is %q", warning)
			}
		})
	}
}
