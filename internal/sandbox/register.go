package sandbox

import (
	"context"
	"fmt"
	"os"

	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/join"
	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
)

func registrationOf(cluster *servers.Cluster) join.Registration {
	return join.Registration{Namespace: Namespace, Name: cluster.Name, Labels: map[string]string{"mode": cluster.Name}}
}

func keyOf(cluster *servers.Cluster) client.ObjectKey {
	return client.ObjectKey{Namespace: Namespace, Name: cluster.Name}
}

// register takes the same steps as `pennant register`.
func (f *Fleet) register(ctx context.Context) error {
	kubeconfig, err := os.ReadFile(f.Push.Kubeconfig)
	if err != nil {
		return err
	}
	if err := join.Push(ctx, f.Client, registrationOf(f.Push), kubeconfig); err != nil {
		return err
	}
	manifest, err := join.Pull(ctx, f.Client, f.Management.Config, registrationOf(f.Pull), join.PullOptions{})
	if err != nil {
		return err
	}
	if err := f.Pull.Apply(ctx, string(manifest)); err != nil {
		return err
	}
	f.StartAgent()
	if err := f.awaitHealthy(ctx, keyOf(f.Push)); err != nil {
		return err
	}
	return f.awaitHealthy(ctx, keyOf(f.Pull))
}

func (f *Fleet) awaitHealthy(ctx context.Context, key client.ObjectKey) error {
	return f.await(ctx, "cluster "+key.String()+" to be healthy", func(ctx context.Context) error {
		var cluster libv1.SveltosCluster
		if err := f.Client.Get(ctx, key, &cluster); err != nil {
			return err
		}
		if !cluster.Status.Ready || cluster.Status.ConnectionStatus != libv1.ConnectionHealthy {
			return fmt.Errorf("ready is %t and connectionStatus is %q", cluster.Status.Ready, cluster.Status.ConnectionStatus)
		}
		return nil
	})
}
