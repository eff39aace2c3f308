package eventframework

import (
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/wording"
)

const (
	cloudEventKind = "CloudEvent"
	maxMessageKiB  = 256
	// maxMessageDepth stays far below what a decoder takes, since the event is stored within other JSON.
	maxMessageDepth = 100
	// longestShown keeps the reference to an event as small as that to an object.
	longestShown = 200
)

// CloudEvent is the latest event of one identity.
type CloudEvent struct {
	// Identity is a digest of the event's source and subject.
	Identity string `json:"identity"`
	// Body is the event in structured JSON.
	Body json.RawMessage `json:"body"`
	// Time is when the stream took the event or, without a stream, when the agent did.
	Time time.Time `json:"time"`
	// Stream and Sequence are its place in JetStream.
	Stream   string `json:"stream,omitempty"`
	Sequence uint64 `json:"sequence,omitempty"`
}

// Version tells the event from every other, also from a repetition of itself.
func (e *CloudEvent) Version() string { return digest.Of(e.Identity, e.Time, e.Stream, e.Sequence) }

// Message is a valid CloudEvent as it came from a bus.
type Message struct {
	source, kind, subject string
	body                  json.RawMessage
}

// ParseMessage reads a structured JSON CloudEvent. An error quotes nothing of data.
func ParseMessage(data []byte) (*Message, error) {
	if len(data) > maxMessageKiB<<10 {
		return nil, fmt.Errorf("it exceeds the limit of %d KiB", maxMessageKiB)
	}
	var event map[string]any
	if !utf8.Valid(data) || utiljson.Unmarshal(data, &event) != nil || event == nil {
		return nil, errors.New("it is not a JSON object, as a CloudEvent in structured mode is")
	}
	if deeper(event, maxMessageDepth) {
		return nil, fmt.Errorf("it exceeds the limit of %d levels of nesting", maxMessageDepth)
	}

	m := &Message{}
	var version, id, contentType string
	for _, attribute := range []struct {
		name     string
		value    *string
		required bool
	}{
		{"specversion", &version, true}, {"id", &id, true}, {"source", &m.source, true}, {"type", &m.kind, true},
		{"subject", &m.subject, false}, {"datacontenttype", &contentType, false},
	} {
		text, isText := event[attribute.name].(string)
		switch {
		case (!isText && event[attribute.name] != nil) || strings.ContainsFunc(text, unicode.IsControl):
			return nil, fmt.Errorf("its %s is not a printable string", attribute.name)
		case text == "" && attribute.required:
			return nil, fmt.Errorf("it has no %s", attribute.name)
		}
		*attribute.value = text
	}
	if version != "1.0" && version != "0.3" {
		return nil, errors.New("its specversion is neither 1.0 nor 0.3")
	}
	if media, _, _ := mime.ParseMediaType(contentType); contentType != "" && media != "application/json" && !strings.HasSuffix(media, "+json") {
		return nil, errors.New("its datacontenttype is not application/json")
	}
	// This is the form in which it is stored and read back.
	var err error
	m.body, err = json.Marshal(json.RawMessage(data))
	return m, err
}

func deeper(value any, levels int) bool {
	switch typed := value.(type) {
	case []any:
		return levels == 0 || slices.ContainsFunc(typed, func(item any) bool { return deeper(item, levels-1) })
	case map[string]any:
		for _, item := range typed {
			if deeper(item, max(levels-1, 0)) {
				return true
			}
		}
		return levels == 0
	}
	return false
}

// Match makes the message a state. The stream is empty for core NATS.
func (m *Message) Match(at time.Time, stream string, sequence uint64) *Match {
	return &Match{
		Kind: cloudEventKind, Namespace: wording.Shorten(m.source, longestShown), Name: wording.Shorten(m.subject, longestShown),
		CloudEvent: &CloudEvent{Identity: digest.Of(m.source, m.subject), Body: m.body, Time: at.UTC(), Stream: stream, Sequence: sequence},
	}
}

// Criteria is a compiled messagingMatchCriteria.
type Criteria []criterion

type criterion struct {
	subscription, source, kind, subject *regexp.Regexp
}

// CompileCriteria names the entry and field of an expression that does not compile.
func CompileCriteria(entries []libv1.MessagingMatchCriteria) (Criteria, error) {
	criteria := make(Criteria, len(entries))
	for i, entry := range entries {
		c := &criteria[i]
		for _, field := range []struct {
			name, text string
			compiled   **regexp.Regexp
		}{
			{"subject", entry.Subject, &c.subscription}, {"cloudEventSource", entry.CloudEventSource, &c.source},
			{"cloudEventType", entry.CloudEventType, &c.kind}, {"cloudEventSubject", entry.CloudEventSubject, &c.subject},
		} {
			var err error
			if *field.compiled, err = regexp.Compile(field.text); err != nil {
				return nil, fmt.Errorf("messagingMatchCriteria[%d].%s: %w", i, field.name, err)
			}
		}
	}
	return criteria, nil
}

// Listens reports whether a message of that subscription or stream can match.
func (c Criteria) Listens(subscription string) bool {
	return slices.ContainsFunc(c, func(one criterion) bool { return one.subscription.MatchString(subscription) })
}

// Selects reports whether a message of that subscription or stream matches.
func (c Criteria) Selects(subscription string, m *Message) bool {
	return slices.ContainsFunc(c, func(one criterion) bool {
		return one.subscription.MatchString(subscription) && one.source.MatchString(m.source) &&
			one.kind.MatchString(m.kind) && one.subject.MatchString(m.subject)
	})
}
