package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/internal/join"
	"github.com/pennant-fleet/pennant/internal/kubeconfig"
)

func (o *registerOptions) registerPush(cmd *cobra.Command, g *globals, mode string, registration join.Registration) error {
	hub, err := g.client()
	if err != nil {
		return err
	}
	switch mode {
	case byVCluster:
		return join.VCluster(cmd.Context(), hub, registration, o.clusterServer, cmd.ErrOrStderr())
	case byAccount:
		return o.registerAccount(cmd, g, hub, registration)
	}
	config, err := o.readClusterKubeconfig()
	if err != nil {
		return fmt.Errorf("--cluster-kubeconfig: %w", err)
	}
	if err := join.Push(cmd.Context(), hub, registration, config); err != nil {
		return err
	}
	if plugin := credentialPlugin(config); plugin != "" {
		cmd.PrintErrf("Warning: the kubeconfig uses %s, which a hub refuses by default. Add --create-service-account.\n", plugin)
	}
	return nil
}

// registerAccount reaches the cluster as kubectl would, so a credential plugin runs here and not on the hub.
func (o *registerOptions) registerAccount(cmd *cobra.Command, g *globals, hub client.Client, registration join.Registration) error {
	hubConfig, err := g.restConfig()
	if err != nil {
		return err
	}
	cluster := globals{kubeconfig: cmp.Or(o.clusterKubeconfig, g.kubeconfig), context: o.clusterContext}
	target, err := cluster.loader().ClientConfig()
	if err != nil {
		return fmt.Errorf("reading the cluster's kubeconfig: %w", err)
	}
	return join.PushAccount(cmd.Context(), hub, registration, target, join.AccountOptions{
		Hub: hubConfig.Host, Server: o.clusterServer, TokenDuration: o.agent.TokenDuration, Notes: cmd.ErrOrStderr(),
	})
}

// readClusterKubeconfig makes the file's paths absolute, because they are relative to where it lies.
func (o *registerOptions) readClusterKubeconfig() ([]byte, error) {
	config, err := clientcmd.LoadFromFile(o.clusterKubeconfig)
	if err != nil {
		return nil, err
	}
	if err := clientcmd.ResolveLocalPaths(config); err != nil {
		return nil, err
	}
	if o.clusterContext != "" {
		config.CurrentContext = o.clusterContext
	}
	return clientcmd.Write(*config)
}

// credentialPlugin names the field by which a kubeconfig runs a program, if it does.
func credentialPlugin(text []byte) string {
	config, err := kubeconfig.Parse(text)
	if err != nil {
		return ""
	}
	for _, field := range kubeconfig.HostAccess(config) {
		if field == "exec" || field == "auth-provider" {
			return field
		}
	}
	return ""
}
