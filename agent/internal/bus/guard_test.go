package bus

import (
	"testing"

	natsserver "github.com/nats-io/nats-server/v2/server"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/natstest"
	"github.com/pennant-fleet/pennant/internal/netguard"
)

func TestAGuardKeepsTheSecretFromNamingAnInternalServer(t *testing.T) {
	server := natstest.Start(t, &natsserver.Options{})
	for _, transport := range []string{core(server, "orders"), streams(server, "orders")} {
		f := newFixture(t, libv1.MessagingMatchCriteria{})
		f.network = &netguard.Guard{}
		f.configure(transport).await("", "127.0.0.1 is not a public address")
	}
}
