package cli

import "github.com/spf13/cobra"

func newRenderCommand(*globals) *cobra.Command { return &cobra.Command{Use: "render"} }
