package chaos_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"
)

// journal says what the run did and when, by the same clock as the processes' logs.
type journal struct {
	mu    sync.Mutex
	lines []string
}

func (j *journal) note(format string, args ...any) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = append(j.lines, time.Now().Format("15:04:05.000 ")+fmt.Sprintf(format, args...))
}

// last returns the latest lines.
func (j *journal) last(count int) string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return strings.Join(j.lines[max(0, len(j.lines)-count):], "\n")
}

func tail(path string, count int) string {
	text, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	var lines []string
	for line := range strings.Lines(string(text)) {
		lines = append(lines, fmt.Sprintf("%.400s", strings.TrimSpace(line)))
	}
	return strings.Join(lines[max(0, len(lines)-count):], "\n")
}
