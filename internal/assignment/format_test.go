package assignment_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/paging"
)

// stored is the data of a root Secret and of its pages.
type stored struct {
	Root  map[string][]byte `json:"root"`
	Pages map[string][]byte `json:"pages,omitempty"`
}

func (s *stored) put(_ context.Context, data []byte, digest string) (string, error) {
	s.Pages[digest[:8]] = data
	return digest[:8], nil
}

func (s *stored) get(_ context.Context, name string) ([]byte, error) { return s.Pages[name], nil }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sample is a document that uses every field of format version 1.
type sample[H, T any] struct {
	format  paging.Format[H, T]
	header  H
	entries map[string]*T
}

func (s sample[H, T]) write(t *testing.T) *stored {
	t.Helper()
	out := &stored{Pages: map[string][]byte{}}
	var err error
	if _, out.Root, err = s.format.Prepare(t.Context(), s.header, s.entries, nil, out.put); err != nil {
		t.Fatal(err)
	}
	return out
}

func (s sample[H, T]) isIn(t *testing.T, in *stored) *paging.Document[H, T] {
	t.Helper()
	opened, err := s.format.Open(t.Context(), in.Root, nil, in.get)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(s.header, opened.Header()) + cmp.Diff(s.entries, maps.Collect(opened.Entries().All())); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
	return opened
}

var services = libv1.EventSourceSpec{CollectResources: true, ResourceSelectors: []libv1.ResourceSelector{{Version: "v1", Kind: "Service"}}}

const items = `[{"apiVersion":"v1","kind":"ConfigMap","namespace":"apps","name":"a","file":"a.yaml","object":{"kind":"ConfigMap"}},` +
	`{"release":{"namespace":"apps","name":"web","spec":{"releaseName":"web"},"chart":{"name":"web","version":"1.0.0","digest":"d3"}}}]`

func liveBundle() *assignment.Bundle {
	chunked := assignment.Content{Digest: "d3", Chunks: []paging.Page{{Name: "c1", Digest: "d4", Continued: true}, {Name: "c2", Digest: "d5"}}}
	check := func(name string) []assignment.Check {
		return []assignment.Check{{Check: libv1.Check{Name: name, FeatureID: libv1.FeatureResources}, Job: json.RawMessage(`{"kind":"Job"}`)}}
	}
	return &assignment.Bundle{
		Key: "live", Name: "Profile fleet/app", Owner: assignment.Ref{Kind: "Profile", Namespace: "fleet", Name: "app"}, Match: "/Service/apps/a",
		Origin: "fleet/edge", Target: "fleet/other", Executor: "mgmt/mgmt", Revision: "r1", DryRun: true, Paused: "cluster fleet/edge is paused",
		DependsOn: []assignment.Prerequisite{{Key: "base", Name: "Profile fleet/base", RemovalOnly: true}},
		Lookups:   assignment.Watches{"lookup": {EventSourceSpec: services}},
		Features: []assignment.Feature{{
			Name: libv1.FeatureResources, Revision: "r2", Incomplete: true, Hold: &assignment.Hold{State: pennantv1.StateStalled, Message: "line 3"},
			Policy: assignment.Policy{
				Tier: 50, SyncMode: libv1.SyncModeOneTime, ContinueOnConflict: true, ContinueOnError: true, MaxFailures: 3, Reloader: true, RemoveCRDs: true,
				DriftExclusions: []libv1.DriftExclusion{{Paths: []string{"/spec/replicas"}}},
			},
			Checks: assignment.Checks{PreDeploy: check("a"), Health: check("b"), PreDelete: check("c"), PostDelete: check("d")},
			Units: []assignment.Unit{{
				ID: "u1", Source: assignment.Ref{Kind: "ConfigMap", Namespace: "fleet", Name: "in"}, HandedOver: []string{"apps/web"}, Missing: "gone",
				Options: assignment.UnitOptions{Tier: 7, Force: true, SkipNamespaceCreation: true, Subresources: []string{"status"}, Confine: "fleet"},
				Content: assignment.Content{Digest: "d1", Inline: json.RawMessage(items)},
				Charts:  []assignment.Chart{{Release: "apps/web", Request: "d2", Name: "web", Version: "1.0.0", Archive: chunked}},
				Memo: assignment.Memo{
					Spec: "m1", Source: "m2", EventReads: []string{"/Resource"}, Reads: []string{"/Cluster"}, Values: "m3",
					Output: chunked, HelmReleases: true, UsesClock: true, Warning: "doubt",
				},
			}},
		}},
	}
}

