package helm

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	helmkube "helm.sh/helm/v4/pkg/kube"
)

// slowWait is how long Helm waits before that is worth a report, and the least time between two.
const slowWait = 2 * time.Second

// awaitedObject holds the object that Helm waits for. Helm tells that only to its log, so this is a log handler.
type awaitedObject struct{ name atomic.Pointer[string] }

func (*awaitedObject) Enabled(context.Context, slog.Level) bool { return true }
func (a *awaitedObject) WithAttrs([]slog.Attr) slog.Handler     { return a }
func (a *awaitedObject) WithGroup(string) slog.Handler          { return a }

func (a *awaitedObject) Handle(_ context.Context, record slog.Record) error {
	if record.Message != "waiting for resource" {
		return nil
	}
	fields := map[string]string{}
	for attr := range record.Attrs {
		fields[attr.Key] = attr.Value.String()
	}
	if fields["actualStatus"] != status.UnknownStatus.String() {
		a.name.Store(new(fields["kind"] + " " + strings.TrimPrefix(fields["namespace"]+"/"+fields["name"], "/")))
	}
	return nil
}

// tellingWaiter says what a slow wait is for, since its timeout may be minutes away.
type tellingWaiter struct {
	helmkube.Waiter
	client *client
}

func (w tellingWaiter) Wait(resources helmkube.ResourceList, timeout time.Duration) error {
	return w.tell(w.Waiter.Wait, resources, timeout)
}

func (w tellingWaiter) WaitWithJobs(resources helmkube.ResourceList, timeout time.Duration) error {
	return w.tell(w.Waiter.WaitWithJobs, resources, timeout)
}

func (w tellingWaiter) WatchUntilReady(hooks helmkube.ResourceList, timeout time.Duration) error {
	return w.tell(w.Waiter.WatchUntilReady, hooks, timeout)
}

// tell reports on the goroutine that Helm called it on, so that no report overlaps Helm's other work.
func (w tellingWaiter) tell(wait func(helmkube.ResourceList, time.Duration) error, resources helmkube.ResourceList, timeout time.Duration) error {
	c := w.client
	c.awaited.name.Store(nil)
	done := make(chan error, 1)
	go func() { done <- wait(resources, timeout) }()
	ticker := time.NewTicker(slowWait)
	defer ticker.Stop()
	for told := ""; ; {
		select {
		case err := <-done:
			if c.ctx.Err() != nil {
				return err
			}
			return withTimeout(err, timeout)
		case <-ticker.C:
			if name := c.awaited.name.Load(); name != nil && *name != told && c.waiting != nil {
				told = *name
				c.waiting(told)
			}
		}
	}
}

// withTimeout replaces the "context deadline exceeded" that ends Helm's list of objects that are not ready.
func withTimeout(err error, timeout time.Duration) error {
	if !errors.Is(err, context.DeadlineExceeded) || timeout == 0 {
		return err
	}
	objects := strings.TrimSuffix(err.Error(), "\n"+context.DeadlineExceeded.Error())
	return &rewordedError{message: fmt.Sprintf("gave up after %s: %s", timeout, strings.ReplaceAll(objects, "\n", "; ")), cause: err}
}
