package cli_test

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkPlan runs the command on 50 profiles, of which half are templates that differ for each
// cluster. The change is to one template and one shared source, or to every source.
func BenchmarkPlan(b *testing.B) {
	const profiles = 50
	side := func(edited int) string {
		var text strings.Builder
		for i := range profiles {
			name, level := fmt.Sprint("app-", i), "level: info"
			if i < edited {
				level = "level: debug"
			}
			lines := []string{level, "endpoint: https://logs.example.com", "retries: '3'"}
			if i%2 == 0 {
				lines = append(lines, "cluster: {{ .Cluster.metadata.name }}", "zone: {{ .Cluster.metadata.labels.zone | quote }}")
			}
			text.WriteString(profileDocument(name, policyRefsTo(name)) + sourceDocument(name, settingsDocument(name, lines...)))
		}
		return text.String()
	}
	for _, size := range []struct{ clusters, edited int }{{1_000, 2}, {1_000, profiles}, {10_000, 2}} {
		b.Run(fmt.Sprintf("clusters=%d/edited=%d", size.clusters, size.edited), func(b *testing.B) {
			w := twoSides(b, side(0), side(size.edited))
			w.write(map[string]string{"clusters.yaml": prodClusters(size.clusters)})
			b.ReportAllocs()
			for b.Loop() {
				text, _ := w.run(2, planBothSides)
				expectText(b, text, []string{fmt.Sprintf(" %d changed", size.clusters*size.edited), fmt.Sprintf("=== %d clusters", size.clusters)}, nil)
			}
		})
	}
}