func sampleAssignment() sample[assignment.Header, assignment.Bundle] {
	bundles := map[string]*assignment.Bundle{"live": liveBundle(), "orphan": {Key: "orphan", Orphaned: true}}
	for key, mode := range map[string]assignment.Removal{"d": assignment.Delete, "l": assignment.Leave, "f": assignment.Forget, "p": assignment.Preview} {
		bundles[key] = &assignment.Bundle{Key: key, Tombstone: &assignment.Tombstone{Mode: mode, Since: "2024-01-01T00:00:00Z", RemoveCRDs: true}}
	}
	header := assignment.Header{ChunkNamespace: "chunks", Mailbox: "m", Watches: assignment.Watches{"services": {EventSourceSpec: services}}, Foreign: true}
	return sample[assignment.Header, assignment.Bundle]{assignment.Format(), header, bundles}
}

// sampleObservation is large enough to need pages.
func sampleObservation() sample[assignment.ObservationHeader, eventframework.Match] {
	matches := map[string]*eventframework.Match{}
	for n := range 6 {
		match := &eventframework.Match{
			APIVersion: "v1", Kind: "Service", Namespace: "apps", Name: fmt.Sprint("s", n),
			Object: json.RawMessage(`{"padding":"` + strings.Repeat("x", 50<<10) + `"}`),
		}
		matches[assignment.MatchKey([]string{"even", "odd"}[n%2], match)] = match
	}
	header := assignment.ObservationHeader{Watches: map[string]assignment.WatchState{
		"even": {Spec: assignment.SpecDigest(services), Warning: "doubt"}, "odd": {Spec: "s", Error: "line 3"},
	}}
	return sample[assignment.ObservationHeader, eventframework.Match]{assignment.ObservationFormat(), header, matches}
}

func TestDocumentsSurviveARoundTrip(t *testing.T) {
	a, o := sampleAssignment(), sampleObservation()
	a.isIn(t, a.write(t))
	o.isIn(t, o.write(t))
}

// The files stand for what is stored in running fleets. They are never written again.
func TestFormatVersionOneStillOpens(t *testing.T) {
	load := func(name string) *stored {
		s := &stored{}
		return must(s, json.Unmarshal(must(os.ReadFile("testdata/"+name)), s))
	}
	opened := sampleAssignment().isIn(t, load("assignment-v1.json"))
	got := must(assignment.DecodeItems(opened.Entries().Get("live").Features[0].Units[0].Content.Inline))
	object := assignment.Item{APIVersion: "v1", Kind: "ConfigMap", Namespace: "apps", Name: "a", File: "a.yaml", Object: json.RawMessage(`{"kind":"ConfigMap"}`)}
	if len(got) != 2 || !cmp.Equal(got[0], object) || got[1].Release.Spec.ReleaseName != "web" || got[1].Release.Chart.Digest != "d3" {
		t.Errorf("the items are %+v", got)
	}

	var odd []string
	for _, match := range assignment.MatchesByWatch(sampleObservation().isIn(t, load("observation-v1.json")))["odd"] {
		odd = append(odd, match.Name)
	}
	if diff := cmp.Diff([]string{"s1", "s3", "s5"}, odd); diff != "" {
		t.Error(diff)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	refusesNewer(t, sampleAssignment())
	refusesNewer(t, sampleObservation())
}

func refusesNewer[H, T any](t *testing.T, s sample[H, T]) {
	t.Helper()
	in := s.write(t)
	in.Root["format"] = []byte(strconv.Itoa(s.format.Version + 1))
	opened, err := s.format.Open(t.Context(), in.Root, nil, in.get)
	if opened != nil || !errors.As(err, new(*paging.NewerFormatError)) {
		t.Errorf("opening a newer %s: %v", s.format.Name, err)
	}
}
