package registration

import (
	"fmt"
	"time"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	cronwindow "github.com/pennant-fleet/pennant/internal/window"
)

// window is a cluster's activeWindow at one moment. It is zero for a cluster without one.
type window struct {
	open                   bool
	nextPause, nextUnpause time.Time
	// fault says why the window cannot be evaluated.
	fault error
}

func evaluateWindow(spec *libv1.ActiveWindow, now time.Time) window {
	if spec == nil {
		return window{}
	}
	state, err := cronwindow.At(*spec, now)
	if err != nil {
		return window{fault: fmt.Errorf("spec.activeWindow.%w", err)}
	}
	return window{open: state.Open, nextPause: state.Closes, nextUnpause: state.Opens}
}

// paused returns the value that spec.paused should have. The window sets it when
// it opens, closes or is edited; in between, what a person sets stands.
func (w window) paused(cluster *libv1.SveltosCluster) bool {
	switch {
	case w.fault != nil:
		// Whoever asks for a window wants no changes outside it.
		return true
	case w.nextPause.IsZero():
		return cluster.Spec.Paused
	case timeOrNil(w.nextPause).Equal(cluster.Status.NextPause) && timeOrNil(w.nextUnpause).Equal(cluster.Status.NextUnpause):
		return cluster.Spec.Paused
	default:
		return !w.open
	}
}
