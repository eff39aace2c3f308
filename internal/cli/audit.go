package cli

import "github.com/spf13/cobra"

func newAuditCommand(*globals) *cobra.Command { return &cobra.Command{Use: "audit"} }
