package harness

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/pennant-fleet/pennant/internal/sandbox"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

// World is one test's part of the sandbox. Its methods end the test on any
// error, so they belong to the test's own goroutine.
type World struct {
	// Name is what $NS stands for.
	Name string
	// Hub is the management cluster.
	Hub *API
	// Fleet is shared with every other World.
	Fleet *sandbox.Fleet

	t         *testing.T
	ctx       context.Context
	logs      string
	exclusive bool
	abandoned bool
	barriers  int
	clusters  []*Cluster
	closers   []func()
	// owned lists the registrations, profiles, triggers and event sources to delete at the end.
	owned        []string
	placeholders []string
}

// New marks the test as parallel and returns its World.
func New(t *testing.T) *World {
	t.Helper()
	t.Parallel()
	return newWorld(t)
}

// Exclusive returns a World beside which no test runs, so that it may stop the
// hub or count writes. Neither the test nor its parents may be parallel.
func Exclusive(t *testing.T) *World {
	t.Helper()
	// Setenv panics if that rule is broken.
	t.Setenv("PENNANT_EXCLUSIVE_TEST", t.Name())
	w := newWorld(t)
	w.exclusive = true
	return w
}

func newWorld(t *testing.T) *World {
	t.Helper()
	w := &World{
		Name:  fmt.Sprintf("w%03d", shared.worlds.Add(1)),
		Fleet: shared.fleet,
		t:     t,
		// The test's context ends before its clean-up starts.
		ctx:  context.WithoutCancel(t.Context()),
		logs: t.TempDir(),
	}
	w.Define("$NS", w.Name)
	w.Define("$SELECT", "{matchLabels: {"+worldLabel+": "+w.Name+"}}")
	w.Define("$CHARTS", w.Fleet.Charts.URL())
	w.Define("$OCI", w.Fleet.Charts.OCIURL())
	w.Hub = w.api(shared.hub)
	t.Cleanup(w.cleanUp)
	return w
}

// Define adds a placeholder, or gives one a new value.
func (w *World) Define(placeholder, value string) {
	w.placeholders = append([]string{placeholder, w.Expand(value)}, w.placeholders...)
}

// Expand fills in the placeholders.
func (w *World) Expand(text string) string {
	return strings.NewReplacer(w.placeholders...).Replace(text)
}

// Eventually calls check until it returns nil, and ends the test if it never does.
func (w *World) Eventually(what string, check func() error) {
	w.t.Helper()
	sandboxtest.Eventually(w.t, w.Expand(what), check)
}

// Must ends the test if err is not nil.
func (w *World) Must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// StopHub ends the hub, and with it the agents of push clusters.
func (w *World) StopHub() {
	w.t.Helper()
	if !w.exclusive {
		w.t.Fatal("only an Exclusive World may stop the hub")
	}
	w.Fleet.StopHub()
}

// StartHub does not wait for the hub; a Barrier does.
func (w *World) StartHub() { w.Fleet.StartHub() }

// RestartHub is StopHub and StartHub.
func (w *World) RestartHub() {
	w.t.Helper()
	w.StopHub()
	w.StartHub()
}
