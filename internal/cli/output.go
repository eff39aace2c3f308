package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"
)

// format is the value of -o. Empty means text for people.
type format string

const (
	formatJSON format = "json"
	formatYAML format = "yaml"
)

func (f *format) bind(cmd *cobra.Command) {
	cmd.Flags().VarP(f, "output", "o", "print json or yaml")
	completeFlag(cmd, "output", cobra.FixedCompletions([]string{string(formatJSON), string(formatYAML)}, cobra.ShellCompDirectiveNoFileComp))
}

func (f *format) String() string { return string(*f) }

func (*format) Type() string { return "format" }

func (f *format) Set(value string) error {
	if format(value) != formatJSON && format(value) != formatYAML {
		return errors.New("must be json or yaml")
	}
	*f = format(value)
	return nil
}

// print writes value as JSON or YAML, or else what text returns.
func (f *format) print(out io.Writer, value any, text func() string) error {
	if *f == "" {
		_, err := io.WriteString(out, text())
		return err
	}
	encode := toJSON
	if *f == formatYAML {
		encode = toYAML
	}
	encoded, err := encode(value)
	if err == nil {
		_, err = io.WriteString(out, encoded)
	}
	return err
}

func toJSON(value any) (string, error) {
	encoded, err := json.MarshalIndent(value, "", "  ")
	return escapeJSON(string(encoded)) + "\n", err
}

// toYAML goes by way of JSON with all control characters escaped, since the YAML parser refuses them raw.
func toYAML(value any) (string, error) {
	encoded, err := json.Marshal(value)
	if err == nil {
		encoded, err = yaml.JSONToYAML([]byte(escapeJSON(string(encoded))))
	}
	return string(encoded), err
}

// escapeJSON escapes the control characters that encoding/json lets through, DEL and the C1 range.
func escapeJSON(document string) string {
	var out strings.Builder
	for _, r := range document {
		if r != '\n' && unicode.IsControl(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
