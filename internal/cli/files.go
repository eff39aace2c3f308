package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pennant-fleet/pennant/internal/fileset"
)

// bindFilenames adds -f to a command.
func bindFilenames(cmd *cobra.Command, paths *[]string) {
	cmd.Flags().StringArrayVarP(paths, "filename", "f", nil, "file or folder of YAML or JSON, or - for stdin; may be repeated")
	completeFlag(cmd, "filename", cobra.FixedCompletions([]string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt))
}

func fileOptions(cmd *cobra.Command, g *globals, exclude []string) fileset.Options {
	return fileset.Options{Stdin: cmd.InOrStdin(), Namespace: g.namespaceFlag, Exclude: exclude}
}

// readFiles reads the arguments of -f, without the folders in exclude, and prints the warnings.
func readFiles(cmd *cobra.Command, g *globals, paths []string, exclude ...string) (*fileset.Set, error) {
	set, err := fileset.Read(cmd.Context(), paths, fileOptions(cmd, g, exclude))
	for _, warning := range set.Warnings {
		_, _ = fmt.Fprintln(cmd.ErrOrStderr(), "Warning:", printable(warning.String()))
	}
	return set, err
}

// problemList returns a heading and a line for each problem, or "" if there is none.
func problemList[P fmt.Stringer](heading string, problems []P) string {
	lines := make([]string, len(problems))
	for i, problem := range problems {
		lines[i] = problem.String()
	}
	return list(heading, lines)
}
