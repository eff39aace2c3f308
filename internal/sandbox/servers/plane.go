// Package servers runs real Kubernetes API servers on loopback, on one embedded
// etcd. There is no kubelet, scheduler or controller manager: nothing collects
// garbage, and workloads become ready only through SimulateWorkloads.
package servers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Options configures a Plane. The zero value is usable.
type Options struct {
	// Dir receives data, logs and kubeconfigs, and is left in place by Stop.
	// The default is a temporary folder, which Stop removes.
	Dir string
	// Progress is told when server binaries have to be fetched. The default is stderr.
	Progress io.Writer
}

// Plane is one etcd and the API servers that store their objects in it.
type Plane struct {
	dir       string
	temporary bool
	binary    string
	store     *store

	mu       sync.Mutex
	stopped  bool
	clusters []*Cluster
}

// Start finds or fetches kube-apiserver and starts etcd. The context bounds
// only the start; the Plane runs until Stop.
func Start(ctx context.Context, options Options) (*Plane, error) {
	if options.Progress == nil {
		options.Progress = os.Stderr
	}
	binary, err := findTool(ctx, "kube-apiserver", options.Progress)
	if err != nil {
		return nil, err
	}
	p := &Plane{dir: options.Dir, temporary: options.Dir == "", binary: binary}
	if p.temporary {
		p.dir, err = os.MkdirTemp("", "pennant-servers-")
	} else {
		err = os.MkdirAll(p.dir, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("creating the servers' folder: %w", err)
	}
	if p.store, err = startStore(ctx, p.storeDir()); err != nil {
		p.Stop()
		return nil, err
	}
	return p, nil
}

func (p *Plane) storeDir() string { return filepath.Join(p.dir, "etcd") }

// AddCluster starts an empty API server and waits until it is ready. The name
// must be new to the Plane. It may be called from several goroutines.
func (p *Plane) AddCluster(ctx context.Context, name string) (*Cluster, error) {
	c, err := startCluster(ctx, p.binary, p.store.url(), p.dir, name)
	if err != nil {
		return nil, fmt.Errorf("starting cluster %s: %w", name, err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		c.Stop()
		return nil, errors.New("the servers have been stopped")
	}
	p.clusters = append(p.clusters, c)
	return c, nil
}

// AddClusters starts one API server for each name, all at once.
func (p *Plane) AddClusters(ctx context.Context, names ...string) ([]*Cluster, error) {
	clusters := make([]*Cluster, len(names))
	group, ctx := errgroup.WithContext(ctx)
	for i, name := range names {
		group.Go(func() (err error) {
			clusters[i], err = p.AddCluster(ctx, name)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return clusters, nil
}

// Stop ends every server and returns when they are gone.
func (p *Plane) Stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return
	}
	p.stopped = true
	for _, c := range p.clusters {
		c.Stop()
	}
	if p.store != nil {
		p.store.stop()
	}
	if p.temporary {
		_ = os.RemoveAll(p.dir)
	}
}
