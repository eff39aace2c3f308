package manual_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pennant-fleet/pennant/internal/cli"
	"github.com/pennant-fleet/pennant/internal/cli/sandboxcmd"
)

// codeLines returns the code spans of a page, and the lines of its blocks that may hold a command.
func (p *page) codeLines() (lines []passage) {
	span := regexp.MustCompile("`([^`]+)`")
	for _, line := range p.prose {
		for _, match := range span.FindAllStringSubmatch(line.text, -1) {
			lines = append(lines, passage{p.path, line.line, match[1]})
		}
	}
	for _, b := range p.blocks {
		for line := range strings.Lines(strings.ReplaceAll(b.text, "\\\n", " ")) {
			if b.language == "sh" || b.language == "yaml" || strings.HasPrefix(line, "$ ") {
				lines = append(lines, passage{p.path, b.line, strings.TrimSpace(line)})
			}
		}
	}
	return lines
}

// flagsIn returns the names of the flags in a text, with their dashes.
func flagsIn(text string) (flags []string) {
	for _, match := range regexp.MustCompile(`(?:^|\s)(--[a-z][a-z-]*|-[a-zA-Z]\b)`).FindAllStringSubmatch(text, -1) {
		flags = append(flags, match[1])
	}
	return flags
}

// flagsOf returns the flags that a page of the reference lists. Other tests keep those pages current.
func flagsOf(t *testing.T, name string) []string {
	t.Helper()
	flags := []string{"--help"}
	for _, line := range readPage(t, "docs/reference/"+name+".md").codeLines() {
		if strings.HasPrefix(line.text, "-") {
			flags = append(flags, flagsIn(line.text)...)
		}
	}
	return flags
}

type commandChecker struct {
	// daemons holds the flags of pennant-hub and pennant-agent.
	daemons map[string][]string
	// known are the flags of all three programs, and those of other tools that the manual names alone.
	known []string
}

func (c commandChecker) check(line string) error {
	if strings.HasPrefix(line, "--") {
		return requireFlags("any program", line, c.known)
	}
	invocation := regexp.MustCompile(`(?:^|^\$ |[|;&:] |\$\(|bin/|^kubectl )(pennant(?:-hub|-agent)?) ((?:'[^']*'|[^|;&)>#])*)`)
	for _, match := range invocation.FindAllStringSubmatch(line, -1) {
		program, arguments := match[1], match[2]
		var err error
		if flags, isDaemon := c.daemons[program]; isDaemon {
			err = requireFlags(program, arguments, flags)
		} else {
			err = checkPennant(arguments)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func requireFlags(program, arguments string, known []string) error {
	for _, flag := range flagsIn(arguments) {
		if !slices.Contains(known, flag) {
			return fmt.Errorf("%s is not a flag of %s", flag, program)
		}
	}
	return nil
}

func checkPennant(arguments string) error {
	root := cli.NewCommand(sandboxcmd.New())
	root.InitDefaultCompletionCmd()
	cmd, rest, err := root.Find(strings.Fields(arguments))
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	if err := cmd.ParseFlags(nil); err != nil {
		return err
	}
	if len(rest) > 0 && cmd.HasSubCommands() && !strings.HasPrefix(rest[0], "-") && cmd.ValidateArgs(rest[:1]) != nil {
		return fmt.Errorf("%s has no command %s", cmd.CommandPath(), rest[0])
	}
	for _, flag := range flagsIn(arguments) {
		name, long := strings.CutPrefix(flag, "--")
		if (long && cmd.Flags().Lookup(name) == nil) || (!long && cmd.Flags().ShorthandLookup(flag[1:]) == nil) {
			return fmt.Errorf("%s is not a flag of %s", flag, cmd.CommandPath())
		}
	}
	return nil
}

func TestCommandsAndFlagsExist(t *testing.T) {
	hub, agent := flagsOf(t, "hub"), flagsOf(t, "agent")
	c := commandChecker{
		daemons: map[string][]string{"pennant-hub": hub, "pennant-agent": agent},
		known: slices.Concat(hub, agent, flagsOf(t, "cli"), []string{
			"--cascade", "--dry-run", "--force-conflicts", // kubectl
			"--set", "--take-ownership", "--values", // Helm
			"--bump-revision", "--mark-compacted", "--quota-backend-bytes", // etcd
			"--checkout-strategy", "--embed-values", "--service-account-max-token-expiration", // Atlantis, helmfile, kube-apiserver
		}),
	}
	for _, p := range allPages(t) {
		for _, line := range p.codeLines() {
			if err := c.check(line.text); err != nil {
				t.Errorf("%s: %v", line, err)
			}
		}
	}
	for line, want := range map[string]string{
		"pennant export | kubectl apply --server-side -f -": "",
		"$ pennant stats":                         "unknown command",
		"x=$(pennant rollout begin a)":            "no command begin",
		"true | pennant status --head a":          "--head is not a flag of pennant status",
		"bin/pennant version -w":                  "-w is not a flag",
		"pennant-agent --cluster-summaries=false": "not a flag of pennant-agent",
		"--absent VALUE":                          "not a flag of any program",
	} {
		expectFault(t, line, c.check(line), want)
	}
}

func checkMake(makefile, line string) error {
	for _, match := range regexp.MustCompile(`(?:^|^\$ |[|;&:] )make((?: [a-z][a-z-]*)+)`).FindAllStringSubmatch(line, -1) {
		for target := range strings.FieldsSeq(match[1]) {
			if !strings.Contains(makefile, "\n"+target+":") {
				return fmt.Errorf("the Makefile has no target %s", target)
			}
		}
	}
	return nil
}

func TestMakeTargetsExist(t *testing.T) {
	makefile, err := os.ReadFile(repository + "/Makefile")
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range allPages(t) {
		for _, line := range p.codeLines() {
			if err := checkMake(string(makefile), line.text); err != nil {
				t.Errorf("%s: %v", line, err)
			}
		}
	}
	for line, want := range map[string]string{"make lint test PACKAGES=./x": "", "true && make lint absent": "no target absent"} {
		expectFault(t, line, checkMake(string(makefile), line), want)
	}
}
