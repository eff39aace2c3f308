package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/pennant-fleet/pennant/internal/offline"
	"github.com/pennant-fleet/pennant/internal/plan"
	"github.com/pennant-fleet/pennant/internal/rollout"
	"github.com/pennant-fleet/pennant/internal/wording"
)

const (
	formatText     format = "text"
	formatMarkdown format = "markdown"

	changesStatus exitStatus = 2
)

type planOptions struct {
	fleetFlags
	plan.Options
	head, basePath, baseRevision string
	baseLive, prune, detailed    bool
	baseSources                  []string
	selector, output             string
}

func newPlanCommand(g *globals) *cobra.Command {
	o := &planOptions{Options: plan.Options{Guard: rollout.DefaultGuard()}}
	cmd := &cobra.Command{
		Use:        "plan (--base PATH | --base-git REVISION | --base-live) --head PATH",
		Short:      "Show what a change would do to the whole fleet",
		SuggestFor: []string{"diff", "preview"},
		Long: `Show what a change to the hub's manifests would do to every cluster, with alike
changes grouped. Files given with -f, such as the output of 'pennant export',
are on both sides. Values that come from Secrets are never shown.`,
		Example: `  pennant plan --base old/ --head new/
  pennant plan --base-git origin/main --head fleet/ -f hub.yaml -o markdown
  pennant plan --base-live --head fleet/ -l env=production --detailed-exitcode`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd, g) },
	}
	o.bind(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.head, "head", "", "file or folder after the change, or - for stdin")
	flags.StringVar(&o.basePath, "base", "", "file or folder before the change")
	flags.StringVar(&o.baseRevision, "base-git", "", "take the base from --head as it is at this Git revision")
	flags.BoolVar(&o.baseLive, "base-live", false, "take the base from the hub")
	flags.StringArrayVar(&o.baseSources, "base-source", nil, "--source for the base alone; may be repeated")
	flags.BoolVar(&o.prune, "prune", false, "take the profiles and triggers of a live or exported base for deleted if the head lacks them")
	flags.StringVarP(&o.selector, "selector", "l", "", "show only clusters with these labels, before or after")
	flags.StringArrayVar(&o.Profiles, "profile", nil, "show only this profile, trigger or promotion; may be repeated")
	flags.BoolVar(&o.ExpandCharts, "expand-charts", false, "also compare the objects of each changed release; needs --charts or --network")
	flags.IntVar(&o.Guard.Count, "guard-count", o.Guard.Count, "as on the hub: fewest clusters whose withdrawal waits for approval")
	flags.IntVar(&o.Guard.Percent, "guard-percent", o.Guard.Percent, "as on the hub: share of an owner's clusters that such a withdrawal exceeds")
	flags.BoolVar(&o.detailed, "detailed-exitcode", false, "exit with 0 for no change, 2 for changes and 1 for errors")
	flags.StringVarP(&o.output, "output", "o", string(formatText), "print text, markdown, json or yaml")
	completeFlag(cmd, "output", cobra.FixedCompletions([]string{"text", "markdown", "json", "yaml"}, cobra.ShellCompDirectiveNoFileComp))
	cmd.MarkFlagsMutuallyExclusive("base", "base-git", "base-live")
	return cmd
}

func (o *planOptions) check() (err error) {
	switch format(o.output) {
	case formatText, formatMarkdown, formatJSON, formatYAML:
	default:
		return errors.New("-o must be text, markdown, json or yaml")
	}
	switch {
	case o.head == "":
		return errors.New("plan needs --head, the files after the change; see 'pennant plan --help'")
	case o.basePath == "" && o.baseRevision == "" && !o.baseLive:
		return errors.New("say what to compare --head with: --base-live for the hub, --base-git REVISION or --base PATH")
	case o.head == "-" && o.baseRevision != "":
		return errors.New("--base-git needs a --head that is in a Git repository")
	}
	stdin := 0
	for _, path := range append([]string{o.head, o.basePath}, o.paths...) {
		if path == "-" {
			stdin++
		}
	}
	if stdin > 1 {
		return errors.New("only one of --base, --head and -f can be stdin")
	}
	if o.selector != "" {
		if o.Selector, err = labels.Parse(o.selector); err != nil {
			return fmt.Errorf("-l: %w", err)
		}
	}
	return nil
}

func (o *planOptions) run(cmd *cobra.Command, g *globals) error {
	if err := o.check(); err != nil {
		return err
	}
	base, head, err := o.fleets(cmd, g)
	if err != nil {
		return err
	}
	engine := o.engine(cmd)
	defer engine.Close()
	result, err := plan.Make(cmd.Context(), engine, base, head, o.Options)
	if err == nil {
		err = o.print(cmd.OutOrStdout(), result)
	}
	switch {
	case err != nil:
		return err
	case result.Summary.Errors > 0:
		return fmt.Errorf("the plan has %s", wording.Count(result.Summary.Errors, "error"))
	case o.detailed && result.HasChanges():
		return changesStatus
	}
	return nil
}

func (o *planOptions) fleets(cmd *cobra.Command, g *globals) (base, head *offline.Fleet, err error) {
	if head, err = o.surroundings(cmd, g); err != nil {
		return nil, nil, err
	}
	common, err := o.readPaths(cmd, g)
	if err != nil {
		return nil, nil, err
	}
	after, err := readFiles(cmd, g, []string{o.head}, append(o.claimedPaths(), o.paths...)...)
	if err == nil {
		err = errors.Join(checkSchema(common), checkSchema(after))
	}
	if err != nil {
		return nil, nil, err
	}
	change := offline.Change{Common: common.Objects, Head: after.Objects, Prune: o.prune}
	base = &offline.Fleet{ClusterObjects: head.ClusterObjects}
	if err := o.readBase(cmd, g, &change, base); err != nil {
		return nil, nil, fmt.Errorf("base: %w", err)
	}
	o.Sides = change.Fill(base, head)
	return base, head, nil
}

func (o *planOptions) print(out io.Writer, result *plan.Plan) (err error) {
	switch output := format(o.output); output {
	case formatText:
		_, err = io.WriteString(out, planText(result))
	case formatMarkdown:
		_, err = io.WriteString(out, planMarkdown(result))
	default:
		err = output.print(out, result, nil)
	}
	return err
}
