package cli

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// kubectl finds a plugin, and the program that completes its arguments, on PATH by these names.
const (
	pluginFile    = "kubectl-pennant"
	completerFile = "kubectl_complete-pennant"
	pluginCommand = "kubectl pennant"
)

// Main is Run for a whole command line. If the program's file is named as a
// kubectl plugin, then its help and its hints say "kubectl pennant".
func Main(ctx context.Context, argv []string, stdout, stderr io.Writer, further ...*cobra.Command) int {
	args := argv[1:]
	switch strings.TrimSuffix(strings.ToLower(filepath.Base(argv[0])), ".exe") {
	case pluginFile:
	case completerFile:
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	default:
		return Run(ctx, args, stdout, stderr, further...)
	}
	root := NewCommand(further...)
	root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: pluginCommand}
	rename := pluginRenamer(root)
	renameHelp(root, rename)
	root.AddCommand(newPluginCompletionCommand())
	return execute(ctx, root, args, stdout, renamingWriter{stderr, rename})
}

// pluginRenamer returns a function that puts "kubectl" before each of root's commands in a text.
func pluginRenamer(root *cobra.Command) func(string) string {
	var commands []string
	for _, command := range root.Commands() {
		commands = append(commands, regexp.QuoteMeta(command.Name()))
	}
	mention := regexp.MustCompile("(^|[\\s'\"`(])(?:kubectl )?pennant (" + strings.Join(commands, "|") + `)\b`)
	return func(text string) string { return mention.ReplaceAllString(text, "${1}"+pluginCommand+" ${2}") }
}

func renameHelp(cmd *cobra.Command, rename func(string) string) {
	cmd.Short, cmd.Long, cmd.Example = rename(cmd.Short), rename(cmd.Long), rename(cmd.Example)
	for _, flags := range []*pflag.FlagSet{cmd.Flags(), cmd.PersistentFlags()} {
		flags.VisitAll(func(flag *pflag.Flag) { flag.Usage = rename(flag.Usage) })
	}
	for _, child := range cmd.Commands() {
		renameHelp(child, rename)
	}
}

// renamingWriter is for progress and errors only. Results can hold users' own text.
type renamingWriter struct {
	next   io.Writer
	rename func(string) string
}

func (w renamingWriter) Write(text []byte) (int, error) {
	if _, err := io.WriteString(w.next, w.rename(string(text))); err != nil {
		return 0, err
	}
	return len(text), nil
}

// newPluginCompletionCommand replaces cobra's, whose scripts would complete a command named pennant.
func newPluginCompletionCommand() *cobra.Command {
	const steps = "a plugin needs no script, as kubectl's own completion covers it: " +
		"put a link to " + pluginFile + " on your PATH under the name " + completerFile
	return &cobra.Command{
		Use:               "completion",
		Short:             "Say how to complete " + pluginCommand + " in a shell",
		ValidArgsFunction: cobra.NoFileCompletions,
		// An error, because a shell would run whatever went to stdout.
		RunE: func(*cobra.Command, []string) error { return errors.New(steps) },
	}
}
