// Package sandboxtest gives tests real API servers, and a way to wait on them.
package sandboxtest

import (
	"context"
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
)

const (
	// patience is generous because it is only ever used up by a failing test.
	patience     = 60 * time.Second
	firstPause   = 5 * time.Millisecond
	longestPause = 200 * time.Millisecond
)

// Cluster starts an empty API server that stops with the test.
func Cluster(t testing.TB) *servers.Cluster {
	t.Helper()
	return Clusters(t, "test")[0]
}

// Clusters starts one API server for each name, all at once. They stop with the test.
func Clusters(t testing.TB, names ...string) []*servers.Cluster {
	t.Helper()
	plane, err := servers.Start(t.Context(), servers.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(plane.Stop)
	clusters, err := plane.AddClusters(t.Context(), names...)
	if err != nil {
		t.Fatal(err)
	}
	return clusters
}

// Main is a TestMain for tests that share one API server, which it stores in cluster.
func Main(m *testing.M, cluster **servers.Cluster) {
	plane, err := servers.Start(context.Background(), servers.Options{})
	if err == nil {
		defer plane.Stop()
		*cluster, err = plane.AddCluster(context.Background(), "test")
	}
	if err != nil {
		panic(fmt.Errorf("start an API server: %w", err))
	}
	m.Run()
}

// Apply applies the manifests that format and args make.
func Apply(t *testing.T, cluster *servers.Cluster, format string, args ...any) {
	t.Helper()
	Must(t, cluster.Apply(t.Context(), fmt.Sprintf(format, args...)))
}

// Must ends the test on an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Namespace makes the test parallel, and returns a namespace for it alone.
func Namespace(t *testing.T, cluster *servers.Cluster) string {
	t.Helper()
	t.Parallel()
	name := "test-" + rand.String(8)
	Apply(t, cluster, "{apiVersion: v1, kind: Namespace, metadata: {name: %s}}", name)
	return name
}

// Eventually calls check until it returns nil. After a minute it ends the test with the last error.
func Eventually(t testing.TB, what string, check func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("gave up after %s waiting for: %s: %v", patience, what, err)
		}
		time.Sleep(pause)
	}
}
