package cli_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/pennant-fleet/pennant/internal/cli"
)

func TestExplainFromFiles(t *testing.T) {
	const files = " -f ../../examples/cluster-overrides -f testdata/explain"
	for _, tc := range []struct {
		line   string
		status int
		want   []string
	}{
		{"explain pull" + files, 0, []string{"ClusterProfile cache   Rendered   clusterSelector matches"}},
		{"explain fleet/bare cache" + files, 0, []string{"NotSelected", "no      cache=local: the cluster has no label cache"}},
		{"explain fleet/pull cache -o json" + files, 0, []string{`"selected": true`}},
		{"explain values pull" + files, 0, []string{`"2Gi"     ConfigMap fleet/cache-pull`, `overrides               "256Mi"   ConfigMap default/cache-defaults`}},
		{"explain values pull --release cache/cache -o yaml" + files, 0, []string{"path: resources.limits.cpu", "reason: NoChart"}},
		{"explain values pull --release other" + files, 1, []string{"gets no such Helm release"}},
		{"explain pull cahce" + files, 1, []string{`no profile or trigger "cahce"; did you mean cache?`}},
		{"explain fleet/pul" + files, 1, []string{"did you mean fleet/pull?"}},
		{"explain", 1, []string{"an argument is missing"}},
		{"explain pull --charts .", 1, []string{"need -f"}},
		{"audit --timeout 0", 1, []string{"--timeout must be above zero"}},
	} {
		var out bytes.Buffer
		status := cli.Run(t.Context(), strings.Fields(tc.line), &out, &out)
		if err := holds(out.String(), tc.want...); err != nil || status != tc.status {
			t.Errorf("%s: exit status %d: %v\n%s", tc.line, status, err, &out)
		}
	}
}
