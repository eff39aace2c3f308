package observe

import (
	"testing"

	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
)

// cluster is shared by the tests, which each keep to a namespace or API group of their own.
var cluster *servers.Cluster

func TestMain(m *testing.M) { sandboxtest.Main(m, &cluster) }
