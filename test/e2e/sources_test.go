package e2e_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/sandbox/fluxcrds"
)

// fileTree maps paths to text with placeholders.
type fileTree map[string]string

func (f fileTree) tarball(w *harness.World) []byte {
	var archive bytes.Buffer
	zipper := gzip.NewWriter(&archive)
	packer := tar.NewWriter(zipper)
	for _, path := range slices.Sorted(maps.Keys(f)) {
		text := w.Expand(f[path])
		w.Must(packer.WriteHeader(&tar.Header{Name: path, Mode: 0o644, Size: int64(len(text))}))
		_, err := packer.Write([]byte(text))
		w.Must(err)
	}
	w.Must(errors.Join(packer.Close(), zipper.Close()))
	return archive.Bytes()
}

// publishArtifact does source-controller's part for the source named "repo", and returns the artifact's path.
func publishArtifact(w *harness.World, kind string, files fileTree) (path string) {
	archive := files.tarball(w)
	sum := sha256.Sum256(archive)
	path = fmt.Sprintf("%s/%x.tar.gz", w.Name, sum)
	w.Hub.Apply("{apiVersion: source.toolkit.fluxcd.io/v1, kind: " + kind + ", metadata: {name: repo}}")
	w.Hub.PatchStatus(kind+"/repo", fmt.Sprintf("status: {artifact: {url: %q, digest: 'sha256:%x'}}", w.Fleet.Charts.Serve(path, archive), sum))
	return path
}

func TestFluxInstalledAfterTheProfileIsPickedUpAndItsRemovalRemovesNothing(t *testing.T) {
	const buckets = "CustomResourceDefinition/buckets.source.toolkit.fluxcd.io"
	w := harness.Exclusive(t)
	c := w.Cluster("edge", harness.Pull)
	w.Hub.Delete(buckets)
	w.Hub.WaitAbsent(buckets)
	w.Source("before", harness.ConfigMap("before", "x"))
	profile := w.ClusterProfile("app", "policyRefs: [{kind: ConfigMap, name: before}, {kind: Bucket, name: repo}]")
	w.WaitNotReady(profile, "Bucket", "$NS/repo")
	c.WaitPresent("ConfigMap/before")

	w.Hub.Apply(fluxcrds.Manifest())
	publishArtifact(w, "Bucket", fileTree{"app.yaml": harness.ConfigMap("app", "x")})
	w.WaitReady(profile)
	deployed := c.Snapshot("ConfigMap/app")

	w.Hub.Delete(buckets)
	w.WaitNotReady(profile, "Bucket", "$NS/repo")
	c.Barrier()
	deployed.ExpectUntouched()
}

func TestArtifactIsFetchedOnceAndOnlyANewOnePrunes(t *testing.T) {
	w := harness.New(t)
	clusters := pushAndPull(w)
	w.Hub.Apply(fluxcrds.Manifest())
	path := publishArtifact(w, "GitRepository", fileTree{
		"prod/app.yaml":         harness.ConfigMap("app", "one"),
		"prod/deep/no-ending":   harness.ConfigMap("deep", "x"),
		"production/other.yaml": harness.ConfigMap("outside", "x"),
	})
	profile := w.ClusterProfile("app", "policyRefs: [{kind: GitRepository, name: repo, path: prod}]")
	w.WaitProgress(profile, "2/2")
	if fetches := w.Fleet.Charts.Requests(path); fetches < 1 || fetches > harness.Replicas() {
		t.Errorf("the artifact was fetched %d times", fetches)
	}
	var deployed []*harness.Snapshot
	for _, c := range clusters {
		deployed = append(deployed, c.Snapshot("ConfigMap/app", "ConfigMap/deep"))
		c.ExpectAbsent("ConfigMap/outside")
	}

	other := w.Fleet.Charts.Serve(w.Name+"/other.tar.gz", fileTree{"prod/app.yaml": harness.ConfigMap("app", "corrupt")}.tarball(w))
	w.Hub.PatchStatus("GitRepository/repo", fmt.Sprintf("status: {artifact: {url: %q, digest: 'sha256:%s'}}", other, strings.Repeat("0", 64)))
	w.WaitNotReady(profile, "$NS/repo", "digest")
	w.Hub.Delete("GitRepository/repo")
	w.WaitNotReady(profile, "$NS/repo", "does not exist")
	for i, c := range clusters {
		c.Barrier()
		deployed[i].ExpectUntouched()
	}

	publishArtifact(w, "GitRepository", fileTree{"prod/app.yaml": harness.ConfigMap("app", "two")})
	for _, c := range clusters {
		c.WaitValue("app", "two")
		c.WaitAbsent("ConfigMap/deep")
	}
}

