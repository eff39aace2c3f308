package template_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pennant-fleet/pennant/template"
)

func TestCheckFindsWhatNoDataCouldMend(t *testing.T) {
	engine := template.New(nil)
	for _, tc := range []struct {
		text string
		data template.Data
		want string
	}{
		{"{{ .Cluster.no.such.key | quote }}{{ .Facts.region }}", template.ProfileData{}, "<nil>"},
		{"{{ range .Resources }}{{ .metadata.name }}{{ $.Cluster }}{{ end }}", template.EventsData{}, "<nil>"},
		{`{{ define "x" }}{{ .name }}{{ end }}{{ with .Cluster }}{{ .spec }}{{ end }}`, template.ProfileData{}, "<nil>"},
		{"a\n{{ nope }}", template.ProfileData{}, `line 2: function "nope" not defined`},
		{"a\n{{ if true }}\n{{ .cluster.metadata }}{{ end }}", template.NameData{}, "line 3: there is no .cluster here, only .Cluster, .ClusterName, .ClusterNamespace; did you mean Cluster?"},
		{"{{ with .Cluster }}{{ else }}{{ .spec }}{{ end }}", template.ProfileData{}, "line 1: there is no .spec here"},
		{"{{ range .Resources }}{{ $.Resource }}{{ end }}", template.EventsData{}, "line 1: .Resource needs oneForEvent: true"},
		{"{{ .MatchingResource.metadata.name }}", template.EventData{}, "line 1: .MatchingResource has only .APIVersion, .Kind, .Name, .Namespace"},
		{"{{ .Resource }}", template.ProfileData{}, "line 1: .Resource needs a trigger"},
	} {
		if got := fmt.Sprint(engine.Check(tc.text, tc.data)); !strings.HasPrefix(got, tc.want) {
			t.Errorf("%q gives %s, want %s", tc.text, got, tc.want)
		}
	}
}
