package cli

import (
	"fmt"
	"strings"

	"github.com/pennant-fleet/pennant/internal/plan"
	"github.com/pennant-fleet/pennant/internal/wording"
)

// These keep a plan within the 65,536 characters of a comment on GitHub, and keep one large object from using them up.
const (
	maxCommentBytes = 60_000
	maxNoticeBytes  = 12_000
	maxChangeLines  = 80
	maxLineBytes    = 400
)

// planMarkdown has the user's text only in fenced blocks, where nothing is a link, a mention or markup.
func planMarkdown(p *plan.Plan) string {
	var out strings.Builder
	fmt.Fprintf(&out, "### Pennant plan\n\n**%s**\n", planHeadline(p))
	if notices := planNotices(p); len(notices) > 0 {
		shown := fitting(notices, maxNoticeBytes)
		if rest := len(notices) - len(shown); rest > 0 {
			shown = append(shown, fmt.Sprintf("... and %d more", rest))
		}
		out.WriteString("\n" + fenced("text", shown))
	}
	omitted := 0
	for _, group := range p.Groups {
		// The frame is the group's first line, its tags and its two fences, and the comment's last line.
		const frame = 5 * maxLineBytes
		lines, room, shown := []string{wording.Shorten("# "+someClusters(group.Clusters), maxLineBytes)}, maxCommentBytes-out.Len()-frame, 0
		for _, change := range group.Changes {
			next := append([]string{""}, abridged(changeLines(change))...)
			if room -= len(strings.Join(next, "\n")) + 1; room < 0 {
				break
			}
			lines, shown = append(lines, next...), shown+1
		}
		if omitted += len(group.Changes) - shown; shown > 0 {
			out.WriteString(groupMarkdown(group, lines, len(p.Groups) == 1))
		}
	}
	if omitted > 0 {
		fmt.Fprintf(&out, "\n%s did not fit. `pennant plan` prints all as text or JSON.\n", wording.Count(omitted, "more change"))
	}
	return out.String()
}

func groupMarkdown(group plan.Group, lines []string, alone bool) string {
	removals := 0
	for _, change := range group.Changes {
		if change.Action == plan.Remove {
			removals++
		}
	}
	summary, open := wording.Count(len(group.Clusters), "cluster")+": "+wording.Count(len(group.Changes), "change"), ""
	if removals > 0 {
		summary += ", <b>" + wording.Count(removals, "removal") + "</b> among them"
	}
	if removals > 0 || alone {
		open = " open"
	}
	return fmt.Sprintf("\n<details%s><summary>%s</summary>\n\n%s\n</details>\n", open, summary, fenced("diff", lines))
}

// fitting returns the first lines, up to a size.
func fitting(lines []string, room int) []string {
	for i, line := range lines {
		if room -= len(line) + 1; room < 0 {
			return lines[:i:i]
		}
	}
	return lines
}

func abridged(lines []string) []string {
	if rest := len(lines) - maxChangeLines; rest > 1 {
		lines = append(lines[:maxChangeLines], fmt.Sprintf("      ... and %d more lines", rest))
	}
	for i := range lines {
		lines[i] = wording.Shorten(lines[i], maxLineBytes)
	}
	return lines
}

// fenced uses a fence that is longer than any run of backticks within.
func fenced(language string, lines []string) string {
	text, fence := strings.Join(lines, "\n"), "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + language + "\n" + text + "\n" + fence + "\n"
}
