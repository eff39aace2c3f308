package e2e_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/pennant-fleet/pennant/internal/harness"
)

// serveInternal defines $INTERNAL as a server on a loopback address that the sandbox's hub does not list.
func serveInternal(t *testing.T, w *harness.World) (requests *atomic.Int32) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.2:0")
	if err != nil {
		t.Skipf("this machine has one loopback address: %v", err)
	}
	requests = &atomic.Int32{}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(answer http.ResponseWriter, r *http.Request) {
		if requests.Add(1); r.URL.Path == "/app.yaml" {
			fmt.Fprint(answer, w.Expand(harness.ConfigMap("fetched", "x")))
		} else {
			fmt.Fprint(answer, `{"status":"success","data":{"resultType":"scalar","result":[0,"1"]}}`)
		}
	})}}
	w.Define("$INTERNAL", "http://"+listener.Addr().String())
	server.Start()
	t.Cleanup(server.Close)
	return requests
}

func TestOnlyAnAdministratorsURLsReachTheHubsNetwork(t *testing.T) {
	const (
		source = "policyRefs: [{remoteURL: {url: '$INTERNAL/app.yaml'}}]\n"
		metric = "validateHealths: [{name: up, featureID: Resources, metricSource: {url: '$INTERNAL'}, metricQueries: [{name: up, query: up}]}]\n"
	)
	w := harness.New(t)
	requests := serveInternal(t, w)
	c := w.Cluster("push", harness.Push)
	for _, profile := range []string{w.Profile("source", c.Only()+source), w.Profile("metric", c.Only()+metric)} {
		w.WaitNotReady(profile, "127.0.0.2 is not a public address", "--allow-internal-hosts")
	}
	if requests.Load() > 0 {
		t.Errorf("%d requests arrived", requests.Load())
	}
	w.WaitReady(w.ClusterProfile("admins", source+metric))
	// A pull agent asks from within its own cluster.
	w.WaitReady(w.Profile("pulled", w.Cluster("pull", harness.Pull).Only()+metric))
}
