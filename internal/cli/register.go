package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pennant-fleet/pennant/internal/join"
	"github.com/pennant-fleet/pennant/internal/names"
)

// The ways to register, by the flag that chooses each.
const (
	byKubeconfig = "--cluster-kubeconfig"
	byAccount    = "--create-service-account"
	byVCluster   = "--vcluster"
	byPull       = "--pull"
)

type registerOptions struct {
	labels, data                                     []string
	clusterKubeconfig, clusterContext, clusterServer string
	createAccount, vcluster, pull, url               bool
	agent                                            join.PullOptions
}

func newRegisterCommand(g *globals) *cobra.Command {
	var options registerOptions
	cmd := &cobra.Command{
		Use:        "register [NAMESPACE/]NAME (--cluster-kubeconfig FILE | --create-service-account | --vcluster | --pull)",
		Short:      "Add a cluster to the fleet",
		SuggestFor: []string{"join", "add"},
		Long: `Add a cluster to the fleet.

In push mode the hub dials the cluster: with the kubeconfig that you give it, with
a ServiceAccount that this command creates there, or with a vcluster's own Secret.

With --pull an agent in the cluster dials the hub. The command prints the manifest
that installs it, or with --url a link that serves the manifest once.

Registering again adds labels and data, and issues new credentials.`,
		Example: `  pennant register prod -n fleet --cluster-kubeconfig prod.yaml --label env=prod
  pennant register prod -n fleet --create-service-account --cluster-context prod --data region=north
  pennant register dev -n team-a --vcluster
  pennant register edge -n fleet --pull | kubectl --context edge apply -f -
  kubectl --context edge apply -f "$(pennant register edge -n fleet --pull --url)"`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, args []string) error { return options.run(cmd, g, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&options.labels, "label", nil, "label for the cluster, as key=value; may be repeated")
	flags.StringArrayVar(&options.data, "data", nil, "fact for templates to read in spec.data, as key=value; may be repeated")
	flags.StringVar(&options.clusterKubeconfig, "cluster-kubeconfig", "", "kubeconfig of the cluster")
	flags.StringVar(&options.clusterContext, "cluster-context", "", "the cluster's context, in --cluster-kubeconfig or else in your own kubeconfig")
	flags.StringVar(&options.clusterServer, "cluster-server", "",
		"with --create-service-account or --vcluster: the cluster's address as the hub reaches it")
	flags.BoolVar(&options.createAccount, "create-service-account", false,
		"create a ServiceAccount in the cluster, and store a token for it that the hub renews, not your own credentials")
	flags.BoolVar(&options.vcluster, "vcluster", false, "use the Secret vc-NAME of a vcluster in this namespace")
	flags.BoolVar(&options.pull, "pull", false, "print the manifest of an agent that dials the hub")
	flags.BoolVar(&options.url, "url", false, "with --pull: print a single-use URL of the manifest instead")
	flags.StringVar(&options.agent.Image, "agent-image", join.DefaultImage(), "with --pull: image of the agent")
	flags.StringVar(&options.agent.Namespace, "agent-namespace", names.SystemNamespace, "with --pull: namespace of the agent in its cluster")
	flags.StringVar(&options.agent.Server, "server", "", "with --pull: the hub's address as the agent reaches it (default the one in the kubeconfig)")
	flags.DurationVar(&options.agent.TokenDuration, "token-duration", 0,
		"with --pull: how long the manifest or URL can be used (default 24h); with --create-service-account: how long each token lasts (default 168h)")
	flags.DurationVar(&options.agent.Timeout, "timeout", join.DefaultTimeout, "with --pull: how long to wait for the hub")
	completeFlag(cmd, "cluster-context", g.completeContexts)
	return cmd
}

func (o *registerOptions) run(cmd *cobra.Command, g *globals, argument string) error {
	mode, err := o.mode(cmd)
	if err != nil {
		return err
	}
	key, err := g.clusterToChange(argument)
	if err != nil {
		return err
	}
	registration := join.Registration{Namespace: key.Namespace, Name: key.Name}
	if registration.Labels, err = parseKeyValues("--label", o.labels); err != nil {
		return err
	}
	if registration.Data, err = parseKeyValues("--data", o.data); err != nil {
		return err
	}
	if err := registration.Validate(); err != nil {
		return err
	}
	if mode == byPull {
		return o.registerPull(cmd, g, registration)
	}
	if err := o.registerPush(cmd, g, mode, registration); err != nil {
		return err
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Registered %s/%s in push mode.\n", registration.Namespace, registration.Name)
	return err
}

// mode returns the way to register, and refuses flags that it would ignore.
func (o *registerOptions) mode(cmd *cobra.Command) (string, error) {
	var modes []string
	for mode, chosen := range map[string]bool{
		byKubeconfig: o.clusterKubeconfig != "" && !o.createAccount, byAccount: o.createAccount, byVCluster: o.vcluster, byPull: o.pull,
	} {
		if chosen {
			modes = append(modes, mode)
		}
	}
	if len(modes) != 1 {
		return "", errors.New("give either --cluster-kubeconfig, --create-service-account or --vcluster, for the hub to dial the cluster, " +
			"or --pull, for an agent to dial the hub")
	}
	for _, rule := range []struct{ flags, needs []string }{
		{[]string{"url", "agent-image", "agent-namespace", "server", "timeout"}, []string{byPull}},
		{[]string{"token-duration"}, []string{byPull, byAccount}},
		{[]string{"cluster-context"}, []string{byKubeconfig, byAccount}},
		{[]string{"cluster-server"}, []string{byAccount, byVCluster}},
	} {
		if given := slices.IndexFunc(rule.flags, cmd.Flags().Changed); given >= 0 && !slices.Contains(rule.needs, modes[0]) {
			return "", fmt.Errorf("--%s needs %s", rule.flags[given], strings.Join(rule.needs, " or "))
		}
	}
	// The current context is the hub's, which nobody means.
	if o.createAccount && o.clusterKubeconfig == "" && o.clusterContext == "" {
		return "", errors.New("--create-service-account needs --cluster-context or --cluster-kubeconfig")
	}
	return modes[0], nil
}

func parseKeyValues(flag string, pairs []string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("%s %q is not of the form key=value", flag, pair)
		}
		if earlier, repeated := values[key]; repeated && earlier != value {
			return nil, fmt.Errorf("%s gives %s two values", flag, key)
		}
		values[key] = value
	}
	return values, nil
}

func (o *registerOptions) registerPull(cmd *cobra.Command, g *globals, registration join.Registration) error {
	config, err := g.restConfig()
	if err != nil {
		return err
	}
	hub, err := g.client()
	if err != nil {
		return err
	}
	o.agent.Notes = cmd.ErrOrStderr()
	var output []byte
	if o.url {
		var link string
		link, err = join.PullURL(cmd.Context(), hub, config, registration, o.agent)
		output = []byte(printable(link) + "\n")
	} else {
		output, err = join.Pull(cmd.Context(), hub, config, registration, o.agent)
	}
	if err != nil {
		return err
	}
	cmd.PrintErrf("Registered %s/%s in pull mode. Give the output to 'kubectl apply -f' in that cluster; it holds a credential.\n",
		registration.Namespace, registration.Name)
	_, err = cmd.OutOrStdout().Write(output)
	return err
}
