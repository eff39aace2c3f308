package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/validate"
	"github.com/pennant-fleet/pennant/internal/wording"
)

func newValidateCommand(g *globals) *cobra.Command {
	var (
		fleet  fleetFlags
		output format
		strict bool
	)
	cmd := &cobra.Command{
		Use:   "validate -f PATH",
		Short: "Check profiles and their sources, with no cluster",
		Long: `Check the files' schema, templates, Lua, CEL, references and dependencies, then
compile them for each cluster in them, and report every problem with its file
and line. What the files do not hold may exist on the hub, so it is listed as
not checked.

The exit status is 1 if there is an error, and with --strict also for a warning.`,
		Example: `  pennant validate -f fleet/
  pennant export | pennant validate -f fleet/ -f -
  pennant validate -f fleet/ --source flux-system/platform=../platform -o json`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			report, err := validateFiles(cmd, g, &fleet)
			if err != nil {
				return err
			}
			if err := output.print(cmd.OutOrStdout(), report, func() string { return validationText(report) }); err != nil {
				return err
			}
			if len(report.Errors) > 0 || strict && len(report.Warnings) > 0 {
				return exitStatus(1)
			}
			return nil
		},
	}
	fleet.bind(cmd)
	output.bind(cmd)
	cmd.Flags().BoolVar(&strict, "strict", false, "fail on warnings too")
	return cmd
}

func validateFiles(cmd *cobra.Command, g *globals, f *fleetFlags) (*validate.Report, error) {
	if len(f.paths) == 0 {
		return nil, errors.New("give the files to check with -f PATH")
	}
	fleet, err := f.surroundings(cmd, g)
	if err != nil {
		return nil, err
	}
	set, err := fileset.Read(cmd.Context(), f.paths, fileOptions(cmd, g, f.claimedPaths()))
	unread, _ := errors.AsType[fileset.Problems](err)
	if err == nil && len(set.Objects) == 0 {
		// A check that passes on nothing would hide a wrong path.
		unread = fileset.Problems{{Message: "the files hold no Kubernetes objects"}}
	}
	fleet.Objects = set.Objects
	engine := f.engine(cmd)
	defer engine.Close()
	report, err := validate.Run(cmd.Context(), engine, fleet, slices.Concat(unread, set.Warnings))
	if err != nil {
		return nil, err
	}
	report.Skipped = set.Skipped
	return report, nil
}

func validationText(r *validate.Report) string {
	summary := fmt.Sprintf("%s and %s in %s, with %s.\n",
		wording.Count(len(r.Errors), "error"), wording.Count(len(r.Warnings), "warning"), wording.Count(r.Objects, "object"), wording.Count(r.Clusters, "cluster"))
	if len(r.Skipped) > 0 {
		summary += fmt.Sprintf("Skipped %s; -o yaml says why.\n", wording.Count(len(r.Skipped), "file"))
	}
	return sections(problemList("Not checked:", r.Unchecked), problemList("Warnings:", r.Warnings), problemList("Errors:", r.Errors), summary)
}
