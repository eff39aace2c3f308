package cli

import (
	"fmt"
	"strings"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/plan"
	"github.com/pennant-fleet/pennant/internal/wording"
)

// namedClusters is how many clusters of a group are named. The JSON has all.
const namedClusters = 5

func planText(p *plan.Plan) string {
	parts := []string{planHeadline(p)}
	if notices := planNotices(p); len(notices) > 0 {
		parts = append(parts, strings.Join(notices, "\n"))
	}
	for _, group := range p.Groups {
		parts = append(parts, "=== "+someClusters(group.Clusters))
		for _, change := range group.Changes {
			parts = append(parts, strings.Join(changeLines(change), "\n"))
		}
	}
	return strings.Join(parts, "\n\n") + "\n"
}

// planHeadline is the blast radius. It holds no text of the user's.
func planHeadline(p *plan.Plan) string {
	s := p.Summary
	switch {
	case len(p.Groups) == 0 && s.Errors > 0:
		return fmt.Sprintf("The plan has %s, and no other change on %s.", wording.Count(s.Errors, "error"), wording.Count(s.Clusters, "cluster"))
	case len(p.Groups) == 0 && p.HasChanges():
		return fmt.Sprintf("No known changes on %s, but some are unknown.", wording.Count(s.Clusters, "cluster"))
	case len(p.Groups) == 0:
		return fmt.Sprintf("No changes on %s.", wording.Count(s.Clusters, "cluster"))
	}
	text := fmt.Sprintf("%d of %s touched: %d added, %d changed, %d removed", s.ClustersTouched, wording.Count(s.Clusters, "cluster"), s.Added, s.Changed, s.Removed)
	for _, other := range []struct {
		count int
		words string
	}{{s.Unknown, "unknown"}, {s.Moved, "moved"}, {s.Left, "left in place"}, {s.Configured, "configured"}} {
		if other.count > 0 {
			text += fmt.Sprintf(", %d %s", other.count, other.words)
		}
	}
	if s.Errors > 0 {
		text += "; " + wording.Count(s.Errors, "error")
	}
	return text + "."
}

// planNotices returns a line for each hold and problem.
func planNotices(p *plan.Plan) (lines []string) {
	for _, hold := range p.Holds {
		lines = append(lines, printable(fmt.Sprintf("Held: %s: its withdrawal from %d of %d %s would wait for 'pennant approve'", hold.Owner, hold.Count, hold.Of, hold.Unit)))
	}
	for _, problem := range p.Problems {
		line := problem.Message
		if problem.Owner != "" {
			line = problem.Owner + ": " + line
		}
		if len(problem.Clusters) > 0 {
			line += " (" + someClusters(problem.Clusters) + ")"
		}
		lines = append(lines, severityLabel(problem.Severity)+": "+printable(line))
	}
	return lines
}

func someClusters(clusters []assignment.Cluster) string {
	var named []string
	for _, id := range clusters[:min(len(clusters), namedClusters)] {
		named = append(named, string(id))
	}
	return printable(wording.Count(len(clusters), "cluster") + ": " + wording.Some(named, len(clusters)))
}

// changeLines starts each line with a mark of its own, so that no text can pass for a line of the plan.
func changeLines(c plan.Change) []string {
	details := []string{c.Owner}
	for _, detail := range [][2]string{{"from ", c.FormerOwner}, {"release ", c.Release}, {"on ", string(c.On)}, {"", c.Note}} {
		if detail[1] != "" {
			details = append(details, detail[0]+detail[1])
		}
	}
	mark := map[plan.Action]string{plan.Add: "+", plan.Remove: "-", plan.Update: "!", plan.Configure: "!", plan.Unknown: "?", plan.Move: "=", plan.Leave: "="}[c.Action]
	title := fmt.Sprintf("%s %s", c.Action, assignment.Ref{Kind: c.Kind, Namespace: c.Namespace, Name: c.Name})
	if c.Action != plan.Configure {
		title += " (" + strings.Join(details, "; ") + ")"
	}
	lines := []string{mark + " " + printable(title)}
	if c.Object != nil {
		lines = appendMarked(lines, mark, yamlOrError(c.Object))
	}
	for _, field := range c.Fields {
		if field.Line > 0 {
			lines = append(lines, fmt.Sprintf("      %s, line %d:", printable(field.Path), field.Line))
		}
		lines = appendField(appendField(lines, "-", field, field.Before), "+", field, field.After)
	}
	return lines
}

func appendField(lines []string, mark string, field plan.Field, value *any) []string {
	switch {
	case value == nil:
		return lines
	case field.Line > 0:
		return appendMarked(lines, mark+"  ", fmt.Sprint(*value))
	}
	// A key of its own has the encoder decide where the value starts, and how it is indented.
	return appendMarked(lines, mark, printable(field.Path)+strings.TrimPrefix(yamlOrError(map[string]any{"v": *value}), "v"))
}

func appendMarked(lines []string, mark, text string) []string {
	for line := range strings.Lines(text) {
		lines = append(lines, mark+"     "+printableLines(strings.TrimSuffix(line, "\n")))
	}
	return lines
}

func yamlOrError(value any) string {
	text, err := toYAML(value)
	if err != nil {
		return "(" + err.Error() + ")"
	}
	return text
}