func TestRemoteURLIsReadAgainAndAFailedFetchRemovesNothing(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		const spec = "policyRefs: [{optional: true, remoteURL: {url: $CHARTS/$NS/%s, interval: 1s, template: true}}]"
		path := w.Name + "/install"
		w.Fleet.Charts.Serve(path, []byte(w.Expand(harness.ConfigMap("app", "{{ .Cluster.metadata.name }}"))))
		profile := w.ClusterProfile("app", fmt.Sprintf(spec, "install"))
		c.WaitValue("app", c.Key.Name)

		w.Fleet.Charts.Serve(path, fileTree{"app.yaml": harness.ConfigMap("app", "archived"), "README.md": "not: [yaml"}.tarball(w))
		c.WaitValue("app", "archived")
		deployed := c.Snapshot("ConfigMap/app")

		w.ClusterProfile("app", fmt.Sprintf(spec, "moved"))
		w.WaitNotReady(profile, "moved", "404")
		c.Barrier()
		deployed.ExpectUntouched()
	})
}

func TestKustomizationIsBuiltPatchedAndPruned(t *testing.T) {
	files := fileTree{
		"base/kustomization.yaml": "resources: [app.yaml]",
		"base/app.yaml":           harness.ConfigMap("app", "{{ .Zone }}"),
		"prod/kustomization.yaml": "{namePrefix: prod-, resources: [../base]}",
		"extra/kustomization.yaml": `{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component,
  resources: [extra.yaml]}`,
		"extra/extra.yaml": harness.ConfigMap("extra", "x"),
	}
	const spec = `patches: [{target: {kind: ConfigMap}, patch: '[{op: add, path: /data/patched, value: indeed}]'}]
kustomizationRefs:
- {%s, path: prod, targetNamespace: $NS-site, components: [%s], values: {Zone: '{{ .Cluster.metadata.name }}'}}
`
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		w.Hub.Apply(fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: tree}, binaryData: {kustomize.tar.gz: %s}}",
			base64.StdEncoding.EncodeToString(files.tarball(w))))
		w.WaitReady(w.ClusterProfile("app", fmt.Sprintf(spec, "kind: ConfigMap, name: tree", "../extra")))
		const app, extra = "ConfigMap/$NS-site/prod-app", "ConfigMap/$NS-site/prod-extra"
		fieldIs(t, c.API, app, ".data['value','patched']", c.Key.Name+" indeed")
		fieldIs(t, c.API, extra, `.metadata.labels.projectsveltos\.io/reason`, "Kustomize")
		kept := c.Record(app)

		w.Hub.Apply(fluxcrds.Manifest())
		publishArtifact(w, "OCIRepository", files)
		w.WaitReady(w.ClusterProfile("app", fmt.Sprintf(spec, "kind: OCIRepository, name: repo", "")))
		c.WaitAbsent(extra)
		kept.ExpectNeverAbsent()
	})
}

func TestChartInAnArtifactFollowsItsCommits(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		commit := func(value string) {
			publishArtifact(w, "GitRepository", fileTree{
				"charts/app/Chart.yaml":            "{apiVersion: v2, name: app, version: 1.0.0}",
				"charts/app/values.yaml":           "value: " + value,
				"charts/app/templates/mirror.yaml": mirrorTemplate,
			})
		}
		w.Hub.Apply(fluxcrds.Manifest())
		commit("one")
		profile := w.ClusterProfile("app", "helmCharts: [{repositoryURL: 'gitrepository://$NS/repo/charts/app', releaseName: app, releaseNamespace: $NS}]")
		c.WaitValue("app", "one")
		w.WaitReady(profile)
		commit("two")
		c.WaitValue("app", "two")
		c.WaitRevision("app", 2)

		release := c.Snapshot("ConfigMap/app", "Release/app")
		w.Hub.Delete("GitRepository/repo")
		w.WaitNotReady(profile, "$NS/repo")
		c.Barrier()
		release.ExpectUntouched()
	})
}
