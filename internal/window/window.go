// Package window evaluates a recurring time that two cron expressions open and close.
package window

import (
	"errors"
	"fmt"
	"sort"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
)

// lookbackMinutes covers the rarest schedule, the 29th of February.
const lookbackMinutes = (4*365 + 2) * 24 * 60

// State is a window at one moment.
type State struct {
	Open bool
	// Opens and Closes are the next times at which from and to fire.
	Opens, Closes time.Time
}

// At evaluates a window in UTC. An error begins with the name of the field at fault.
func At(spec libv1.ActiveWindow, now time.Time) (State, error) {
	now = now.UTC()
	from, err := parseSchedule(spec.From, now)
	if err != nil {
		return State{}, fmt.Errorf("from: %w", err)
	}
	to, err := parseSchedule(spec.To, now)
	if err != nil {
		return State{}, fmt.Errorf("to: %w", err)
	}
	// Which of the two comes next would not tell, if one fires more often than the other.
	return State{Open: minutesSince(from, now) < minutesSince(to, now), Opens: from.Next(now), Closes: to.Next(now)}, nil
}

func parseSchedule(expression string, now time.Time) (cron.Schedule, error) {
	if fields := len(strings.Fields(expression)); fields != 5 {
		return nil, fmt.Errorf("a cron expression has 5 fields, not %d", fields)
	}
	schedule, err := cron.ParseStandard("CRON_TZ=UTC " + expression)
	if err != nil {
		return nil, err
	}
	if schedule.Next(now).IsZero() {
		return nil, errors.New("that date never comes")
	}
	return schedule, nil
}

// minutesSince says how far one has to go back for schedule to fire at or before now.
func minutesSince(schedule cron.Schedule, now time.Time) int {
	return sort.Search(lookbackMinutes, func(minutes int) bool {
		next := schedule.Next(now.Add(-time.Duration(minutes) * time.Minute))
		return !next.IsZero() && !next.After(now)
	})
}
