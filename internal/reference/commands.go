package reference

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Commands returns the page for root and all commands below it.
func Commands(root *cobra.Command) string {
	root.InitDefaultCompletionCmd()
	var index [][]string
	var sections strings.Builder
	for _, cmd := range descendants(root) {
		path := cmd.CommandPath()
		index = append(index, []string{fmt.Sprintf("[%s](#%s)", code(path), Anchor(path)), prose(cmd.Short)})
		fmt.Fprintf(&sections, "## %s\n\n```text\n%s\n```\n\n", path, cmd.UseLine())
		for paragraph := range strings.SplitSeq(cmp.Or(cmd.Long, cmd.Short+"."), "\n\n") {
			sections.WriteString(prose(paragraph) + "\n\n")
		}
		sections.WriteString(flagTable(cmd.NonInheritedFlags()))
		if cmd.Example != "" {
			fmt.Fprintf(&sections, "```sh\n%s\n```\n\n", strings.TrimSpace(strings.ReplaceAll(cmd.Example, "\n  ", "\n")))
		}
	}
	return fmt.Sprintf("# The %s command\n\n", code(root.Name())) +
		"Results go to stdout, and progress and errors to stderr. The exit status is 1 if the command failed. " +
		"The program is also a [kubectl plugin](../install.md#the-command).\n\n" +
		table([]string{"Command", "Does"}, index) +
		"Every command takes these flags, which work as kubectl's do:\n\n" + flagTable(root.PersistentFlags()) + sections.String()
}

func descendants(parent *cobra.Command) (all []*cobra.Command) {
	for _, cmd := range parent.Commands() {
		if !cmd.IsAvailableCommand() {
			continue
		}
		// Cobra's own help for each shell is too long to repeat.
		if all = append(all, cmd); cmd.Name() != "completion" {
			all = append(all, descendants(cmd)...)
		}
	}
	return all
}

// Program returns the page for the hub or the agent.
func Program(name, summary string, flags *pflag.FlagSet) string {
	return fmt.Sprintf("# %s\n\n%s See [Running the hub and the agent](../running.md).\n\n%s", code(name), prose(summary), flagTable(flags))
}

func flagTable(flags *pflag.FlagSet) string {
	var rows [][]string
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden || flag.Name == "help" {
			return
		}
		value, usage := pflag.UnquoteUsage(flag)
		name := code(strings.TrimSpace("--" + flag.Name + " " + value))
		if flag.Shorthand != "" {
			name = code("-"+flag.Shorthand) + ", " + name
		}
		initial := flag.DefValue
		if slices.Contains([]string{"false", "[]", "0s"}, initial) || (initial == "0" && flag.Value.Type() != "string") {
			initial = ""
		}
		rows = append(rows, []string{name, code(initial), prose(usage)})
	})
	return table([]string{"Flag", "Default", "Meaning"}, rows)
}
