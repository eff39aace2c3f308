package events_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/natstest"
)

// A cluster has one such Secret, so only one test of each mode may use it at a time.
const busSecret = "Secret/projectsveltos/sveltos-nats"

func configureBus(c *harness.Cluster, transports ...string) {
	c.Namespace(names.SveltosNamespace)
	c.Apply(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {namespace: projectsveltos, name: sveltos-nats}, data: {sveltos-nats: %s}}",
		base64.StdEncoding.EncodeToString([]byte("{"+strings.Join(transports, ",")+"}"))))
}

// orderTrigger deploys a ConfigMap for each subject. An event's type is its action.
func orderTrigger(w *harness.World, fields string) string {
	w.Source("order", harness.ConfigMap("{{ .CloudEvent.subject }}", "{{ .CloudEvent.data.value }}"), names.InstantiateAnnotation)
	return w.EventTrigger("orders", "eventSourceName: $NS-orders\noneForEvent: true\ncloudEventAction: '{{ .CloudEvent.type }}'\n"+harness.PolicyRefs("order")+fields)
}

func awaitListening(w *harness.World, trigger string) {
	w.WaitReady(trigger)
	w.WaitStatus(trigger, func(s *harness.Status) error {
		if len(s.Warnings) > 0 {
			return fmt.Errorf("it warns: %q", s.Warnings)
		}
		return nil
	})
}

// awaitHeard waits until the stored observation holds events for exactly those subjects.
func awaitHeard(t *testing.T, w *harness.World, c *harness.Cluster, subjects string) {
	t.Helper()
	w.Eventually("the observation to hold "+subjects, func() error {
		secret := harness.Read[corev1.Secret](w.Hub, "Secret/"+names.Observation(c.Key.Name))
		observation, err := assignment.ObservationFormat().Open(t.Context(), secret.Data, nil, nil)
		want := strings.Fields(subjects)
		for _, match := range observation.Entries().All() {
			if match.CloudEvent == nil {
				continue
			}
			at := slices.Index(want, match.Name)
			if at < 0 {
				return errors.New("it holds " + match.Name)
			}
			want = slices.Delete(want, at, at+1)
		}
		if len(want) > 0 {
			return errors.Join(err, fmt.Errorf("it lacks %q", want))
		}
		return err
	})
}

func TestCloudEventsDeployAndWithdraw(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		c.Delete(busSecret)
		w.WaitNotReady(w.EventSource("orders", "messagingMatchCriteria: [{cloudEventType: '('}]"), "messagingMatchCriteria[0].cloudEventType")
		w.EventSource("orders", "messagingMatchCriteria: [{subject: orders, cloudEventSource: shop}]")
		trigger := orderTrigger(w, "configMapGenerator: [{name: order, nameFormat: '$NS-{{ .CloudEvent.subject }}'}]\n")
		w.WaitWarning(trigger, "Secret projectsveltos/sveltos-nats does not exist")

		// Core NATS, with a token.
		server := natstest.Start(t, &natsserver.Options{Authorization: "s3cret"}, nats.Token("s3cret"))
		configureBus(c, natstest.Transport("nats", server.ClientURL(), `{"token": "hunter2"}`, "orders"))
		if status := w.WaitWarning(trigger, "NATS: the server refused the login"); strings.Contains(fmt.Sprint(status), "hunter2") {
			t.Errorf("the status holds the token: %v", status)
		}
		configureBus(c, natstest.Transport("nats", server.ClientURL(), `{"token": "s3cret"}`, "orders"))
		awaitListening(w, trigger)
		server.Send("orders", natstest.Event("Create", "fleeting", "1"), natstest.Event("Delete", "fleeting", "1"), natstest.Event("Create", "a", "confidential"))
		c.WaitValue("a", "confidential")
		w.Hub.WaitPresent("ConfigMap/projectsveltos/$NS-a")
		awaitHeard(t, w, c, "a")
		c.ExpectAbsent("ConfigMap/fleeting")
		w.Hub.ExpectAbsent("ConfigMap/projectsveltos/$NS-fleeting")
		report := "EventReport/sveltos--$NS-orders--" + c.Key.Name
		w.Hub.WaitField(report, ".spec.matchingResources[*].name", "a")
		if text := fmt.Sprint(w.Hub.Get(report).Object); strings.Contains(text, "confidential") || strings.Contains(text, "cloudEvents") {
			t.Errorf("the report holds the event: %s", text)
		}

		// JetStream, with a user. What is published before the agent connects is not lost.
		server = natstest.Start(t, &natsserver.Options{Username: "agent", Password: "s3cret"}, nats.UserInfo("agent", "s3cret"))
		server.Consume("orders", jetstream.ConsumerConfig{AckWait: 3 * time.Second})
		server.Append("orders", natstest.Event("Delete", "a", ""), natstest.Event("Create", "fleeting", "2"), natstest.Event("Delete", "fleeting", "2"), natstest.Event("Create", "b", "1"))
		configureBus(c, natstest.Transport("jetstream", server.ClientURL(), `{"user": {"user": "agent", "password": "s3cret"}}`, "orders"))
		c.WaitValue("b", "1")
		awaitHeard(t, w, c, "b")
		c.ExpectAbsent("ConfigMap/a", "ConfigMap/fleeting")
		w.Hub.ExpectAbsent("ConfigMap/projectsveltos/$NS-a")

		// Core NATS, with TLS. Another EventSource also selects an object, and its trigger sees all matches at once.
		server, certificate, key := natstest.StartTLS(t)
		w.EventSource("mixed", "messagingMatchCriteria: [{subject: refunds}]\ncollectResources: true\nresourceSelectors: [{group: '', version: v1, kind: Namespace, name: $NS}]")
		w.Source("list", harness.ConfigMap("list", "{{ len .Resources }}{{ range .CloudEvents }} {{ .subject }}={{ .data.value }}{{ end }}"), names.InstantiateAnnotation)
		list := w.EventTrigger("list", "eventSourceName: $NS-mixed\n"+harness.PolicyRefs("list"))
		w.WaitWarning(list, "no subject in messagingMatchCriteria matches")
		c.WaitValue("list", "1")
		encode := base64.StdEncoding.EncodeToString
		configureBus(c, natstest.Transport("nats", server.ClientURL(),
			fmt.Sprintf(`{"rootCA": %q, "clientCert": {"certPem": %[1]q, "keyPem": %q}}`, encode(certificate), encode(key)), "orders", "refunds"))
		awaitListening(w, list)
		history := c.Record("ConfigMap/list")
		server.Send("refunds", natstest.Event("x", "d", "1"), natstest.Event("x", "c", "1"), natstest.Event("x", "d", "2"))
		c.WaitValue("list", "1 c=1 d=2")

		// Repointing withdraws what no event has deleted.
		w.EventSource("other", "messagingMatchCriteria: [{cloudEventType: none}]")
		w.Hub.Patch(trigger, "spec: {eventSourceName: $NS-other}")
		c.WaitAbsent("ConfigMap/b")
		w.Hub.WaitAbsent("ConfigMap/projectsveltos/$NS-b")
		awaitHeard(t, w, c, "c d")
		history.ExpectNeverAbsent()
	})
}

