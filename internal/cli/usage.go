package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// addGroup lists commands under a heading of their own in the help.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}

// explainArguments makes each command say which argument is wrong and what it takes, where cobra only counts them.
func explainArguments(cmd *cobra.Command) {
	for _, child := range cmd.Commands() {
		explainArguments(child)
	}
	accepts := cmd.Args
	if accepts == nil {
		return
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if accepts(cmd, args) == nil {
			return nil
		}
		usage := strings.TrimSuffix(cmd.UseLine(), " [flags]")
		for taken := len(args) - 1; taken >= 0; taken-- {
			switch {
			case accepts(cmd, args[:taken]) != nil:
			case taken == 0 && cmd.HasSubCommands():
				return unknownCommand(cmd, args[0])
			default:
				return fmt.Errorf("unexpected argument %q; usage: %s", args[taken], usage)
			}
		}
		return fmt.Errorf("an argument is missing; usage: %s", usage)
	}
}

func unknownCommand(parent *cobra.Command, name string) error {
	parent.SuggestionsMinimumDistance = 2
	if meant := parent.SuggestionsFor(name); len(meant) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %s?", name, strings.Join(meant, " or "))
	}
	return fmt.Errorf("unknown command %q; see '%s --help'", name, parent.CommandPath())
}
