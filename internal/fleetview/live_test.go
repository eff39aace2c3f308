package fleetview

import (
	"context"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/rest"
)

// stub is an API server of an empty fleet, without a network so that time can be virtual. It never ends a watch.
type stub struct {
	// answer returns the status of a request, and for a watch its events.
	answer func(resource string, watch bool) (status int, events string)
}

type silence struct{ ctx context.Context }

func (s silence) Read([]byte) (int, error) {
	<-s.ctx.Done()
	return 0, s.ctx.Err()
}

func (s stub) RoundTrip(r *http.Request) (*http.Response, error) {
	watch := r.URL.Query().Has("watch")
	status, events := s.answer(path.Base(r.URL.Path), watch)
	var body io.Reader = strings.NewReader("")
	if status == http.StatusOK && watch {
		body = io.MultiReader(strings.NewReader(events), silence{r.Context()})
	} else if status == http.StatusOK {
		body = strings.NewReader(`{"metadata": {"resourceVersion": "1"}, "items": []}`)
	}
	return &http.Response{StatusCode: status, Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(body), Request: r}, nil
}

func (s stub) follow(t *testing.T) *Live {
	t.Helper()
	live, err := Connect(t.Context(), &rest.Config{Host: "http://hub.example.com", Transport: s, QPS: -1}, "", "")
	if err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { live.Run(t.Context()) })
	synctest.Wait()
	return live
}

func TestAWatchThatFallsSilentIsReplaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var joined atomic.Bool
		live := stub{func(resource string, _ bool) (int, string) {
			if resource != "sveltosclusters" || !joined.Load() {
				return http.StatusOK, ""
			}
			return http.StatusOK, `{"type": "ADDED", "object": {"apiVersion": "lib.projectsveltos.io/v1beta1", "kind": "SveltosCluster",
				"metadata": {"namespace": "fleet", "name": "new", "resourceVersion": "2"}}}`
		}}.follow(t)
		joined.Store(true)
		time.Sleep(2 * time.Minute)
		if snapshot, link := live.Now(); snapshot.Grid().Row("fleet/new") == nil || link.Lost != "" {
			t.Errorf("there are %d clusters, and the link is %+v", len(snapshot.Grid().Rows), link)
		}
	})
}

func TestRightsThatGoAndComeAreNoticed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var refused atomic.Bool
		live := stub{func(resource string, _ bool) (int, string) {
			if resource == "profiles" && refused.Load() {
				return http.StatusForbidden, ""
			}
			return http.StatusOK, ""
		}}.follow(t)
		for _, want := range [][]string{{"Profile"}, nil} {
			refused.Store(want != nil)
			time.Sleep(2 * time.Minute)
			if snapshot, link := live.Now(); !slices.Equal(snapshot.Forbidden, want) || link.Lost != "" || link.Polled {
				t.Errorf("forbidden are %q, want %q; the link is %+v", snapshot.Forbidden, want, link)
			}
		}
	})
}

func TestWatchesThatKeepFailingAreRetriedLessOften(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var lists atomic.Int64
		live := stub{func(resource string, watch bool) (int, string) {
			if watch {
				return http.StatusBadGateway, ""
			} else if resource == "agentreports" {
				lists.Add(1)
			}
			return http.StatusOK, ""
		}}.follow(t)
		time.Sleep(5 * time.Minute)
		synctest.Wait()
		if _, link := live.Now(); link.Lost == "" || lists.Load() > 30 {
			t.Errorf("the fleet was listed %d times, and the link is %+v", lists.Load(), link)
		}
	})
}
