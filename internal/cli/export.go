package cli

import "github.com/spf13/cobra"

func newExportCommand(*globals) *cobra.Command { return &cobra.Command{Use: "export"} }
