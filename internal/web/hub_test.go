package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

// hub stands in for the API server of a fleet that a real one would take minutes to be filled with.
// Every cluster has every profile, and the first profile fails on one cluster in a thousand.
// test/dashboard has the real thing.
type hub struct {
	clusters, profiles int
	// changes takes AgentReports for the watch.
	changes chan *pennantv1.AgentReport
}

const failingEvery = 1000

func fails(cluster, profile int) bool { return profile == 0 && cluster%failingEvery == failingEvery-1 }

func metaOf(cluster int) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: fmt.Sprintf("region-%02d", cluster%30), Name: fmt.Sprintf("store-%05d", cluster), ResourceVersion: "1"}
}

func (h *hub) cluster(n int) any {
	c := &libv1.SveltosCluster{ObjectMeta: metaOf(n)}
	c.Labels = map[string]string{"env": "prod", "ring": strconv.Itoa(n % 100)}
	c.Spec.PullMode, c.Status.Ready, c.Status.ConnectionStatus, c.Status.Version = true, true, libv1.ConnectionHealthy, "v1.34.1"
	return c
}

func (h *hub) report(n int) *pennantv1.AgentReport {
	r := &pennantv1.AgentReport{ObjectMeta: metaOf(n), Status: pennantv1.AgentReportStatus{AgentVersion: "v1", Total: int32(h.profiles)}}
	r.SetGroupVersionKind(pennantv1.GroupVersion.WithKind(pennantv1.AgentReportKind))
	for p := range h.profiles {
		bundle := pennantv1.BundleReport{
			Key: fmt.Sprintf("ClusterProfile//addon-%02d@%s/%s", p, r.Namespace, r.Name), Name: fmt.Sprintf("ClusterProfile addon-%02d", p),
			Revision: "0123456789abcdef", State: pennantv1.StateReady, Features: []pennantv1.FeatureReport{{Name: "Helm", State: pennantv1.StateReady}},
		}
		if fails(n, p) {
			bundle.State, bundle.Message, r.Status.Failed = pennantv1.StateFailed, "the disk is full", 1
		}
		r.Status.Bundles = append(r.Status.Bundles, bundle)
	}
	r.Status.Ready = r.Status.Total - r.Status.Failed
	return r
}

func (h *hub) profile(n int) any {
	p := &configv1.ClusterProfile{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("addon-%02d", n)}}
	p.Spec.ClusterSelector.MatchLabels = map[string]string{"env": "prod"}
	status, ready := &p.Status.RolloutStatus, metav1.ConditionTrue
	if n == 0 && h.clusters >= failingEvery {
		status.FailedClusterCount, ready = int32(h.clusters/failingEvery), metav1.ConditionFalse
	}
	status.ObservedAnnotations, status.Conditions = rollout.AnnotationsDigest(p), []metav1.Condition{{Type: pennantv1.ReadyCondition, Status: ready}}
	status.MatchedClusters, status.ReadyClusters = int32(h.clusters), int32(h.clusters)-status.FailedClusterCount
	// The hub's lists are capped.
	for c := range min(h.clusters, 50) {
		status.MatchingClusters = append(status.MatchingClusters, corev1.ObjectReference{Namespace: metaOf(c).Namespace, Name: metaOf(c).Name})
	}
	p.Status.UpdatedClusters.Clusters = status.MatchingClusters
	for c := failingEvery - 1; n == 0 && c < h.clusters; c += failingEvery {
		p.Status.UpdatingClusters.Clusters = append(p.Status.UpdatingClusters.Clusters, corev1.ObjectReference{Namespace: metaOf(c).Namespace, Name: metaOf(c).Name})
	}
	return p
}

func (h *hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	resource := path.Base(r.URL.Path)
	if r.FormValue("watch") != "" {
		h.watch(w, r, resource)
		return
	}
	total, item := 0, h.cluster
	switch resource {
	case "sveltosclusters":
		total = h.clusters
	case "agentreports":
		total, item = h.clusters, func(n int) any { return h.report(n) }
	case "clusterprofiles":
		total, item = h.profiles, h.profile
	}
	var list struct {
		metav1.ListMeta `json:"metadata"`
		Items           []any `json:"items"`
	}
	first, _ := strconv.Atoi(r.FormValue("continue"))
	limit, _ := strconv.Atoi(r.FormValue("limit"))
	for n := first; n < min(first+limit, total); n++ {
		list.Items = append(list.Items, item(n))
	}
	if first+limit < total {
		list.Continue = strconv.Itoa(first + limit)
	}
	_ = json.NewEncoder(w).Encode(list)
}

func (h *hub) watch(w http.ResponseWriter, r *http.Request, resource string) {
	changes := h.changes
	if resource != "agentreports" {
		changes = nil
	}
	for {
		_ = http.NewResponseController(w).Flush()
		select {
		case <-r.Context().Done():
			return
		case report := <-changes:
			_ = json.NewEncoder(w).Encode(map[string]any{"type": "MODIFIED", "object": report})
		}
	}
}

// running is a Dashboard that serves until the test ends.
type running struct {
	*Dashboard
	url string
}

func start(t testing.TB, h *hub) running {
	t.Helper()
	h.changes = make(chan *pennantv1.AgentReport)
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	d, err := New(t.Context(), &rest.Config{Host: server.URL, QPS: -1}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	listener, err := Listen(t.Context(), "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	t.Cleanup(serving.Wait)
	serving.Go(func() {
		if err := d.Serve(t.Context(), listener); err != nil {
			t.Error(err)
		}
	})
	return running{d, URL(listener)}
}

func (d running) get(t testing.TB, target, etag string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://localhost"+target, nil), httptest.NewRecorder()
	request.Header.Set("If-None-Match", etag)
	d.handler().ServeHTTP(response, request)
	return response
}
