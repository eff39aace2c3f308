package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/mask"
	"github.com/pennant-fleet/pennant/internal/offline"
	"github.com/pennant-fleet/pennant/internal/preview"
)

type renderOptions struct {
	fleetFlags
	preview.Options
	cluster string
	output  format
}

func newRenderCommand(g *globals) *cobra.Command {
	o := &renderOptions{}
	cmd := &cobra.Command{
		Use:   "render -f PATH --cluster NAMESPACE/NAME",
		Short: "Print what one cluster would get, from files alone",
		Long: `Print what one cluster would get once the hub had converged. No hub is needed,
and no network without --network. Charts appear as HelmReleases. Values that
come from Secrets read (secret), and those that only a hub could tell (unknown).`,
		Example: `  pennant render -f fleet/ --cluster edge/north
  pennant render -f fleet/ -f hub.yaml --source flux-system/fleet=. --cluster edge/north --expand-charts --network`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd, g) },
	}
	o.bind(cmd)
	o.output.bind(cmd)
	cmd.Flags().StringVar(&o.cluster, "cluster", "", "the cluster, as NAMESPACE/NAME")
	cmd.Flags().BoolVar(&o.ExpandCharts, "expand-charts", false, "print each chart's objects instead of a HelmRelease; needs --charts or --network")
	cmd.Flags().BoolVar(&o.ShowSecrets, "show-secrets", false, "print the values that come from Secrets")
	return cmd
}

// renderedObject is an object and where it comes from.
type renderedObject struct {
	object map[string]any
	origin string
}

func (o *renderOptions) run(cmd *cobra.Command, g *globals) error {
	if len(o.paths) == 0 || o.cluster == "" {
		return errors.New("render needs -f and --cluster; see 'pennant render --help'")
	}
	fleet, err := o.surroundings(cmd, g)
	if err != nil {
		return err
	}
	set, err := o.readPaths(cmd, g)
	if err == nil {
		err = checkSchema(set)
	}
	if err != nil {
		return err
	}
	fleet.Objects = set.Objects
	id, err := g.clusterInFiles(o.cluster)
	if err != nil {
		return err
	}
	engine := o.engine(cmd)
	defer engine.Close()
	evaluation, err := engine.Evaluate(cmd.Context(), fleet, id)
	if err == nil {
		err = requireCluster(evaluation, id)
	}
	if err != nil {
		return err
	}
	objects, problems, err := o.render(cmd.Context(), engine, evaluation, id)
	if err == nil {
		err = o.print(cmd.OutOrStdout(), objects)
	}
	if err != nil {
		return err
	}
	return reportProblems(cmd.ErrOrStderr(), slices.Concat(evaluation.Concerning(id), problems))
}

func (o *renderOptions) render(ctx context.Context, engine *offline.Engine, e *offline.Evaluation, id assignment.Cluster) (objects []renderedObject, problems []offline.Problem, err error) {
	previewer, err := preview.New(ctx, engine, e, e.Bundles(id), o.Options)
	if err != nil {
		return nil, nil, err
	}
	delivery := e.Delivery(id)
	problems = delivery.Conflicts
	for _, item := range delivery.Items {
		subject, origin := previewer.Subject(item), item.Bundle.Name+": "+item.From()
		if item.Release != nil && previewer.Document(subject).Title().Name == string(mask.Secret) {
			// A chart's entry goes by the name of its release.
			origin = item.Bundle.Name
		}
		switch {
		case item.Uninstalls():
			problems = append(problems, offline.Problem{Severity: offline.Warning, Owner: item.Bundle.Owner, Message: "it uninstalls the release " + previewer.Document(subject).Title().Name})
		case previewer.Expands(item):
			documents, problem := previewer.Expand(ctx, subject)
			for _, d := range documents {
				objects = append(objects, renderedObject{d.Object, origin})
			}
			if problem.Owner = item.Bundle.Owner; problem.Message != "" {
				problems = append(problems, problem)
			}
		default:
			objects = append(objects, renderedObject{previewer.Document(subject).Object, origin})
		}
	}
	return objects, problems, nil
}

func (o *renderOptions) print(out io.Writer, objects []renderedObject) error {
	if o.output == formatJSON {
		list := struct {
			APIVersion string           `json:"apiVersion"`
			Kind       string           `json:"kind"`
			Items      []map[string]any `json:"items"`
		}{"v1", "List", []map[string]any{}}
		for _, rendered := range objects {
			list.Items = append(list.Items, rendered.object)
		}
		return o.output.print(out, list, nil)
	}
	for _, rendered := range objects {
		if err := printDocument(out, rendered.origin, rendered.object); err != nil {
			return err
		}
	}
	return nil
}

// printDocument writes one document of a YAML stream.
func printDocument(out io.Writer, comment string, object map[string]any) error {
	text, err := toYAML(object)
	if err != nil {
		return err
	}
	if comment != "" {
		text = "# " + printable(comment) + "\n" + text
	}
	_, err = io.WriteString(out, "---\n"+text)
	return err
}

// reportProblems prints each message once, and fails if one is an error.
func reportProblems(out io.Writer, problems []offline.Problem) (failure error) {
	said := map[string]bool{}
	for _, problem := range problems {
		line := problem.Message
		if problem.Owner != (assignment.Ref{}) {
			line = problem.Owner.String() + ": " + line
		}
		if line = severityLabel(problem.Severity) + ": " + printable(line); !said[line] {
			said[line] = true
			_, _ = fmt.Fprintln(out, line)
		}
		if problem.Severity == offline.Error {
			failure = exitStatus(1)
		}
	}
	return failure
}

func severityLabel(severity offline.Severity) string {
	return strings.ToUpper(string(severity[:1])) + string(severity[1:])
}
