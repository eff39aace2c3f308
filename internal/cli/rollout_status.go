package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/pennant-fleet/pennant/internal/steer"
)

// The exit statuses of --wait. Any other error is 1.
const (
	exitRolloutFailed  exitStatus = 2
	exitRolloutHeld    exitStatus = 3
	exitRolloutTimeout exitStatus = 4
)

// newsDelay is how long an outcome that was there from the start has to last. An
// edit of a source changes nothing in its owner until the hub has written status.
const newsDelay = 3 * time.Second

type waitOptions struct {
	wait    bool
	timeout time.Duration
}

func (o *waitOptions) bind(cmd *cobra.Command, usage string) {
	cmd.Flags().BoolVar(&o.wait, "wait", false, usage)
	cmd.Flags().DurationVar(&o.timeout, "timeout", 0, "with --wait, give up after this long (default never)")
}

func (o *waitOptions) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if o.timeout <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, o.timeout)
}

func (o *waitOptions) explain(err error, cmd *cobra.Command) error {
	if errors.Is(err, context.DeadlineExceeded) {
		_, _ = fmt.Fprintf(cmd.ErrOrStderr(), "No outcome within %s\n", o.timeout)
		return exitRolloutTimeout
	}
	return err
}

type rolloutStatusOptions struct {
	waitOptions
	watch  bool
	after  int64
	output format
}

func newRolloutStatusCommand(g *globals) *cobra.Command {
	var o rolloutStatusOptions
	cmd := newTargetCommand(g, "status", "Show how far the latest revision has come, stage by stage", o.run)
	cmd.Long = `Show how far the latest revision has come, and which clusters block it.

With --wait, progress goes to stderr and the outcome to stdout. The exit status is
0 if it succeeded, 2 if it was rolled back or is stalled, 3 if it waits for an
approval or is paused, 4 after --timeout, and 1 for any other error.`
	cmd.Example = `  pennant rollout status clusterprofile/kyverno --watch
  pennant rollout status clusterpromotion/istio --wait --timeout 30m`
	o.bind(cmd, "wait for the outcome, and exit with it")
	cmd.Flags().Int64Var(&o.after, "after", 0, "with --wait, first wait for a revision later than this")
	cmd.Flags().BoolVarP(&o.watch, "watch", "w", false, "show the progress again whenever it changes")
	cmd.MarkFlagsMutuallyExclusive("wait", "watch")
	o.output.bind(cmd)
	return cmd
}

func (o *rolloutStatusOptions) run(cmd *cobra.Command, target steer.Target) error {
	result := newDisplay(cmd.OutOrStdout(), o.output)
	switch {
	case o.wait:
		return o.await(cmd, target)
	case o.timeout != 0 || o.after != 0:
		return errors.New("--timeout and --after need --wait")
	case o.watch:
		err := target.Follow(cmd.Context(), func(p *steer.Progress) (bool, error) { return false, result.show(p) })
		if cmd.Context().Err() != nil {
			return nil
		}
		return err
	}
	progress, err := target.Read(cmd.Context())
	if err != nil {
		return err
	}
	return result.show(progress)
}

func (o *rolloutStatusOptions) await(cmd *cobra.Command, target steer.Target) error {
	ctx, cancel := o.limit(cmd.Context())
	defer cancel()
	display := newDisplay(cmd.ErrOrStderr(), "")
	var first, last *steer.Progress
	follow := func(ctx context.Context, until func(*steer.Progress) bool) error {
		return target.Follow(ctx, func(p *steer.Progress) (bool, error) {
			first, last = cmp.Or(first, p), p
			return until(p), display.show(p)
		})
	}
	// A change that cannot be rendered makes no revision. An error that was there before is not its.
	over := func(p *steer.Progress) bool {
		return p.Outcome != steer.Running && (p.Revision > o.after || o.after == 0 || (p.Stalled() && p.Message != first.Message))
	}

	early, stop := context.WithTimeout(ctx, newsDelay)
	defer stop()
	err := follow(early, func(p *steer.Progress) bool { return !over(p) || (o.after > 0 && p.Revision > o.after) })
	if err == nil || early.Err() != nil {
		err = follow(ctx, over)
	}
	if err != nil {
		return o.explain(err, cmd)
	}
	if err := o.output.print(cmd.OutOrStdout(), last, func() string { return outcomeText(last) }); err != nil {
		return err
	}
	switch last.Outcome {
	case steer.Failed:
		return exitRolloutFailed
	case steer.Held:
		return exitRolloutHeld
	default:
		return nil
	}
}

// display shows each new frame: in place on a terminal, and one after another elsewhere.
type display struct {
	out    io.Writer
	output format
	shown  []byte
}

func newDisplay(out io.Writer, output format) *display { return &display{out: out, output: output} }

func (d *display) show(p *steer.Progress) error {
	var frame bytes.Buffer
	if err := d.output.print(&frame, p, func() string { return progressText(p) }); err != nil || bytes.Equal(frame.Bytes(), d.shown) {
		return err
	}
	_, err := io.WriteString(d.out, d.separator()+frame.String())
	d.shown = frame.Bytes()
	return err
}

func (d *display) separator() string {
	width, terminal := terminalWidth(d.out)
	switch {
	case d.shown == nil || d.output == formatJSON:
		return ""
	case d.output == "" && terminal:
		return fmt.Sprintf("\x1b[%dA\x1b[J", screenRows(string(d.shown), width))
	}
	return "---\n"
}
