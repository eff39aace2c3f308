package dashboard_test

import (
	"net/http"
	"net/url"
	"testing"

	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/pennant-fleet/pennant/internal/browser"
	"github.com/pennant-fleet/pennant/internal/harness"
)

func TestGridFollowsTheFleetAndWorksByKeyboard(t *testing.T) {
	w := harness.New(t)
	tab := browser.Start(t)
	w.Cluster("first", harness.Push)
	second := w.Cluster("second", harness.Pull)
	w.WaitReady(w.ClusterProfile("app", deploy(w, "app", `{{ if .Cluster.metadata.labels | keys | has "broken" }}{{ fail "out of order" }}{{ end }}`)))
	d := serve(t, w, w.Hub.Server.Kubeconfig, "-n", w.Name)
	tab.Open(d.url("/"))
	tab.WaitText("#grid tbody th", w.Expand("✓ $NS/first ✓ $NS/second"))

	// The rows change places under a half-typed filter.
	tab.Type("/name in (fir")
	w.Hub.Label(second.Ref, "broken", "yes")
	tab.WaitText("#grid tbody th", w.Expand("✕ $NS/second ✓ $NS/first"))
	tab.Wait("document.title", "Fleet (1 failing) · Pennant")
	tab.Type("st,second)")
	tab.Press("Enter")
	tab.Wait(`document.readyState + " " + new URL(location).searchParams.get("selector")`, "complete name in (first,second)")

	// And under the focus, which stays on its cell.
	const focus = `document.activeElement.closest("tr").id + " " + document.activeElement.ariaLabel`
	tab.Press("/", "Tab", "Tab", "Tab", "Tab", "ArrowDown", "ArrowRight", "ArrowUp")
	tab.Wait(focus, w.Expand("row/$NS/second Failed"))
	w.Hub.Label(second.Ref, "broken", "")
	tab.WaitText("#grid tbody th", w.Expand("✓ $NS/first ✓ $NS/second"))
	tab.Wait(focus, w.Expand("row/$NS/second Ready"))
	tab.Press("Enter")
	tab.WaitText("h1, details[open]", w.Expand("$NS/second"), w.Expand("$NS-app"), "Why here")
}

func TestAnOldPictureIsNeverTakenForALiveOne(t *testing.T) {
	w := harness.New(t)
	tab := browser.Start(t)
	c := w.Cluster("edge", harness.Push)
	link := w.Proxy(w.Hub.Server.Config.Host)
	d := serve(t, w, kubeconfigWith(t, w, func(_ *clientcmdapi.Context, hub *clientcmdapi.Cluster, _ *clientcmdapi.AuthInfo) {
		hub.Server = link.URL
	}), "-n", w.Name)
	tab.Open(d.url("/clusters/$NS/edge"))
	tab.WaitText("#pulse", "Live")

	link.Cut()
	tab.WaitText("#outage, #pulse", "No contact with the management cluster", "Offline")
	w.Hub.Label(c.Ref, "changed", "meanwhile")
	link.Restore()
	tab.WaitText("#facts, #pulse", "changed=meanwhile", "Live")

	d.stop()
	tab.WaitText("#outage, #pulse", "The dashboard does not answer", "Offline")
}

func TestTextFromClustersAndAddressesStaysText(t *testing.T) {
	w := harness.New(t)
	tab := browser.Start(t)
	const markup = `"><b id=stray>bold</b>`
	w.Cluster("edge", harness.Push)
	w.WaitNotReady(w.ClusterProfile("failing", deploy(w, "failing", "{{ fail `"+markup+"\u202e` }}")), markup)
	w.WaitReady(w.ClusterProfile("chart", release(w, w.Name, "1.0.0", "{image: {tag: a}, '"+markup+"': '"+markup+"'}")))
	d := serve(t, w, w.Hub.Server.Kubeconfig, "-n", w.Name)

	for path, text := range map[string]string{
		"/":                                     markup + `\u202e`,
		"/clusters/$NS/edge":                    markup,
		"/clusters/$NS/edge/values":             markup,
		"/profiles":                             markup,
		"/profiles/ClusterProfile/$NS-failing":  markup,
		"/?selector=" + url.QueryEscape(markup): "That is not a label selector",
		"/events?trigger=" + url.QueryEscape(markup): markup,
		"/clusters/$NS/" + url.PathEscape(markup):    markup,
	} {
		tab.Open(d.url(path))
		tab.WaitText("main", text)
		if tab.Eval(`document.getElementById("stray")`) != "null" {
			t.Errorf("%s takes text for markup", path)
		}
	}
	d.waitFor("/?state=broken", http.StatusBadRequest, `There is no state "broken"`)
	d.waitFor("/profiles/ClusterProfile/absent", http.StatusNotFound, "There is no ClusterProfile absent")
}
