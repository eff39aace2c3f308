package source

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"
)

// ErrPending says that the first fetch for a request has not finished.
var ErrPending = errors.New("the source is being fetched")

const (
	defaultInterval = 5 * time.Minute
	minInterval     = time.Second
	fetchTimeout    = 2 * time.Minute
	firstRetry      = 500 * time.Millisecond
	slowestRetry    = time.Minute
)

// Cache answers requests from memory and keeps the answers current. It is safe
// for concurrent use.
type Cache struct {
	ctx     context.Context
	changed func(key string)
	started time.Time
	timeout time.Duration

	repositories shared[repository]
	charts       shared[Chart]
	files        shared[Files]

	mu      sync.Mutex
	entries map[string]*entry
	// outdated is when Refresh was last called, and refreshed when a fetch that it asked for last ended.
	outdated, refreshed time.Time
}

// job is the work behind one request.
type job struct {
	// fetch returns a *Chart or *Files, the same pointer for the same content.
	// It may reuse what another job has read at or after since.
	fetch func(ctx context.Context, since time.Time) (any, error)
	// interval is the time between refreshes, or zero if the answer is final.
	interval time.Duration
}

type entry struct {
	// job stays referenced, and with it the repository index that it shares.
	job    job
	cancel context.CancelFunc
	// value is the last good answer, and err the outcome of the last attempt.
	value any
	err   error
	// tried and fetched are times before the last attempt, and the last good one, read anything.
	tried, fetched time.Time
	// asked is set from a Refresh until a later fetch has been announced, and awaited is when that wait began. poke starts the fetch.
	asked, awaited time.Time
	poke           chan struct{}
	// news counts the changes that its own polling has found.
	news int64
}

// NewCache returns a Cache that works until ctx ends. It calls changed, from
// any goroutine and with no lock held, when a request's answer or
// [Cache.RefreshError] has become different.
func NewCache(ctx context.Context, changed func(key string)) *Cache {
	return &Cache{ctx: ctx, changed: changed, started: time.Now(), timeout: fetchTimeout, entries: map[string]*entry{}}
}

// Chart returns the chart, ErrPending, or why it cannot be had so far.
func (c *Cache) Chart(r ChartRequest) (*Chart, error) {
	return answer[Chart](c, r.Key(), func() job { return c.chartJob(r) })
}

// Artifact returns the artifact's files, ErrPending, or why they cannot be had
// so far.
func (c *Cache) Artifact(r ArtifactRequest) (*Files, error) {
	return answer[Files](c, r.Key(), func() job { return c.artifactJob(r) })
}

// Remote returns the URL's files, ErrPending, or why they cannot be had so far.
func (c *Cache) Remote(r RemoteRequest) (*Files, error) {
	return answer[Files](c, r.Key(), func() job { return c.remoteJob(r) })
}

// RefreshError returns why the request is being answered with an earlier
// result, or nil if it is not.
func (c *Cache) RefreshError(key string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.entries[key]; e != nil && e.value != nil {
		return e.err
	}
	return nil
}

// Retain forgets the requests that are not in use and stops their fetches.
// inUse must not call the Cache.
func (c *Cache) Retain(inUse func(key string) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, e := range c.entries {
		if !inUse(key) {
			e.cancel()
			delete(c.entries, key)
		}
	}
}

func answer[T any](c *Cache, key string, newJob func() job) (*T, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[key]
	if e == nil {
		ctx, cancel := context.WithCancel(c.ctx)
		e = &entry{job: newJob(), cancel: cancel, err: ErrPending, poke: make(chan struct{}, 1)}
		c.entries[key] = e
		go c.keepCurrent(ctx, key, e)
	}
	if value, ok := e.value.(*T); ok {
		return value, nil
	}
	return nil, e.err
}

// keepCurrent fetches until the answer is final or no longer wanted.
func (c *Cache) keepCurrent(ctx context.Context, key string, e *entry) {
	defer e.cancel()
	since := time.Now().Add(-intervalOrDefault(e.job.interval))
	for retry := firstRetry; ; {
		since = c.sinceRefresh(since)
		value, err := c.attempt(ctx, e.job, since)
		if ctx.Err() != nil {
			return
		}
		if c.record(e, value, err, since) {
			c.changed(key)
		}
		c.announced(e)
		since = time.Now()
		var next time.Time
		switch {
		case err != nil:
			next = since.Add(retry - rand.N(retry/4))
			retry = min(2*retry, slowestRetry)
		case e.job.interval == 0:
			return
		default:
			// Jobs with one interval wake together, and so share one index read.
			next = since.Add(e.job.interval - since.Sub(c.started)%e.job.interval)
			since, retry = next, firstRetry
		}
		select {
		case <-ctx.Done():
			return
		case <-e.poke:
			since = time.Time{}
		case <-time.After(time.Until(next)):
		}
	}
}

func (c *Cache) attempt(ctx context.Context, j job, since time.Time) (value any, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, fmt.Errorf("timed out after %s", c.timeout))
	defer cancel()
	defer func() {
		// Archives and keys pass through many parsers; none may stop the hub.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("reading the source failed unexpectedly: %v", cause)
		}
		err = redact(err)
	}()
	return j.fetch(ctx, since)
}

// record stores an attempt's outcome and reports whether it is news.
func (c *Cache) record(e *entry, value any, err error, since time.Time) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	// Whoever Current has put off has to hear of any outcome.
	asked := !e.asked.IsZero()
	if e.tried = since; err != nil {
		news := asked || e.err == nil || e.err.Error() != err.Error()
		e.err = err
		return news
	}
	if !asked && e.value != nil && e.value != value {
		e.news++
	}
	news := asked || e.err != nil || e.value != value
	e.value, e.err, e.fetched = value, nil, since
	return news
}

func intervalOrDefault(interval time.Duration) time.Duration {
	if interval <= 0 {
		return defaultInterval
	}
	return max(interval, minInterval)
}
