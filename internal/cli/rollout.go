package cli

import "github.com/spf13/cobra"

func newRolloutCommand(*globals) *cobra.Command { return &cobra.Command{Use: "rollout"} }
