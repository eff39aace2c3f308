package stories

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/sandbox/fluxcrds"
)

// StandIn plays Flux's part: it writes the statuses that Flux would, and runs no chart.
type StandIn struct{}

// Install applies stand-ins for Flux's CRDs.
func (StandIn) Install(w *harness.World) {
	w.Hub.Namespace("flux-system")
	w.Hub.Apply(fluxcrds.Manifest())
}

// GitURL is never dialled.
func (StandIn) GitURL() string { return "http://127.0.0.1" }

// Push serves the files as an artifact, and announces it.
func (StandIn) Push(w *harness.World, name string, files map[string]string) {
	var archive bytes.Buffer
	zipper := gzip.NewWriter(&archive)
	packer := tar.NewWriter(zipper)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		w.Must(packer.WriteHeader(&tar.Header{Name: path, Mode: 0o644, Size: int64(len(files[path]))}))
		_, err := packer.Write([]byte(files[path]))
		w.Must(err)
	}
	w.Must(errors.Join(packer.Close(), zipper.Close()))
	sum := sha256.Sum256(archive.Bytes())
	url := w.Fleet.Charts.Serve(fmt.Sprintf("artifacts/%x.tar.gz", sum), archive.Bytes())

	ref := "GitRepository/flux-system/" + name
	w.Hub.WaitPresent(ref)
	w.Hub.PatchStatus(ref, fmt.Sprintf(`status: {artifact: {url: %q, digest: "sha256:%x", revision: "main@sha1:%.20[2]x"}}`, url, sum))
	markReady(w, ref)
}

// Deploy reports the HelmRelease Ready.
func (StandIn) Deploy(w *harness.World, helmRelease string, _ *harness.Cluster, _ string, _ int) {
	markReady(w, helmRelease)
}

// Remove waits for the HelmRelease to go.
func (StandIn) Remove(w *harness.World, helmRelease string, _ *harness.Cluster, _ string) {
	w.Hub.WaitAbsent(helmRelease)
}

func markReady(w *harness.World, ref string) {
	w.Hub.PatchStatus(ref, fmt.Sprintf(`status:
  observedGeneration: %[1]d
  conditions:
    - {type: Ready, status: "True", reason: Succeeded, message: done, observedGeneration: %[1]d, lastTransitionTime: "2026-01-01T00:00:00Z"}`,
		w.Hub.Get(ref).GetGeneration()))
}