// refuseUpdates has the management cluster deny changes to a Secret, until allow is called.
func refuseUpdates(w *harness.World, secret string) (allow func()) {
	w.Hub.Apply(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: $NS}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: $NS}}
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [secrets], resourceNames: [` + strings.TrimPrefix(secret, "Secret/") + `]}
  validations: [{expression: "false"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: $NS}
spec: {policyName: $NS, validationActions: [Deny]}`)
	await := func(want bool) {
		w.Eventually("the admission policy", func() error {
			err := w.Hub.Client.Update(context.Background(), w.Hub.Get(secret), client.DryRunAll)
			if refused := apierrors.IsInvalid(err); refused != want || (err != nil && !refused) {
				return fmt.Errorf("refused is %t: %w", refused, err)
			}
			return nil
		})
	}
	await(true)
	return func() {
		w.Hub.Delete("ValidatingAdmissionPolicyBinding/$NS", "ValidatingAdmissionPolicy/$NS")
		await(false)
	}
}

func TestJetStreamMessagesSurviveRestarts(t *testing.T) {
	harness.BothModesExclusive(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		server := natstest.Start(t, nil)
		server.Consume("orders", jetstream.ConsumerConfig{AckWait: 3 * time.Second})
		progress := func(unacknowledged int) {
			t.Helper()
			w.Eventually("the consumer's progress", func() error { return server.Progress("orders", unacknowledged, 0) })
		}
		server.Append("orders", natstest.Event("Create", "a", "1"), natstest.Event("Create", "b", "1"))
		configureBus(c, natstest.Transport("jetstream", server.ClientURL(), "{}", "orders"))
		w.EventSource("orders", "messagingMatchCriteria: [{cloudEventType: Create|Delete}]")
		trigger := orderTrigger(w, "")
		c.WaitValue("b", "1")
		progress(0)
		deployed := c.Snapshot("ConfigMap/a")

		// The hub's API server refuses the observation, so this message cannot be stored.
		observation := "Secret/" + names.Observation(c.Key.Name)
		allow := refuseUpdates(w, observation)
		server.Append("orders", natstest.Event("Create", "c", "1"))
		progress(1)
		c.Barrier()
		c.StopAgent()
		w.StopHub()
		progress(1)
		c.ExpectAbsent("ConfigMap/c")

		// The observation is lost as well. Only an event withdraws.
		allow()
		w.Hub.Delete(observation)
		server.Append("orders", natstest.Event("Delete", "b", ""))
		w.StartHub()
		c.StartAgent()
		c.WaitValue("c", "1")
		c.WaitAbsent("ConfigMap/b")
		w.WaitWarning(trigger, "1 of its bundles are no longer known", "orders/a")
		awaitHeard(t, w, c, "c")
		progress(0)

		// What was acknowledged outlives hub and agent, without a write, and can be rendered again.
		stored := w.Hub.Snapshot(observation)
		c.StopAgent()
		w.RestartHub()
		c.StartAgent()
		server.Append("orders", natstest.Event("Unheard", "c", "2"))
		progress(0)
		w.Source("order", harness.ConfigMap("{{ .CloudEvent.subject }}", "again {{ .CloudEvent.data.value }}"), names.InstantiateAnnotation)
		c.WaitValue("c", "again 1")
		stored.ExpectUntouched()
		deployed.ExpectUntouched()
	})
}
