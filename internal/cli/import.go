package cli

import "github.com/spf13/cobra"

func newImportCommand(*globals) *cobra.Command { return &cobra.Command{Use: "import"} }
