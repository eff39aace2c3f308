package cli

import "github.com/spf13/cobra"

func newApproveCommand(*globals) *cobra.Command { return &cobra.Command{Use: "approve"} }
