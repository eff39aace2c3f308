package bus

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/pennant-fleet/pennant/internal/netguard"
)

const (
	// timeout is for connecting, and for each request.
	timeout      = 5 * time.Second
	pingInterval = 20 * time.Second
)

var errConnectionLost = errors.New("the connection was lost")

// login is all that it takes to connect. Any part of it may be a credential.
type login struct {
	url     string
	options []nats.Option
	// secrets are the texts that no message may hold.
	secrets []string
}

// connection does not reconnect: a feed starts over instead, and so says what is wrong meanwhile.
type connection struct {
	*nats.Conn
	// ctx ends with the connection.
	ctx context.Context
	end context.CancelFunc
}

// connect calls beforeRead, if given, each time before the socket is read.
func (l login) connect(ctx context.Context, network *netguard.Guard, beforeRead func(context.Context)) (*connection, error) {
	c := &connection{}
	c.ctx, c.end = context.WithCancel(ctx)
	d := &dialer{ctx: c.ctx, network: network, beforeRead: beforeRead}
	var err error
	c.Conn, err = nats.Connect(l.url, append([]nats.Option{
		nats.Name("pennant-agent"), nats.NoReconnect(), nats.Timeout(timeout), nats.FlusherTimeout(timeout), nats.PingInterval(pingInterval),
		nats.SkipHostLookup(), nats.SetCustomDialer(d),
		nats.ClosedHandler(func(*nats.Conn) { c.end() }),
		// The default prints to standard error. LastError has the same.
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}),
	}, l.options...)...)
	d.release()
	if errors.Is(err, nats.ErrNoServers) && d.failure != nil {
		err = d.failure
	}
	if err != nil {
		c.end()
		return nil, fmt.Errorf("cannot connect: %w", err)
	}
	return c, nil
}

func (c *connection) close() {
	c.end()
	c.Close()
}

// dialer lets a context interrupt the client's attempt to connect.
type dialer struct {
	ctx        context.Context
	network    *netguard.Guard
	beforeRead func(context.Context)
	failure    error
	guards     []func() bool
}

func (d *dialer) Dial(network, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(d.ctx, timeout)
	defer cancel()
	conn, err := d.network.DialContext(ctx, network, address)
	if d.failure = err; err != nil {
		return nil, err
	}
	d.guards = append(d.guards, context.AfterFunc(d.ctx, func() { _ = conn.Close() }))
	if d.beforeRead == nil {
		return conn, nil
	}
	return &pacedConn{conn, func() { d.beforeRead(d.ctx) }}, nil
}

// release leaves the closing to the client, which sends what it has buffered first.
func (d *dialer) release() {
	for _, stop := range d.guards {
		stop()
	}
}

type pacedConn struct {
	net.Conn
	wait func()
}

func (c *pacedConn) Read(buffer []byte) (int, error) {
	c.wait()
	return c.Conn.Read(buffer)
}

// explain words a failure without credentials, and without the ports and times
// that would make each attempt a change of status.
func (l login) explain(err error) string {
	var (
		network     *net.OpError
		certificate *tls.CertificateVerificationError
	)
	text := err.Error()
	switch {
	case errors.Is(err, nats.ErrAuthorization) || errors.Is(err, nats.ErrAuthExpired):
		return "the server refused the login"
	case errors.As(err, new(*net.DNSError)):
		return "cannot connect: the server's name cannot be resolved"
	case errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, nats.ErrTimeout):
		return fmt.Sprintf("the server did not answer within %s", timeout)
	case errors.Is(err, nats.ErrNoResponders):
		return "JetStream does not answer: it is not enabled, or the consumer is gone"
	case errors.Is(err, io.EOF):
		return "the server closed the connection"
	case errors.As(err, &certificate):
		text, _, _ = strings.Cut("the server's certificate is not accepted: "+certificate.Err.Error(), ": current time")
	case errors.As(err, &network):
		text = "cannot connect: " + network.Err.Error()
	}
	for _, secret := range l.secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}
