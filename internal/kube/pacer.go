package kube

import (
	"sync"
	"time"
)

const (
	concurrency = 16
	// slotTime ends the turn of a request that hangs, as on a dead webhook. It puts no load on the server and must not hold up the others.
	slotTime = time.Second
	// These let a small bundle finish at one go, and keep a large or slow one from crowding out the rest.
	requestsPerTurn = 10
	longestTurn     = 2 * time.Second
)

// Pacer bounds the load that many bundles together put on one API server.
// Clients that reach the same server should share one.
type Pacer struct{ slots chan struct{} }

// NewPacer returns a Pacer for one API server.
func NewPacer() *Pacer { return &Pacer{slots: make(chan struct{}, concurrency)} }

// Take waits for a turn for one request.
func (p *Pacer) Take() (release func()) {
	turn := p.Turn()
	turn.Next()
	return turn.End
}

// Turn paces one goroutine's series of requests.
type Turn struct {
	pacer *Pacer
	// expiry frees the slot, unless it is stopped first. It is nil while there is none.
	expiry   *time.Timer
	began    time.Time
	requests int
}

// Turn returns a Turn that has yet to queue.
func (p *Pacer) Turn() *Turn { return &Turn{pacer: p} }

// Next waits until a request may be made. Several in a row share one place in the queue, so
// that bundles finish one after another, and not all at the end.
func (t *Turn) Next() {
	if t.requests++; t.expiry != nil && t.requests <= requestsPerTurn && time.Since(t.began) < longestTurn && t.expiry.Stop() {
		t.expiry.Reset(slotTime)
		return
	}
	t.End()
	slots := t.pacer.slots
	slots <- struct{}{}
	t.expiry, t.began, t.requests = time.AfterFunc(slotTime, func() { <-slots }), time.Now(), 1
}

// End gives way to others, until Next is called again.
func (t *Turn) End() {
	if t.expiry != nil && t.expiry.Stop() {
		<-t.pacer.slots
	}
	t.expiry = nil
}

// Pacers hands out one Pacer for each server that is in use. The zero value is ready.
type Pacers struct {
	mu     sync.Mutex
	byHost map[string]*sharedPacer
}

type sharedPacer struct {
	*Pacer
	users int
}

// For returns a server's Pacer, which is kept until every caller is done.
func (p *Pacers) For(host string) (pacer *Pacer, done func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byHost == nil {
		p.byHost = map[string]*sharedPacer{}
	}
	if p.byHost[host] == nil {
		p.byHost[host] = &sharedPacer{Pacer: NewPacer()}
	}
	shared := p.byHost[host]
	shared.users++
	return shared.Pacer, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if shared.users--; shared.users == 0 {
			delete(p.byHost, host)
		}
	}
}
