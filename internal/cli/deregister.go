package cli

import "github.com/spf13/cobra"

func newDeregisterCommand(*globals) *cobra.Command { return &cobra.Command{Use: "deregister"} }
