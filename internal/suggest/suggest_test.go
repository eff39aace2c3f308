package suggest_test

import (
	"testing"

	"github.com/pennant-fleet/pennant/internal/suggest"
)

func TestNearestTakesSlipsButNotOtherWords(t *testing.T) {
	fields := []string{"helmCharts", "kind", "name", "namespace", "tier"}
	for written, want := range map[string]string{
		"helmChart": "helmCharts", "HELMCHARTS": "helmCharts", "naem": "name", "name_space": "namespace", "teir": "tier",
		"charts": "", "x": "", "": "", "replicas": "",
	} {
		if got := suggest.Nearest(written, fields); got != want {
			t.Errorf("%q gives %q, want %q", written, got, want)
		}
	}
}
