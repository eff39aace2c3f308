package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/steer"
)

// hubPatience is how long the hub may take to answer an annotation. It compiles every cluster first.
const hubPatience = 5 * time.Minute

func newRolloutCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "rollout",
		Short:      "Watch, pause or undo a rollout",
		SuggestFor: []string{"rollback", "undo", "history", "pause", "resume"},
		Long:       "Each subcommand takes a clusterprofile, profile, eventtrigger or clusterpromotion, as KIND/NAME.\nThe name is enough if only one of them has it.",
		Args:       cobra.NoArgs,
		RunE:       func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newRolloutStatusCommand(g), newHistoryCommand(g), newPauseCommand(g), newResumeCommand(g), newUndoCommand(g))
	return cmd
}

// newTargetCommand returns a command whose one argument is [KIND/]NAME.
func newTargetCommand(g *globals, verb, short string, run func(*cobra.Command, steer.Target) error) *cobra.Command {
	return &cobra.Command{
		Use: verb + " [KIND/]NAME", Short: short, Args: cobra.ExactArgs(1), ValidArgsFunction: g.completeTargets,
		RunE: func(cmd *cobra.Command, args []string) error {
			hub, err := g.client()
			if err != nil {
				return err
			}
			target, err := steer.Find(cmd.Context(), hub, args[0], g.namespace())
			if err != nil {
				return err
			}
			return run(cmd, target)
		},
	}
}

// act prints what an action says.
func act(cmd *cobra.Command, action func(context.Context) (string, error)) error {
	ctx, cancel := context.WithTimeout(cmd.Context(), hubPatience)
	defer cancel()
	slow := time.AfterFunc(5*time.Second, func() { _, _ = fmt.Fprintln(cmd.ErrOrStderr(), "Waiting for the hub to answer") })
	said, err := action(ctx)
	if slow.Stop(); err == nil {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), printable(said))
	}
	return err
}

func newHistoryCommand(g *globals) *cobra.Command {
	var output format
	cmd := newTargetCommand(g, "history", "List the last revisions, and which input changed in each", func(cmd *cobra.Command, target steer.Target) error {
		progress, err := target.Read(cmd.Context())
		if err != nil {
			return err
		}
		history := struct {
			Revisions []libv1.Revision `json:"revisions"`
		}{append([]libv1.Revision{}, progress.History...)}
		return output.print(cmd.OutOrStdout(), history, func() string { return historyText(progress.History) })
	})
	output.bind(cmd)
	return cmd
}

func newPauseCommand(g *globals) *cobra.Command {
	return newTargetCommand(g, "pause", "Keep changes from the clusters that do not have them yet", func(cmd *cobra.Command, target steer.Target) error {
		return act(cmd, func(ctx context.Context) (string, error) { return target.SetPaused(ctx, true) })
	})
}

func newResumeCommand(g *globals) *cobra.Command {
	var retry bool
	cmd := newTargetCommand(g, "resume", "Go on with a paused rollout", func(cmd *cobra.Command, target steer.Target) error {
		return act(cmd, func(ctx context.Context) (string, error) {
			said, err := target.SetPaused(ctx, false)
			if err == nil && retry {
				return target.Retry(ctx)
			}
			return said, err
		})
	})
	cmd.Flags().BoolVar(&retry, "retry", false, "also try a revision that was rolled back again, unchanged")
	return cmd
}

func newUndoCommand(g *globals) *cobra.Command {
	var revision int64
	var wait waitOptions
	cmd := newTargetCommand(g, "undo", "Return clusters to the healthy revision before the latest", func(cmd *cobra.Command, target steer.Target) error {
		if revision < 0 {
			return errors.New("--revision must be positive")
		}
		if err := act(cmd, func(ctx context.Context) (string, error) { return target.Undo(ctx, revision) }); err != nil || !wait.wait {
			return err
		}
		ctx, cancel := wait.limit(cmd.Context())
		defer cancel()
		return wait.explain(awaitReturn(ctx, cmd, target), cmd)
	})
	cmd.Long = `Return each cluster that has the revision to the last one that was healthy there.
The inputs are not edited: nothing goes out until one of them changes.

An edit that does not render makes no revision, and has changed no cluster. While
one is in place, undoing the complete revision before it needs --revision.`
	cmd.SuggestFor = []string{"rollback", "revert", "abort"}
	cmd.Flags().Int64Var(&revision, "revision", 0, "the revision to return from (default the latest)")
	wait.bind(cmd, "wait until the clusters have returned")
	return cmd
}

// awaitReturn does not end on the rollout's outcome, which is Failed just when the undo has worked.
func awaitReturn(ctx context.Context, cmd *cobra.Command, target steer.Target) error {
	display := newDisplay(cmd.ErrOrStderr(), "")
	return target.Follow(ctx, func(p *steer.Progress) (bool, error) {
		if p.Outcome != steer.Failed || p.Stalled() {
			return p.Outcome != steer.Running, display.show(p)
		}
		_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s is rolled back. To go on, revert or mend the input that '%s history' names.\n",
			printable(target.String()), cmd.Parent().CommandPath())
		return true, err
	})
}
