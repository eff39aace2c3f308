package web

import (
	"fmt"
	"html/template"
	"net/url"
	"strings"
	"time"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/fleetview"
)

// look is how a state is shown. Each tone has a sign of its own, so that colour is never needed.
type look struct {
	Tone, Sign, Label string
}

// lookOf takes any state, phase or outcome. One that it does not know is shown as work in progress.
func lookOf(state any) look {
	label := fmt.Sprint(state)
	switch label {
	case "Ready", "Healthy", "Succeeded", "Complete":
		return look{"good", "✓", label}
	case "Failed", "Stalled", "Halted", "Missing":
		return look{"bad", "✕", label}
	case "RolledBack":
		return look{"bad", "✕", "Rolled back"}
	case "RollingBack":
		return look{"bad", "✕", "Rolling back"}
	case "Unknown", "Down", "Connecting":
		return look{"away", "?", label}
	case "Held", "Paused":
		return look{"held", "!", label}
	case "AwaitingApproval":
		return look{"held", "!", "Awaiting approval"}
	case "Waiting", "Pending":
		return look{"wait", "○", label}
	case "AwaitingWindow":
		return look{"wait", "○", "Awaiting window"}
	case "NotReported":
		return look{"wait", "○", "Not reported"}
	case "Unconfirmed":
		return look{"doubt", "~", label}
	case "Idle":
		return look{"idle", "–", "No match"}
	case "NotSelected":
		return look{"idle", "–", "Not selected"}
	case "Superseded", "Removed":
		return look{"idle", "–", label}
	}
	return look{"busy", "◐", label}
}

// doubted keeps an agent's success from standing for a revision that it may not have.
func doubted(state string, doubt bool) string {
	if doubt && state == "Ready" {
		return "Unconfirmed"
	}
	return state
}

// beyond returns a message unless an outer one has said it.
func beyond(said, message string) string {
	if strings.Contains(said, message) {
		return ""
	}
	return message
}

// argument names an owner on the command line.
func argument(ref assignment.Ref) string {
	text := strings.ToLower(ref.Kind) + "/" + ref.Name
	if ref.Namespace != "" {
		text += " -n " + ref.Namespace
	}
	return text
}

func pathOf(prefix, key string) string { return (&url.URL{Path: prefix + key}).EscapedPath() }

func ownerURL(ref assignment.Ref) string { return pathOf("/profiles/", fleetview.OwnerKey(ref)) }

// number groups the digits of an integer.
func number(n any) string {
	digits := fmt.Sprint(n)
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func counted(n any, one, many string) string {
	if text := number(n); text != "1" {
		return text + " " + many
	}
	return "1 " + one
}

// segment is a part of a bar, in percent.
type segment struct {
	Tone     string
	X, Width float64
}

// bar lays out counts, the first of which has the first tone, and so on.
func bar(tones string, total int32, counts ...int32) (segments []segment) {
	var sum, x float64
	for _, n := range counts {
		sum += float64(n)
	}
	for i, tone := range strings.Fields(tones) {
		if counts[i] > 0 {
			width := 100 * float64(counts[i]) / max(sum, float64(total))
			// One failure among thousands still has to show.
			segments = append(segments, segment{Tone: tone, X: min(x, 99), Width: max(width, 1)})
			x += width
		}
	}
	return segments
}

func functions() template.FuncMap {
	return template.FuncMap{
		"look": lookOf, "doubted": doubted, "beyond": beyond, "number": number, "counted": counted, "bar": bar, "join": strings.Join,
		"ownerKey": fleetview.OwnerKey, "ownerURL": ownerURL, "argument": argument,
		"ref":        func(kind, name string) assignment.Ref { return assignment.Ref{Kind: kind, Name: name} },
		"clusterURL": func(key string) string { return pathOf("/clusters/", key) },
		"minus":      func(a, b int) int { return a - b },
		"short":      func(revision string) string { return fmt.Sprintf("%.10s", revision) },
		"utc":        func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
	}
}
