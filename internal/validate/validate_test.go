package validate_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/offline"
	"github.com/pennant-fleet/pennant/internal/validate"
)

func run(t *testing.T, path string, options fileset.Options) *validate.Report {
	t.Helper()
	set, err := fileset.Read(t.Context(), []string{path}, options)
	unread, _ := errors.AsType[fileset.Problems](err)
	engine := offline.NewEngine(t.Context(), offline.Options{})
	defer engine.Close()
	report, err := validate.Run(t.Context(), engine, &offline.Fleet{Objects: set.Objects}, slices.Concat(unread, set.Warnings))
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// TestFindingsAreAtTheirLines reads files in which a comment "#! SEVERITY WORDS"
// says what must be found at the line before it. Nothing else may be found.
func TestFindingsAreAtTheirLines(t *testing.T) {
	names, err := filepath.Glob("testdata/*.yaml")
	if err != nil || len(names) == 0 {
		t.Fatalf("no files: %v", err)
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			marked, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			var lines []string
			wanted := map[string][]string{}
			for line := range strings.Lines(string(marked)) {
				if mark, found := strings.CutPrefix(strings.TrimSpace(line), "#! "); found {
					severity, words, _ := strings.Cut(mark, " ")
					at := fmt.Sprint(severity, " ", len(lines))
					wanted[at] = append(wanted[at], words)
				} else {
					lines = append(lines, line)
				}
			}
			report := run(t, "a.yaml", fileset.Options{FS: fstest.MapFS{"a.yaml": {Data: []byte(strings.Join(lines, ""))}}})
			for severity, findings := range map[string][]validate.Finding{"error": report.Errors, "warning": report.Warnings, "unchecked": report.Unchecked} {
				for _, finding := range findings {
					at := fmt.Sprint(severity, " ", finding.Line)
					if i := slices.IndexFunc(wanted[at], func(words string) bool { return strings.Contains(finding.String(), words) }); i >= 0 {
						wanted[at] = slices.Delete(wanted[at], i, i+1)
					} else {
						t.Errorf("unexpected %s: %s", severity, finding)
					}
				}
			}
			for at, missed := range wanted {
				if len(missed) > 0 {
					t.Errorf("missing %s: %q", at, missed)
				}
			}
		})
	}
}

func TestTheExamplesAreValid(t *testing.T) {
	readmes, err := filepath.Glob("../../examples/*/README.md")
	if err != nil || len(readmes) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	for _, readme := range readmes {
		report := run(t, filepath.Dir(readme), fileset.Options{})
		if findings := slices.Concat(report.Errors, report.Warnings); len(findings) > 0 {
			t.Errorf("%s: %s", filepath.Dir(readme), findings)
		}
	}
}
