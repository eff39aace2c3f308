package servers

import (
	"context"
	"fmt"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
)

// Dump returns a cluster's objects as etcd holds them, by key.
func (p *Plane) Dump(ctx context.Context, c *Cluster) (map[string][]byte, error) {
	// "0" is the character after "/".
	found, err := p.store.etcd.Server.Range(ctx, &etcdserverpb.RangeRequest{Key: []byte("/" + c.Name + "/"), RangeEnd: []byte("/" + c.Name + "0")})
	if err != nil {
		return nil, fmt.Errorf("reading etcd: %w", err)
	}
	values := make(map[string][]byte, len(found.Kvs))
	for _, pair := range found.Kvs {
		values[string(pair.Key)] = pair.Value
	}
	return values, nil
}

// Plant stores a value in etcd without the API server, which checks nothing and only sees it in its watch.
func (p *Plane) Plant(ctx context.Context, key string, value []byte) error {
	if _, err := p.store.etcd.Server.Put(ctx, &etcdserverpb.PutRequest{Key: []byte(key), Value: value}); err != nil {
		return fmt.Errorf("writing %s to etcd: %w", key, err)
	}
	return nil
}
