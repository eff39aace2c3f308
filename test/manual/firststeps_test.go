//go:build unix

package manual_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/pennant-fleet/pennant/internal/cli"
	"github.com/pennant-fleet/pennant/internal/sandbox"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
)

// TestMain makes the test binary act as the command under its name, which saves linking that again.
func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	if filepath.Base(os.Args[0]) == "pennant" {
		os.Exit(cli.Main(context.Background(), os.Args, os.Stdout, os.Stderr))
	}
	os.Exit(m.Run())
}

// TestFirstStepsWorkAsPasted runs each shell block after the one that starts
// the sandbox. A block that the page follows with its output is repeated until it prints that.
func TestFirstStepsWorkAsPasted(t *testing.T) {
	blocks := readPage(t, "docs/first-steps.md").blocks
	if !strings.Contains(blocks[0].text, "pennant sandbox --unregistered") {
		t.Fatalf("%s does not start the sandbox", blocks[0])
	}
	paste := startSandbox(t)
	for i := 1; i < len(blocks); i++ {
		b := blocks[i]
		switch {
		case b.language != "sh":
			t.Fatalf("%s is neither commands nor their output", b)
		case i+1 < len(blocks) && blocks[i+1].language == "text":
			i++
			sandboxtest.Eventually(t, "the output at "+blocks[i].String(), func() error {
				output, err := paste(b.text)
				if err != nil || !shows(output, blocks[i].text) {
					return fmt.Errorf("got (error: %w)\n%s", err, output)
				}
				return nil
			})
		default:
			if output, err := paste(b.text); err != nil {
				t.Fatalf("%s: %v\n%s", b, err, output)
			}
		}
	}
}

// shows reports whether output has the lines shown, in order. They may leave out columns.
func shows(output, shown string) bool {
	var lines []string
	for line := range strings.Lines(shown) {
		cells := regexp.MustCompile(` {2,}`).Split(regexp.QuoteMeta(strings.TrimSpace(line)), -1)
		lines = append(lines, strings.Join(cells, " .*"))
	}
	return regexp.MustCompile(strings.Join(lines, "(?s:.*)")).MatchString(output)
}

// startSandbox returns a function that runs commands as the page's second terminal does.
func startSandbox(t *testing.T) (paste func(commands string) (output string, err error)) {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	home, dir := t.TempDir(), t.TempDir()
	pennant := filepath.Join(home, "pennant")
	if err := os.Symlink(self, pennant); err != nil {
		t.Fatal(err)
	}
	if _, err := servers.Tool(t.Context(), "kubectl"); err != nil {
		t.Fatal(err)
	}
	fleet, err := sandbox.Start(t.Context(), sandbox.Options{Dir: dir, Unregistered: true})
	if err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- fleet.Wait(t.Context()) }()
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Error(err)
		}
		fleet.Stop()
	})
	if _, err := fleet.Guide(pennant); err != nil {
		t.Fatal(err)
	}
	return func(commands string) (string, error) {
		shell := exec.CommandContext(t.Context(), "sh", "-ec", `. "$0"; `+commands, filepath.Join(dir, "env"))
		shell.Dir, shell.Env = home, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
		output, err := shell.CombinedOutput()
		return string(output), err
	}
}
