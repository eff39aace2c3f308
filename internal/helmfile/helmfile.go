// Package helmfile translates a helmfile into profiles, one for each release.
//
// It follows helmfile 1.x, but runs no command, decrypts nothing and fetches
// nothing. A release that would come out differently is left out and named.
package helmfile

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/isolate"
	helmrelease "github.com/pennant-fleet/pennant/internal/release"
)

const workerKind = "helmfile"

// A helmfile's templates can neither be cancelled nor bounded, so they run in a child.
func init() { isolate.ServeIfWorker(workerKind, serve) }

// Request says what to import.
type Request struct {
	// Path is a helmfile or a folder. If it is "-", Stdin is the helmfile.
	Path  string
	Stdin []byte
	// Environment is the helmfile's environment.
	Environment string
	// StateValues are files whose values override the environment's.
	StateValues []string
	// Selectors choose releases, as helmfile's --selector does.
	Selectors []string
	// Clusters selects the profiles' clusters. If it is nil, they are those labelled with the environment.
	Clusters *metav1.LabelSelector
	// HubNamespace is where the hub finds the ConfigMaps and Secrets of the profiles.
	HubNamespace string
	// ChartSource is the Flux source that holds the repository's own charts, as gitrepository://NAMESPACE/NAME.
	ChartSource string
	// Variables has the name of each environment variable, and the value of those that may be read.
	Variables map[string]*string
	// RenderYAML makes a helmfile a template even if its name does not end in .gotmpl.
	RenderYAML bool
}

// Result is the outcome of an import.
type Result struct {
	// Manifests is a YAML stream.
	Manifests string
	Profiles  int
	// Errors name what is left out. Notes name what differs, and what remains to be done.
	Errors, Notes fileset.Problems
}

// Import translates a helmfile. An error means that there is no result at all.
func Import(ctx context.Context, request Request) (*Result, error) {
	pool := isolate.NewPool(workerKind, isolate.Limits{Time: 30 * time.Second, WallTime: 5 * time.Minute, Memory: 1 << 30, Workers: 1})
	defer pool.Close()
	encoded, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	if encoded, err = pool.Call(ctx, encoded); err != nil {
		return nil, fmt.Errorf("%s: %w", request.Path, err)
	}
	result := &Result{}
	return result, json.Unmarshal(encoded, result)
}

func serve(encoded []byte) ([]byte, error) {
	var request Request
	if err := json.Unmarshal(encoded, &request); err != nil {
		return nil, err
	}
	return json.Marshal(run(request))
}

// importer is one import.
type importer struct {
	Request
	result Result
	files  nodeFiles
	// states are the helmfiles that were read, nested ones first.
	states []*state
	// visits counts them, with those that failed.
	visits int
}

func run(request Request) *Result {
	im := &importer{Request: request, files: nodeFiles{}}
	top := nesting{selectors: request.Selectors}
	for _, file := range request.StateValues {
		values, err := im.readMapping(file, im.dataOf(environment{}))
		if err != nil {
			im.fail("", err)
			return &im.result
		}
		top.overrides = helmrelease.MergeValues(top.overrides, values)
	}
	im.visitPath(request.Path, top)
	var releases []*release
	for _, s := range im.states {
		releases = append(releases, im.releasesOf(s)...)
	}
	im.writeProfiles(releases)
	if im.result.Profiles == 0 && len(im.result.Errors) == 0 {
		im.fail("", faultf(fileset.Place{File: request.Path}, "no release is enabled and selected in the environment %s", request.Environment))
	}
	for _, problems := range []fileset.Problems{im.result.Errors, im.result.Notes} {
		slices.SortStableFunc(problems, func(a, b fileset.Problem) int { return a.Compare(b.Place) })
	}
	return &im.result
}

// fault is an error at a place.
type fault struct {
	place   fileset.Place
	message string
}

func (f *fault) Error() string { return f.place.String() + ": " + f.message }

func faultf(place fileset.Place, format string, arguments ...any) error {
	return &fault{place, fmt.Sprintf(format, arguments...)}
}

func (im *importer) fail(subject string, err error) {
	problem := fileset.Problem{Object: subject, Message: err.Error()}
	if f, ok := errors.AsType[*fault](err); ok {
		problem.Place, problem.Message = f.place, f.message
	}
	if !slices.Contains(im.result.Errors, problem) {
		im.result.Errors = append(im.result.Errors, problem)
	}
}

func (im *importer) note(place fileset.Place, subject, format string, arguments ...any) {
	problem := fileset.Problem{Place: place, Object: subject, Message: fmt.Sprintf(format, arguments...)}
	if !slices.Contains(im.result.Notes, problem) {
		im.result.Notes = append(im.result.Notes, problem)
	}
}
