package reference

import (
	"strings"
	"testing"
)

func TestSyncRefusesAStalePageUntilItIsWritten(t *testing.T) {
	folder := t.TempDir()
	for _, text := range []string{"# First", "# Second"} {
		pages := Pages{"api/kind.md": text}
		for _, step := range []struct {
			write string
			stale bool
		}{{"", true}, {"1", false}, {"", false}} {
			t.Setenv(writeVariable, step.write)
			if err := pages.Sync(folder); (err != nil) != step.stale || (err != nil && !strings.Contains(err.Error(), "make reference")) {
				t.Errorf("%s, %+v: %v", text, step, err)
			}
		}
	}
}

func TestTextStaysTextInATable(t *testing.T) {
	got := row([]string{prose("<name> or *.domain,\n  as in `<a|b>*`")})
	if want := "| &lt;name> or \\*.domain, as in `<a\\|b>*` |\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
