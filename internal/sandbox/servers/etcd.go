package servers

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"go.etcd.io/etcd/server/v3/embed"
	"go.uber.org/zap"
)

// store is an etcd inside this process. Embedding it keeps its version
// current, which the API server's watch cache depends on.
type store struct {
	etcd *embed.Etcd
}

func startStore(ctx context.Context, dir string) (*store, error) {
	anyPort := []url.URL{{Scheme: "http", Host: loopback + ":0"}}
	config := embed.NewConfig()
	config.Dir = dir
	config.ListenClientUrls, config.AdvertiseClientUrls = anyPort, anyPort
	config.ListenPeerUrls, config.AdvertisePeerUrls = anyPort, anyPort
	config.InitialCluster = config.InitialClusterFromName(config.Name)
	config.UnsafeNoFsync = true
	// The default of 2 GiB is too little for the largest benchmark.
	config.QuotaBackendBytes = 8 << 30
	config.EnableGRPCGateway = false
	config.WatchProgressNotifyInterval = 5 * time.Second
	config.ZapLoggerBuilder = embed.NewZapLoggerBuilder(zap.NewNop())

	etcd, err := embed.StartEtcd(config)
	if err != nil {
		return nil, fmt.Errorf("starting etcd: %w", err)
	}
	select {
	case <-etcd.Server.ReadyNotify():
		return &store{etcd: etcd}, nil
	case err = <-etcd.Err():
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	// Close waits for listeners that open only once the server is ready or stopped.
	etcd.Server.Stop()
	etcd.Close()
	return nil, fmt.Errorf("starting etcd: %w", err)
}

func (s *store) url() string { return "http://" + s.etcd.Clients[0].Addr().String() }

func (s *store) stop() { s.etcd.Close() }
