// Package events_test checks how clusters react to each other, to messages and to their own health, on real API servers.
package events_test

import (
	"os"
	"testing"

	"github.com/pennant-fleet/pennant/internal/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
