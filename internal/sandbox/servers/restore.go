package servers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
)

// portPause gives a connection that has borrowed a stopped server's port time to end.
const portPause = 2 * time.Second

// Restart kills a cluster's API server, if it runs, and starts another at the
// same address. SimulateWorkloads has to be called again afterwards.
func (p *Plane) Restart(ctx context.Context, c *Cluster) (err error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	c.Stop()
	for range portAttempts {
		if err = c.launch(ctx, p.binary, p.store.url()); !errors.Is(err, errPortTaken) {
			break
		}
		time.Sleep(portPause)
	}
	if err != nil {
		return fmt.Errorf("restarting cluster %s: %w", c.Name, err)
	}
	return nil
}

// Backup copies etcd's data to a new folder, while it runs.
func (p *Plane) Backup(dir string) error {
	// The database comes first, because etcd replays on it whatever the log has beyond.
	snapshot := p.store.etcd.Server.Backend().Snapshot()
	defer func() { _ = snapshot.Close() }()
	if err := os.CopyFS(dir, os.DirFS(p.storeDir())); err != nil {
		return fmt.Errorf("copying etcd's data: %w", err)
	}
	database, err := os.Create(filepath.Join(dir, "member", "snap", "db"))
	if err != nil {
		return err
	}
	_, err = snapshot.WriteTo(database)
	return errors.Join(err, database.Close())
}

// RestoreOptions configures Restore. The zero value empties etcd.
type RestoreOptions struct {
	// Backup is a folder that Plane.Backup filled.
	Backup string
	// BumpRevision raises etcd's revision above what it was and compacts it, as etcdutl's
	// --bump-revision and --mark-compacted do. The objects keep their old resourceVersions.
	BumpRevision bool
}

// Restore kills every API server and replaces etcd's data. Each cluster then needs a Restart.
func (p *Plane) Restore(ctx context.Context, options RestoreOptions) (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.clusters {
		c.Stop()
	}
	reached := p.store.etcd.Server.KV().Rev()
	p.store.stop()
	p.store = nil
	if err = os.RemoveAll(p.storeDir()); err == nil && options.Backup != "" {
		err = os.CopyFS(p.storeDir(), os.DirFS(options.Backup))
	}
	if err != nil {
		return fmt.Errorf("replacing etcd's data: %w", err)
	}
	if p.store, err = startStore(ctx, p.storeDir()); err != nil || !options.BumpRevision {
		return err
	}
	server := p.store.etcd.Server
	for err == nil && server.KV().Rev() <= reached {
		_, err = server.Put(ctx, &etcdserverpb.PutRequest{Key: []byte("bump")})
	}
	if err == nil {
		_, err = server.Compact(ctx, &etcdserverpb.CompactionRequest{Revision: server.KV().Rev()})
	}
	return err
}
