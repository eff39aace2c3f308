package cli

import "github.com/spf13/cobra"

func newExplainCommand(*globals) *cobra.Command { return &cobra.Command{Use: "explain"} }
