package cli

import "github.com/spf13/cobra"

func newValidateCommand(*globals) *cobra.Command { return &cobra.Command{Use: "validate"} }
