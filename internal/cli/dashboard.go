package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pennant-fleet/pennant/internal/web"
)

const defaultDashboardAddress = "127.0.0.1:7366"

type dashboardOptions struct {
	web.Options
	listen             string
	deployDependencies bool
}

func newDashboardCommand(g *globals) *cobra.Command {
	var o dashboardOptions
	cmd := &cobra.Command{
		Use:   "dashboard",
		Short: "Show the fleet in a browser",
		Long: `Serve live, read-only pages of the fleet on loopback, and print their address.
They show what your kubeconfig may see, and no secret values.

All namespaces are shown unless -n is given. If you may not list clusters in all
of them, the context's namespace is shown.`,
		Example: `  pennant dashboard
  pennant dashboard --context prod -n team-a --listen 127.0.0.1:8080`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return o.run(cmd, g) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.listen, "listen", defaultDashboardAddress, "loopback address to serve on, as HOST:PORT; port 0 picks a free one")
	flags.StringVar(&o.Compile.LuaMethods, "lua-methods", "", luaMethodsUsage)
	flags.BoolVar(&o.deployDependencies, "auto-deploy-dependencies", true, "as on the hub: deploy what dependsOn names")
	completeFlag(cmd, "listen", cobra.NoFileCompletions)
	return cmd
}

func (o *dashboardOptions) run(cmd *cobra.Command, g *globals) error {
	listener, err := web.Listen(cmd.Context(), o.listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	defer listener.Close()
	config, err := g.restConfig()
	if err != nil {
		return err
	}
	o.Namespace, o.FallbackNamespace, o.Compile.ManualPrerequisites = g.namespaceFlag, g.namespace(), !o.deployDependencies
	if kubeconfig, err := g.loader().RawConfig(); err == nil {
		o.Hub = cmp.Or(g.context, kubeconfig.CurrentContext)
	}
	_, _ = fmt.Fprintln(cmd.ErrOrStderr(), "Reading the fleet from", config.Host)
	dashboard, err := web.New(cmd.Context(), config, o.Options)
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintln(cmd.ErrOrStderr(), "Serving the dashboard until Ctrl-C")
	if _, err := fmt.Fprintln(cmd.OutOrStdout(), web.URL(listener)); err != nil {
		return err
	}
	return dashboard.Serve(cmd.Context(), listener)
}
