package compile_test

import (
	"encoding/json"
	"os"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/pennant-fleet/pennant/internal/assignment"
)

// The bundles are what a released hub compiled from these objects, and neither file is ever changed.
// If they are compiled any differently, an upgrade rewrites every Assignment, or rotates passwords.
func TestAnUpgradeRendersNothingAgain(t *testing.T) {
	w := newWorld(t, repository, services, string(must(os.ReadFile("testdata/upgrade-objects.yaml"))))
	w.observe("services", service("a"))
	var released struct {
		Bundles []*assignment.Bundle
		Chunks  map[string][]byte
	}
	must(0, json.Unmarshal(must(os.ReadFile("testdata/upgrade-bundles-v1.json")), &released))
	// Storing takes the file's indentation out of inline content.
	w.chunks, w.result.Bundles = released.Chunks, w.store(released.Bundles)
	before := w.store(released.Bundles)

	w.compile().silent()
	if diff := gocmp.Diff(before, w.result.Bundles); diff != "" || w.renders > 0 || len(before) != 2 {
		t.Errorf("%d renders for %d bundles (-released +now):\n%s", w.renders, len(before), diff)
	}
}
