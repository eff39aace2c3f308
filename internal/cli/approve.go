package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/pennant-fleet/pennant/internal/steer"
)

type approveOptions struct {
	id, stage string
	yes       bool
}

func newApproveCommand(g *globals) *cobra.Command {
	var o approveOptions
	cmd := newTargetCommand(g, "approve", "Let a held withdrawal or a promotion go ahead", o.run)
	cmd.Long = `Approve the withdrawal that the guard holds, or let a promotion's revision leave
the stage where it waits. An approval is good for exactly that change, once.

On a terminal the command asks first.`
	cmd.Example = `  pennant approve clusterprofile/kyverno
  pennant approve clusterpromotion/istio --stage staging`
	cmd.Flags().StringVar(&o.id, "id", "", "approve only the withdrawal with this ID, without asking")
	cmd.Flags().StringVar(&o.stage, "stage", "", "the promotion's stage, if several wait")
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	return cmd
}

func (o *approveOptions) run(cmd *cobra.Command, target steer.Target) error {
	ctx, cancel := context.WithTimeout(cmd.Context(), hubPatience)
	defer cancel()
	approval, err := target.Pending(ctx, o.stage)
	if err != nil {
		return err
	}
	if o.id != "" && o.id != approval.ID {
		return fmt.Errorf("what waits is not withdrawal %s, but this: %s", o.id, approval.Description)
	}
	_, _ = fmt.Fprintln(cmd.ErrOrStderr(), printable(approval.Description))
	if in, ok := cmd.InOrStdin().(*os.File); ok && term.IsTerminal(int(in.Fd())) && !o.yes && o.id == "" && !confirmed(cmd) {
		return errors.New("not approved")
	}
	return act(cmd, func(ctx context.Context) (string, error) { return target.String() + " approved", approval.Give(ctx) })
}

func confirmed(cmd *cobra.Command) bool {
	_, _ = fmt.Fprint(cmd.ErrOrStderr(), "Approve? [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case word := <-answer:
		return word == "y" || word == "yes"
	case <-cmd.Context().Done():
		return false
	}
}
