// Package suggest finds what a misspelt name was meant to be.
package suggest

import (
	"fmt"
	"strings"
)

// Nearest returns the candidate that name most resembles, or "" if none is close.
func Nearest(name string, candidates []string) string {
	name = strings.ToLower(name)
	best, least := "", min(len(name)/4+1, 3)+1
	for _, candidate := range candidates {
		if difference := len(name) - len(candidate); max(difference, -difference) > least {
			continue
		}
		if d := distance(name, strings.ToLower(candidate)); d < len(name) && (d < least || d == least && candidate < best) {
			best, least = candidate, d
		}
	}
	return best
}

// Hint is Nearest as the end of a message, or "".
func Hint(name string, candidates []string) string {
	if nearest := Nearest(name, candidates); nearest != "" {
		return fmt.Sprintf("; did you mean %s?", nearest)
	}
	return ""
}

// distance counts the insertions, deletions, replacements and swaps between two words.
func distance(a, b string) int {
	rows := make([][]int, len(a)+1)
	for i := range rows {
		rows[i] = make([]int, len(b)+1)
		for j := range rows[i] {
			switch {
			case i == 0 || j == 0:
				rows[i][j] = i + j
			case a[i-1] == b[j-1]:
				rows[i][j] = rows[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				rows[i][j] = 1 + min(rows[i-2][j-2], rows[i-1][j], rows[i][j-1])
			default:
				rows[i][j] = 1 + min(rows[i-1][j-1], rows[i-1][j], rows[i][j-1])
			}
		}
	}
	return rows[len(a)][len(b)]
}
