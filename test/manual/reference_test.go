package manual_test

import (
	"testing"

	"github.com/pennant-fleet/pennant/config/crd"
	"github.com/pennant-fleet/pennant/internal/cli"
	"github.com/pennant-fleet/pennant/internal/cli/sandboxcmd"
	"github.com/pennant-fleet/pennant/internal/reference"
)

// The pages of the hub and the agent are checked beside their flags, in cmd.
func TestReferenceIsCurrent(t *testing.T) {
	definitions, err := crd.Objects()
	if err != nil {
		t.Fatal(err)
	}
	pages := reference.API(definitions)
	pages["cli.md"] = reference.Commands(cli.NewCommand(sandboxcmd.New()))
	if err := pages.Sync(repository + "/docs/reference"); err != nil {
		t.Error(err)
	}
}
