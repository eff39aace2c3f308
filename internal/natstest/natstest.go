// Package natstest runs a real NATS server with JetStream inside a test, on loopback.
package natstest

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Consumer is the name that the agent looks for.
const Consumer = "sveltos-agent"

// Server ends with its test. Its methods end the test on any error.
type Server struct {
	*server.Server
	// Client is the test's own connection.
	Client    *nats.Conn
	JetStream jetstream.JetStream

	t *testing.T
}

// Start runs a server with options, which may be nil. The test's own client connects with login.
func Start(t *testing.T, options *server.Options, login ...nats.Option) *Server {
	t.Helper()
	if options = options.Clone(); options == nil {
		options = &server.Options{}
	}
	if options.Port == 0 {
		options.Port = server.RANDOM_PORT
	}
	options.Host, options.NoLog, options.NoSigs = "127.0.0.1", true, true
	options.JetStream, options.StoreDir = true, t.TempDir()
	s := &Server{t: t}
	var err error
	s.Server, err = server.NewServer(options)
	s.must(err)
	s.Start()
	t.Cleanup(s.Stop)
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("the NATS server did not start")
	}
	s.Client, err = nats.Connect(s.ClientURL(), append(login, nats.NoReconnect(), nats.Timeout(time.Minute))...)
	s.must(err)
	t.Cleanup(s.Client.Close)
	s.JetStream, err = jetstream.New(s.Client)
	s.must(err)
	return s
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// Stop returns when the server has ended.
func (s *Server) Stop() {
	s.Shutdown()
	s.WaitForShutdown()
}

// Stream creates a stream for the subject of the same name, without a consumer.
func (s *Server) Stream(name string) {
	s.t.Helper()
	_, err := s.JetStream.CreateStream(s.t.Context(), jetstream.StreamConfig{Name: name, Subjects: []string{name}, Storage: jetstream.MemoryStorage})
	s.must(err)
}

// Consume creates a stream and the agent's consumer of it.
func (s *Server) Consume(stream string, config jetstream.ConsumerConfig) jetstream.Consumer {
	s.t.Helper()
	s.Stream(stream)
	config.Durable = Consumer
	consumer, err := s.JetStream.CreateConsumer(s.t.Context(), stream, config)
	s.must(err)
	return consumer
}

// Send publishes to core NATS, and returns when the server has the messages.
func (s *Server) Send(subject string, messages ...string) {
	s.t.Helper()
	for _, message := range messages {
		s.must(s.Client.Publish(subject, []byte(message)))
	}
	s.must(s.Client.Flush())
}

// Append publishes to a stream, and returns when that has the messages.
func (s *Server) Append(stream string, messages ...string) {
	s.t.Helper()
	for _, message := range messages {
		_, err := s.JetStream.Publish(s.t.Context(), stream, []byte(message))
		s.must(err)
	}
}

// Progress returns an error unless the agent's consumer has so many messages
// that were delivered and not acknowledged, and so many that were not delivered.
func (s *Server) Progress(stream string, unacknowledged, undelivered int) error {
	messages, err := s.JetStream.Stream(s.t.Context(), stream)
	if err != nil {
		return err
	}
	consumer, err := messages.Consumer(s.t.Context(), Consumer)
	if err != nil {
		return err
	}
	// The consumer's own count lags behind the stream, and may say zero just after Append.
	info := consumer.CachedInfo()
	if ahead := int(messages.CachedInfo().State.LastSeq) - int(info.Delivered.Stream); info.NumAckPending != unacknowledged || ahead != undelivered {
		return fmt.Errorf("%d messages are unacknowledged and %d undelivered; want %d and %d", info.NumAckPending, ahead, unacknowledged, undelivered)
	}
	return nil
}

// Event returns a CloudEvent from https://shop.example/orders whose data has the key "value".
func Event(kind, subject, value string) string {
	return fmt.Sprintf(`{"specversion": "1.0", "id": "1", "source": "https://shop.example/orders", "type": %q, "subject": %q,
		"datacontenttype": "application/json", "data": {"value": %q}}`, kind, subject, value)
}

// Transport returns one member of the JSON object in the agent's Secret. The authorization is JSON.
func Transport(name, url, authorization string, subjects ...string) string {
	list, _ := json.Marshal(subjects)
	return fmt.Sprintf(`%q: {"configuration": {"url": %q, "subjects": %s, "authorization": %s}}`, name, url, list, authorization)
}
