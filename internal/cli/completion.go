package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/scheme"
	"github.com/pennant-fleet/pennant/internal/steer"
)

// completionTimeout keeps a silent server from freezing the shell.
const completionTimeout = 3 * time.Second

func completeFlag(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(flag, complete); err != nil {
		panic(err) // The flag is misspelt or registered twice, which any run shows.
	}
}

// completeClusters offers NAME within -n, and NAMESPACE/NAME without it.
func (g *globals) completeClusters(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return g.completeFromClusters(cmd.Context(), g.namespaceFlag, func(cluster client.ObjectKey) string {
		if g.namespaceFlag != "" {
			return cluster.Name
		}
		return cluster.String()
	})
}

// completeNamespaces offers the namespaces that hold clusters.
func (g *globals) completeNamespaces(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return g.completeFromClusters(cmd.Context(), metav1.NamespaceAll, func(cluster client.ObjectKey) string { return cluster.Namespace })
}

func (g *globals) completeFromClusters(ctx context.Context, namespace string, word func(client.ObjectKey) string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return g.complete(ctx, libv1.GroupVersion.WithKind("SveltosCluster"), namespace, word)
}

// completeNamesOf offers the objects of a cluster-scoped kind.
func (g *globals) completeNamesOf(kind string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return g.complete(cmd.Context(), libv1.GroupVersion.WithKind(kind), metav1.NamespaceAll, func(key client.ObjectKey) string { return key.Name })
	}
}

// completeTargets offers KIND/NAME of all that rolls out.
func (g *globals) completeTargets(cmd *cobra.Command, args []string, _ string) (found []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	for _, kind := range steer.Kinds() {
		group := configv1.GroupVersion
		if kind == libv1.EventTriggerKind {
			group = libv1.GroupVersion
		}
		// A kind that the user may not list offers nothing.
		words, _ := g.complete(cmd.Context(), group.WithKind(kind), g.namespace(), func(key client.ObjectKey) string {
			return strings.ToLower(kind) + "/" + key.Name
		})
		found = append(found, words...)
	}
	return found, cobra.ShellCompDirectiveNoFileComp
}

// complete offers a word for each object of a kind.
func (g *globals) complete(ctx context.Context, kind schema.GroupVersionKind, namespace string, word func(client.ObjectKey) string) ([]cobra.Completion, cobra.ShellCompDirective) {
	config, err := g.restConfig()
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	config.Timeout = completionTimeout
	c, err := client.New(config, client.Options{Scheme: scheme.New()})
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	var objects metav1.PartialObjectMetadataList
	objects.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	if err := c.List(ctx, &objects, client.InNamespace(namespace)); err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	words := make([]string, len(objects.Items))
	for i := range objects.Items {
		words[i] = word(client.ObjectKeyFromObject(&objects.Items[i]))
	}
	slices.Sort(words)
	return slices.Compact(words), cobra.ShellCompDirectiveNoFileComp
}
