package source

import (
	"time"

	"github.com/pennant-fleet/pennant/internal/digest"
)

// What follows lets several Caches, which each poll on their own, keep up with each other.

const refreshPatience = 15 * time.Second

// News counts, for each polled request, the changes that were found without a Refresh. Its names give no key away.
func (c *Cache) News() map[string]int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	var all map[string]int64
	for key, e := range c.entries {
		if e.news == 0 {
			continue
		}
		if all == nil {
			all = map[string]int64{}
		}
		all[digest.Of(key)] = e.news
	}
	return all
}

// Refresh has the polled requests fetched now whose names, as in News, are wanted. It returns the time to give to Current.
func (c *Cache) Refresh(wanted func(name string) bool) time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.outdated = time.Now()
	for key, e := range c.entries {
		if e.job.interval > 0 && wanted(digest.Of(key)) {
			if e.asked.IsZero() {
				e.awaited = c.outdated
			}
			e.asked = c.outdated
			select {
			case e.poke <- struct{}{}:
			default:
			}
		}
	}
	return c.outdated
}

// Refreshed returns when the outcome of the last Refresh was announced, unless some is still to come.
// A server that hangs is given up on, since all owners wait for this.
func (c *Cache) Refreshed() (at time.Time, done bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.entries {
		if !e.asked.IsZero() && time.Since(e.awaited) < refreshPatience {
			return at, false
		}
	}
	return c.refreshed, true
}

// Current returns nil if a request's answer was fetched after a Refresh that wanted it. Otherwise it returns ErrPending, or why it cannot be.
func (c *Cache) Current(key string, refresh time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch e := c.entries[key]; {
	case e == nil || e.job.interval == 0 || !e.fetched.Before(refresh):
		return nil
	case e.tried.Before(refresh):
		return ErrPending
	default:
		return e.err
	}
}

// sinceRefresh keeps a fetch from reusing what was read before a Refresh.
func (c *Cache) sinceRefresh(since time.Time) time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	if since.Before(c.outdated) {
		return c.outdated
	}
	return since
}

func (c *Cache) announced(e *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !e.asked.IsZero() && !e.tried.Before(e.asked) {
		e.asked, c.refreshed = time.Time{}, time.Now()
	}
}
