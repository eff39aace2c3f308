package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/term"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/steer"
)

const barWidth = 20

func outcomeText(p *steer.Progress) string {
	ref := assignment.Ref{Kind: p.Kind, Namespace: p.Namespace, Name: p.Name}
	return printable(fmt.Sprintf("%s, revision %d: %s: %s", ref, p.Revision, p.Outcome, p.Message)) + "\n"
}

func progressText(p *steer.Progress) string {
	header := []string{"STAGE", "REVISION", "PHASE", "PROGRESS", "UPDATED", "UPDATING", "WAITING", "SKIPPED", "LIMIT"}
	var rows [][]string
	var blocking, notes []string
	for i := range p.Stages {
		s, limit := &p.Stages[i], "none"
		if s.Limit > 0 {
			limit = count(s.Limit)
		}
		rows = append(rows, []string{
			s.Name, strconv.FormatInt(s.Revision, 10), cmp.Or(s.Phase, "-"), bar(s),
			count(s.Updated), count(s.Updating), count(s.Waiting), count(s.Skipped), limit,
		})
		for _, blocker := range s.Blocking {
			// A cluster that has returned keeps its slot for the fix, but holds nothing up.
			if blocker.Message != "" || s.Rejected == nil {
				blocking = append(blocking, strings.TrimSuffix(blocker.Cluster+": "+blocker.Message, ": "))
			}
		}
		if s.Message != "" && !strings.Contains(p.Message, s.Message) {
			notes = append(notes, s.Name+": "+s.Message)
		}
	}
	if len(rows) == 1 && p.Stages[0].Name == "" {
		header, rows[0] = header[1:], rows[0][1:]
	}
	return sections(outcomeText(p), table(header, cleanRows(rows)), list("Holding a slot:", blocking), list("Stages:", notes))
}

// bar has a sign for each step, so that it needs no colour.
func bar(s *steer.Stage) string {
	total := max(1, int(s.Updated+s.Updating+s.Waiting+s.Skipped))
	done := int(s.Updated) * barWidth / total
	active := (int(s.Updated+s.Updating)*barWidth+total-1)/total - done
	if s.Updating == 0 {
		active = 0
	}
	return "[" + strings.Repeat("#", done) + strings.Repeat(">", active) + strings.Repeat(".", barWidth-done-active) + "]"
}

func historyText(history []libv1.Revision) string {
	if len(history) == 0 {
		return "No revision yet.\n"
	}
	var rows [][]string
	var rejections []string
	for _, r := range history {
		number, took := strconv.FormatInt(r.Number, 10), "-"
		if r.FinishedAt != nil {
			took = r.FinishedAt.Sub(r.StartedAt.Time).String()
		}
		clusters := "-"
		if r.Clusters > 0 {
			clusters = count(r.Clusters)
		}
		rows = append(rows, []string{number, string(r.Phase), r.StartedAt.UTC().Format(time.RFC3339), took, clusters, strings.Join(r.Causes, "; ")})
		if r.Message != "" {
			rejections = append(rejections, number+": "+r.Message)
		}
	}
	return sections(table([]string{"REVISION", "PHASE", "STARTED", "TOOK", "CLUSTERS", "CHANGED"}, cleanRows(rows)), list("Rolled back:", rejections))
}

func terminalWidth(out io.Writer) (width int, terminal bool) {
	file, ok := out.(*os.File)
	if !ok {
		return 0, false
	}
	width, _, err := term.GetSize(int(file.Fd()))
	return width, err == nil && width > 0
}

// screenRows counts the rows that text takes once long lines wrap.
func screenRows(text string, width int) (rows int) {
	for line := range strings.Lines(text) {
		rows += max(1, (utf8.RuneCountInString(line)-1+width-1)/width)
	}
	return rows
}
