package dashboard_test

import (
	_ "embed"
	"net/http"
	"strings"
	"testing"

	"github.com/pennant-fleet/pennant/internal/browser"
	"github.com/pennant-fleet/pennant/internal/harness"
)

//go:embed testdata/legible.js
var legible string

func TestEveryPageTellsOfABadDayInLightAndDark(t *testing.T) {
	tab := browser.Start(t)
	w := harness.Exclusive(t)
	w.Abandon()
	buildRetailer(w)
	d := serve(t, w, w.Hub.Server.Kubeconfig)

	tab.Open(d.url("/"))
	tab.WaitText("#grid tbody th", "✕ prod/ap-south-1 ? edge/store-031 ◐ prod/eu-north-1")
	tab.Wait(`[...document.getElementById("row/staging/stage-us").querySelectorAll(".cell")].map(cell => cell.ariaLabel)`, "Ready,Ready,Ready,Held,Ready,No match")
	tab.Wait(`document.querySelectorAll(".cell.busy").length`, "2")

	links := map[string]bool{}
	for _, page := range []struct {
		name, path string
		texts      []string
	}{
		{"fleet", "/", []string{"12 Clusters 1 ✕ Failing 1 ? Out of touch 6 ◐ In progress 4 ✓ Ready", "no registry mirror is listed for region ap", "legacy-logging"}},
		{"one-profile", "/?profile=ClusterProfile/image-policy&selector=env%3Dprod", []string{"5 Clusters 1 ✕ Failing", "no registry mirror"}},
		{"cluster", "/clusters/prod/ap-south-1#ClusterProfile/cert-manager", []string{"Last contact In touch", "region=ap", "no registry mirror", "env in (prod)", "revision", "1.18.2"}},
		{"cluster-away", "/clusters/edge/store-031", []string{"Down", "Last contact", "was Ready"}},
		{"values", "/clusters/prod/eu-west-1/values", []string{"replicaCount 3 ConfigMap $NS/cert-manager-prod", "overrides 2 inline values", "dns.apiToken (secret) Secret $NS/dns-credentials"}},
		{"profiles", "/profiles", []string{"7 of 9, 1 failed, 1 out of touch", "ready on 8 clusters; 1 out of touch", "! staging ○ prod"}},
		{"rollout", "/profiles/ClusterProfile/monitoring", []string{"0 updated 2 updating 3 waiting", "holds a slot", "Chart monitoring 4.2.0", "env in (prod)"}},
		{"graph", "/profiles/ClusterProfile/cilium", []string{"kyverno ✓ Ready", "image-policy ✕ Failed"}},
		{"held", "/profiles/ClusterProfile/legacy-logging", []string{"A withdrawal waits for approval", "2 of 2 clusters", "pennant approve clusterprofile/legacy-logging --id"}},
		{"promotion", "/profiles/ClusterPromotion/payments", []string{"Awaiting approval", "2 updated", "pennant approve clusterpromotion/payments --stage staging"}},
		{"events", "/events", []string{"team-namespaces 6 matches in 4 clusters", "Namespace team-search ✓ Ready ConfigMap by team-quota", "Out of touch"}},
	} {
		tab.Open(d.url(page.path))
		for _, text := range page.texts {
			tab.WaitText("main", w.Expand(text))
		}
		if strings.Contains(tab.Eval("document.documentElement.outerHTML"), apiToken) {
			t.Errorf("%s shows a secret", page.path)
		}
		for link := range strings.FieldsSeq(tab.Eval(`[...document.links].map(link => link.pathname + link.search).join(" ")`)) {
			links[link] = true
		}
		for _, look := range []struct {
			name, scheme string
			width        int
		}{{"phone", "light", 400}, {"dark", "dark", 1280}, {"light", "light", 1280}} {
			tab.Prefer(look.scheme)
			tab.Resize(look.width, 600)
			if faults := tab.Eval(legible); faults != "" {
				t.Errorf("%s, %s:\n%s", page.path, look.name, faults)
			}
			tab.Screenshot(page.name + "-" + look.name)
		}
	}

	for link := range links {
		if status, source := d.get(link); status != http.StatusOK || strings.Contains(source, apiToken) {
			t.Errorf("the link %s leads to status %d, or to a secret:\n%s", link, status, source)
		}
	}
}
