package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/helmfile"
	"github.com/pennant-fleet/pennant/internal/manifest"
	"github.com/pennant-fleet/pennant/internal/release"
)

func newImportCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import",
		Short: "Turn another tool's configuration into profiles",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newImportHelmfileCommand(g))
	return cmd
}

// helmfileFlags are the flags of 'import helmfile'.
type helmfileFlags struct {
	request   helmfile.Request
	clusters  string
	variables []string
}

func newImportHelmfileCommand(g *globals) *cobra.Command {
	var f helmfileFlags
	cmd := &cobra.Command{
		Use:   "helmfile [-f PATH]",
		Short: "Turn a helmfile into profiles",
		Long: `Print a ClusterProfile for each release of a helmfile, or of the output of
'helmfile build'. Applied to a hub, it takes over the release in place.

No command is run, nothing is fetched, and no secret is copied. Whatever is not
translated is named on stderr. The exit status is 1 if a release is left out.`,
		Example: `  pennant import helmfile -e production > production.yaml
  pennant import helmfile -f helmfile.d --cluster-selector env=staging -l tier=web
  helmfile -e production build --embed-values | pennant import helmfile -e production -f -`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			f.request.HubNamespace = cmp.Or(g.namespaceFlag, metav1.NamespaceDefault)
			if err := f.complete(cmd.InOrStdin()); err != nil {
				return err
			}
			result, err := helmfile.Import(cmd.Context(), f.request)
			if err != nil {
				return err
			}
			return f.report(cmd, result)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.request.Path, "filename", "f", ".", "helmfile or its folder, or - for stdin")
	flags.StringVarP(&f.request.Environment, "environment", "e", "default", "the helmfile's environment")
	flags.StringArrayVar(&f.request.StateValues, "state-values-file", nil, "`file` of values that override the environment's; may be repeated")
	flags.StringArrayVarP(&f.request.Selectors, "selector", "l", nil, "import only the releases with these labels, as in helmfile; may be repeated")
	flags.StringVar(&f.clusters, "cluster-selector", "", "labels of the clusters to deploy to (default "+helmfile.EnvironmentLabel+"=ENVIRONMENT)")
	flags.StringVar(&f.request.ChartSource, "chart-source", "", "Flux source of the repository that holds local charts, as `gitrepository://NAMESPACE/NAME`")
	flags.StringSliceVar(&f.variables, "allow-env", nil, "environment `variables` whose values templates may read, and so copy into the output")
	for _, name := range []string{"environment", "selector", "cluster-selector", "chart-source", "allow-env"} {
		completeFlag(cmd, name, cobra.NoFileCompletions)
	}
	return cmd
}

func (f *helmfileFlags) complete(stdin io.Reader) (err error) {
	request := &f.request
	if f.clusters != "" {
		if request.Clusters, err = metav1.ParseToLabelSelector(f.clusters); err != nil {
			return fmt.Errorf("--cluster-selector: %w", err)
		}
	}
	if request.ChartSource != "" {
		if location, _ := release.ChartLocation(libv1.HelmChart{RepositoryURL: request.ChartSource}); location.FluxKind == "" {
			return errors.New("--chart-source must be gitrepository://NAMESPACE/NAME, or the same with ocirepository or bucket")
		}
	}
	request.RenderYAML = os.Getenv("HELMFILE_RENDER_YAML") == "true"
	request.Variables = map[string]*string{}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		request.Variables[name] = nil
		if value == "" || slices.Contains(f.variables, name) {
			request.Variables[name] = &value
		}
	}
	if request.Path == "-" {
		request.Stdin, err = io.ReadAll(io.LimitReader(stdin, manifest.MaxBytes+1))
	}
	return err
}

func (f *helmfileFlags) report(cmd *cobra.Command, result *helmfile.Result) error {
	if _, err := io.WriteString(cmd.OutOrStdout(), result.Manifests); err != nil {
		return err
	}
	var summary string
	if result.Profiles > 0 {
		summary = fmt.Sprintf("Profiles: %d, for the clusters labelled %s\n", result.Profiles, cmp.Or(f.clusters, helmfile.EnvironmentLabel+"="+f.request.Environment))
	}
	_, _ = io.WriteString(cmd.ErrOrStderr(), sections(problemList("Notes:", result.Notes), problemList("Left out:", result.Errors), summary))
	if len(result.Errors) > 0 {
		return exitStatus(1)
	}
	return nil
}
