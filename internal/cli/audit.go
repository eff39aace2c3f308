package cli

import (
	"cmp"
	"errors"
	"fmt"

	"time"

	"github.com/spf13/cobra"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/audit"
	"github.com/pennant-fleet/pennant/internal/wording"
)

const (
	auditFindings   exitStatus = 2
	auditIncomplete exitStatus = 3
)

type auditOptions struct {
	audit.Options
	selector string
	output   format
}

func newAuditCommand(g *globals) *cobra.Command {
	var o auditOptions
	cmd := &cobra.Command{
		Use:   "audit [[NAMESPACE/]CLUSTER]",
		Short: "Find what was installed or changed by hand",
		Long: `Have each cluster's agent look for Helm releases that no profile owns, releases
that were changed by hand, drifted objects and orphaned bundles. Nothing is
corrected. All namespaces are audited unless -n is given.

The exit status is 0 if every cluster is clean, 2 if there are findings, 3 if a
cluster could not be examined in full, and 1 after an error.`,
		Example: `  pennant audit
  pennant audit -l env=prod --ignore-release 'kube-system/*'
  pennant audit --max-age 24h -o json`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: g.completeClusters,
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd, g, args) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&o.selector, "selector", "l", "", "audit only clusters with these labels, such as env=prod")
	flags.DurationVar(&o.Timeout, "timeout", 2*time.Minute, "how long to wait for answers")
	flags.DurationVar(&o.MaxAge, "max-age", 0, "use a cluster's last audit if it is no older than this, which needs only read access")
	flags.StringSliceVar(&o.Ignore, "ignore-release", nil, "releases that need no owner, as NAMESPACE/NAME with * for any text")
	for _, flag := range []string{"selector", "timeout", "max-age", "ignore-release"} {
		completeFlag(cmd, flag, cobra.NoFileCompletions)
	}
	o.output.bind(cmd)
	return cmd
}

func (o *auditOptions) run(cmd *cobra.Command, g *globals, args []string) (err error) {
	if o.Timeout <= 0 || o.MaxAge < 0 {
		return errors.New("--timeout must be above zero, and --max-age must not be negative")
	}
	if o.Scope, err = g.scope(o.selector, args); err != nil {
		return err
	}
	config, err := g.restConfig()
	if err != nil {
		return err
	}
	o.Asked = func(clusters int) {
		cmd.PrintErrf("Waiting up to %s for %s to answer\n", o.Timeout, wording.Count(clusters, "cluster"))
	}
	result, err := audit.Run(cmd.Context(), config, o.Options)
	if err != nil {
		return err
	}
	switch err := o.output.print(cmd.OutOrStdout(), result, func() string { return auditText(result) }); {
	case err != nil || result.Verdict == audit.Clean:
		return err
	case result.Verdict == audit.Findings:
		return auditFindings
	}
	return auditIncomplete
}

func auditText(result *audit.Result) string {
	var rows [][]string
	verdicts, ignored := map[audit.Verdict]int{}, 0
	var releases, objects int
	for i := range result.Clusters {
		c := &result.Clusters[i]
		verdicts[c.Verdict]++
		releases, objects, ignored = releases+int(c.Releases), objects+int(c.Objects), ignored+int(c.Ignored)
		for _, found := range c.Findings {
			rows = append(rows, []string{c.Key(), string(found.Type), auditSubject(found), cmp.Or(found.Bundle, "-"), found.Message})
		}
		if c.Omitted > 0 {
			rows = append(rows, []string{c.Key(), "-", "-", "-", fmt.Sprintf("and %d more, which did not fit in the answer", c.Omitted)})
		}
	}
	summary := fmt.Sprintf("%s: %d clean, %d with findings, %d not examined in full. Examined %s and %s",
		wording.Count(len(result.Clusters), "cluster"), verdicts[audit.Clean], verdicts[audit.Findings], verdicts[audit.Incomplete],
		wording.Count(releases, "release"), wording.Count(objects, "object"))
	if ignored > 0 {
		summary += "; ignored " + wording.Count(ignored, "release")
	}
	return sections(table([]string{"CLUSTER", "FINDING", "WHAT", "BUNDLE", "DETAIL"}, cleanRows(rows)), list("Warnings:", result.Warnings), summary+".\n")
}

func auditSubject(found pennantv1.AuditFinding) string {
	if found.Name == "" {
		return "-"
	}
	return assignment.Ref{Kind: cmp.Or(found.Kind, "release"), Namespace: found.Namespace, Name: found.Name}.String()
}
