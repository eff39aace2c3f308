package cli

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

// maxTableMessage keeps a row on one line; failures give the whole text.
const maxTableMessage = 80

func count(n int32) string { return strconv.Itoa(int(n)) }

func shorten(text string) string {
	if runes := []rune(text); len(runes) > maxTableMessage {
		return string(runes[:maxTableMessage-1]) + "…"
	}
	return text
}

func cleanRows(rows [][]string) [][]string {
	for _, row := range rows {
		for i := range row {
			row[i] = printable(row[i])
		}
	}
	return rows
}

// table aligns rows whose cells are printable. It is empty without rows.
func table(header []string, rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	var aligned, text strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 3, ' ', 0)
	for _, row := range slices.Insert(rows, 0, header) {
		_, _ = fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	_ = columns.Flush()
	for line := range strings.Lines(aligned.String()) {
		text.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return text.String()
}

func list(title string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString(title + "\n")
	for _, item := range items {
		text.WriteString("  " + printable(item) + "\n")
	}
	return text.String()
}

func sections(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}

// block indents a table and notes under a title.
func block(title, table string, notes []string) string {
	var text strings.Builder
	text.WriteString(printable(title) + "\n")
	for line := range strings.Lines(table) {
		text.WriteString("  " + line)
	}
	for _, note := range notes {
		text.WriteString("  " + printable(note) + "\n")
	}
	return text.String()
}

// printable makes text that came from a cluster safe for one line of a
// terminal: white space collapses, and other invisible characters are spelt out.
func printable(text string) string {
	return escapeInvisible(strings.Join(strings.Fields(text), " "))
}

// printableLines is printable for text whose layout matters.
func printableLines(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\t", "  "), "\n")
	for i, line := range lines {
		lines[i] = escapeInvisible(line)
	}
	return strings.Join(lines, "\n")
}

func escapeInvisible(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}

// printableNotes keeps what a cluster answered from steering the terminal.
type printableNotes struct{ out io.Writer }

func (p printableNotes) Write(text []byte) (int, error) {
	_, err := io.WriteString(p.out, printableLines(string(text)))
	return len(text), err
}
