//go:build unix

package main

import (
	"io"
	"os"
	"testing"

	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/sandbox"
)

func TestMain(m *testing.M) { os.Exit(harness.ProgramMain(m, main)) }

func TestAgentFindsItsHubInTheClusterAndInstallsAChart(t *testing.T) {
	fleet, err := sandbox.Start(t.Context(), sandbox.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(fleet.Stop)
	fleet.StopAgent()

	agent := harness.StartProgram(t, "--kubeconfig", fleet.Pull.Kubeconfig)
	if err := fleet.Demo(t.Context(), io.Discard); err != nil {
		t.Error(err)
	}
	agent.Terminate()
}
