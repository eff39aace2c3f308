// Package e2e_test checks the hub and its agents together, on real API servers.
package e2e_test

import (
	"os"
	"testing"

	"github.com/pennant-fleet/pennant/internal/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
