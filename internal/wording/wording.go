// Package wording makes counts and long texts fit into messages.
package wording

import (
	"fmt"
	"strings"
)

// Count returns "1 cluster" or "2 clusters". The noun's plural must be regular.
func Count[N int | int32](n N, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ch"):
		noun += "es"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Some lists the first of total names, and counts the rest.
func Some(first []string, total int) string {
	text := strings.Join(first, ", ")
	if total > len(first) {
		text += fmt.Sprintf(" and %d more", total-len(first))
	}
	return text
}

// Clip returns at most limit bytes of text, all of them valid UTF-8.
func Clip(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}

// Shorten is Clip, with three dots in the place of what it cuts off.
func Shorten(text string, limit int) string {
	if len(text) > limit {
		return Clip(text, limit) + "..."
	}
	return Clip(text, limit)
}
