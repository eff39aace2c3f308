package cli

import "github.com/spf13/cobra"

func newPlanCommand(*globals) *cobra.Command { return &cobra.Command{Use: "plan"} }
