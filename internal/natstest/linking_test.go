package natstest_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestTheProgramsLinkTheClientAndNotTheServer(t *testing.T) {
	packages, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "../../cmd/...").CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, packages)
	}
	for module, want := range map[string]bool{"github.com/nats-io/nats.go": true, "github.com/nats-io/nats-server": false} {
		if got := strings.Contains(string(packages), module); got != want {
			t.Errorf("%s is linked: %t", module, got)
		}
	}
}
