package web

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/pennant-fleet/pennant/internal/browser"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

const largeFleet = 15000

func TestALargeFleetStaysOneSmallPageWithItsFailuresFirst(t *testing.T) {
	tab := browser.Start(t)
	h := &hub{clusters: largeFleet, profiles: 20}
	d := start(t, h)
	tab.Open(d.url)
	tab.WaitText("main", "15,000 Clusters 15 ✕ Failing", "14,985 ✓ Ready", "addon-00 the disk is full region-09/store-00999 and 14 more", "1–50 of 15,000")
	tab.Wait(`[...document.querySelectorAll("#grid tbody th .sign")].map(sign => sign.ariaLabel).lastIndexOf("Failed")`, "14")
	tab.Wait(`document.querySelectorAll("#grid .cell").length`, "1000")
	tab.Screenshot("large")

	worse := h.report(7777)
	worse.Status.Bundles[3].State, worse.Status.Bundles[3].Message = "Failed", "the quota is spent"
	h.changes <- worse
	tab.WaitText("main", "16 ✕ Failing", "the quota is spent region-07/store-07777")

	tab.Open(d.url + "?selector=ring%3D99&page=99")
	tab.WaitText("main", "150 Clusters 15 ✕ Failing", "101–150 of 150")
}

func TestAnUnchangedFleetIsNotRenderedAgain(t *testing.T) {
	h := &hub{clusters: 3, profiles: 2}
	d := start(t, h)
	var etag string
	sandboxtest.Eventually(t, "the page to rest", func() error {
		if etag = d.get(t, "/", "").Header().Get("ETag"); d.get(t, "/", etag).Code != http.StatusNotModified {
			return errors.New("it is rendered again")
		}
		return nil
	})
	d.change(h)
	if status := d.get(t, "/", etag).Code; status != http.StatusOK {
		t.Errorf("after a change, the status is %d", status)
	}
}

// change sends a report, and returns when there is a new Snapshot.
func (d running) change(h *hub) {
	before, _ := d.live.Now()
	h.changes <- h.report(1)
	for now := before; now == before; now, _ = d.live.Now() {
		time.Sleep(10 * time.Millisecond)
	}
}
