package helm_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"helm.sh/helm/v4/pkg/release/common"

	"github.com/pennant-fleet/pennant/agent/internal/helm"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

func TestInterruptedOperationIsFinishedInPlace(t *testing.T) {
	for _, status := range []common.Status{common.StatusPendingInstall, common.StatusPendingUpgrade, common.StatusPendingRollback, common.StatusUninstalling} {
		t.Run(status.String(), func(t *testing.T) {
			f := newFixture(t)
			chart := f.chart("1.0.0", echo, claim, workload)
			f.ensure(f.entry("a: 1", ""), chart)
			uids := []any{f.uid(claims, "data"), f.uid(deployments, "web")}
			f.interrupt(status)

			r := f.entry("a: 2", "")
			f.ensure(r, chart)
			f.equal("values", f.echoed(), `{"a":2}`)
			f.equal("UIDs", []any{f.uid(claims, "data"), f.uid(deployments, "web")}, uids)
			f.staysUntouched(r, chart)
		})
	}
}

func TestFailingUpgradeIsNeverUninstalled(t *testing.T) {
	for start, history := range map[string]string{"deployed": "1 deployed, 11 failed", "uninstalling": "10 failed, 11 failed"} {
		t.Run(start, func(t *testing.T) {
			f := newFixture(t)
			const options = "installOptions: {recoverAfterConsecutiveFailures: 2}"
			f.ensure(f.entry("", options), f.chart("1.0.0", claim))
			uid := f.uid(claims, "data")
			if start == "uninstalling" {
				f.interrupt(common.StatusUninstalling)
			}

			next := f.chart("2.0.0", claim, rejectedIfBroken)
			for range 10 {
				f.equal("terminal", helm.Terminal(f.fails(f.entry("broken: Sideways", options), next, "demo 2.0.0", "spec.type")), false)
			}
			f.equal("history", f.history(), history)
			f.ensure(f.entry("", options), next)
			f.equal("UID", f.uid(claims, "data"), uid)
		})
	}
}

func TestFailingInstallStartsAfreshAfterConsecutiveFailures(t *testing.T) {
	f := newFixture(t)
	const hook = "{apiVersion: v1, kind: ConfigMap, metadata: {name: hook, annotations: {helm.sh/hook: post-install}}}"
	r := f.entry("broken: Sideways", "installOptions: {recoverAfterConsecutiveFailures: 3}")
	chart := f.chart("1.0.0", echo, rejectedIfBroken, hook)
	for _, want := range []string{"1 failed", "1 failed, 2 failed", "2 failed, 3 failed", "1 failed"} {
		f.restart()
		_ = f.fails(r, chart)
		f.equal("history", f.history(), want)
	}
	f.ensure(f.entry("", ""), chart)
	f.equal("the install hook ran", f.exists(configMaps, "hook"), true)
}

func TestAtomicUndoesFailuresAndKeepsTrying(t *testing.T) {
	f := newFixture(t)
	chart, broken, good := f.chart("1.0.0", echo, rejectedIfBroken), f.entry("broken: Sideways", "atomic: true"), f.entry("", "atomic: true")
	_ = f.fails(broken, chart, "was uninstalled")
	f.equal("history", f.history(), "")
	f.equal("left behind", f.exists(configMaps, "echo"), false)

	f.ensure(good, chart)
	uid := f.uid(configMaps, "echo")
	for range 2 {
		f.equal("terminal", helm.Terminal(f.fails(broken, chart, "rolled back")), false)
	}
	f.equal("history", f.history(), "4 failed, 5 deployed")
	f.equal("values", f.echoed(), "{}")
	f.equal("UID", f.uid(configMaps, "echo"), uid)
	f.equal("changed", f.ensure(good, chart).Changed, false)
}

func TestExhaustedRetriesAreTerminalAcrossRestarts(t *testing.T) {
	tests := map[string]struct {
		installed    bool
		remediation  string
		attempts     int
		finalHistory string
	}{
		"install by default": {false, "install: {}", 1, "1 failed"},
		"install":            {false, "install: {remediation: {retries: 2}}", 3, "1 failed"},
		"upgrade by default": {true, "upgrade: {}", 1, "1 deployed, 2 failed"},
		"upgrade":            {true, "maxHistory: 2, upgrade: {remediation: {retries: 1}}", 2, "4 failed, 5 deployed"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			chart := f.chart("1.0.0", echo, rejectedIfBroken)
			if test.installed {
				f.ensure(f.helmRelease(""), chart)
			}
			broken := f.helmRelease("values: {broken: Sideways}, " + test.remediation)
			for attempt := 1; attempt <= test.attempts; attempt++ {
				f.equal(fmt.Sprint("terminal at attempt ", attempt), helm.Terminal(f.fails(broken, chart)), attempt == test.attempts)
			}
			f.equal("history", f.history(), test.finalHistory)

			f.restart()
			f.withoutWrites(func() { f.equal("terminal", helm.Terminal(f.fails(broken, chart, "no retries", "spec.type")), true) })
			f.ensure(f.helmRelease("values: {a: 1}, "+test.remediation), chart)
		})
	}
}

func TestUpgradeIsUninstalledOnlyIfRemediationSaysSo(t *testing.T) {
	f := newFixture(t)
	chart := f.chart("1.0.0", echo, rejectedIfBroken)
	f.ensure(f.helmRelease(""), chart)
	retrying := f.helmRelease("values: {broken: Sideways}, upgrade: {strategy: {name: RetryOnFailure}, remediation: {retries: 1, strategy: uninstall}}")
	for range 3 {
		f.equal("terminal", helm.Terminal(f.fails(retrying, chart)), false)
	}
	f.equal("installed", f.exists(configMaps, "echo"), true)
	_ = f.fails(f.helmRelease("values: {broken: Sideways}, upgrade: {remediation: {retries: 1, strategy: uninstall}}"), chart, "was uninstalled")
	f.equal("installed", f.exists(configMaps, "echo"), false)
}

func TestHelmReleaseWaitsForReadinessButAnEntryDoesNot(t *testing.T) {
	f := newFixture(t)
	f.ensure(f.entry("", ""), f.chart("1.0.0", workload))
	_ = f.fails(f.helmRelease("timeout: 300ms"), f.chart("2.0.0", workload), "web not ready")
	_ = f.fails(f.entry("", "{wait: true, timeout: 300ms}"), f.chart("3.0.0", workload), "gave up after 300ms: ", "web not ready")
	_ = f.fails(f.helmRelease("timeout: 300ms, waitStrategy: {name: legacy}"), f.chart("4.0.0", workload), "deadline exceeded")
}

func TestASlowWaitNamesItsObjectButNoValue(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var told []string
	chart := f.chart("1.0.0", echo, strings.Replace(workload, "{name: web}", "{name: web-{{ .Values.token }}}", 1))
	_, err := f.engine.Ensure(ctx, f.entry("token: hunter2", "{wait: true, timeout: 1m}"), chart, func(object string) {
		told = append(told, object)
		cancel()
	})
	f.equal("cancelled", errors.Is(err, context.Canceled), true)
	f.equal("told", told, []string{"Deployment " + f.namespace + "/web-***"})
}

func TestCancellationStopsHelmAndUndoesNothing(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	waiting, chart := f.entry("", "{atomic: true, timeout: 1h}"), f.chart("1.0.0", echo, workload)
	result := make(chan error)
	go func() {
		_, err := f.engine.Ensure(ctx, waiting, chart, nil)
		result <- err
	}()
	sandboxtest.Eventually(t, "the Deployment is applied", func() error {
		if !f.exists(deployments, "web") {
			return errors.New("absent")
		}
		return nil
	})
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) || helm.Terminal(err) {
		t.Fatalf("got %v, want a cancellation", err)
	}
	f.equal("history", f.history(), "1 failed")
	uid := f.uid(configMaps, "echo")

	f.ensure(f.entry("", "atomic: true"), f.chart("2.0.0", echo))
	f.equal("UID", f.uid(configMaps, "echo"), uid)
	f.equal("what only the cancelled revision had", f.exists(deployments, "web"), false)
}

func TestConcurrentCallsTakeTurns(t *testing.T) {
	f := newFixture(t)
	r, chart := f.entry("", ""), f.chart("1.0.0", echo)
	var calls sync.WaitGroup
	for range 4 {
		calls.Go(func() {
			if _, err := f.engine.Ensure(t.Context(), r, chart, nil); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	f.equal("history", f.history(), "1 deployed")
}

func TestOversizedRecordFailsBeforeAnythingChanges(t *testing.T) {
	f := newFixture(t)
	var noise strings.Builder
	for noise.Len() < 1500<<10 {
		noise.WriteString(rand.Text())
	}
	huge := f.chartWith("2.0.0", map[string]string{"noise": noise.String(), "crds/crd.yaml": f.crd("")}, echo)
	r := f.entry("a: 1", "upgradeOptions: {maxHistory: 1, upgradeCRDs: true}")
	tooLarge := func() { f.equal("terminal", helm.Terminal(f.fails(r, huge, "too large", "1 MiB")), true) }

	f.withoutWrites(tooLarge)
	f.ensure(r, f.chart("1.0.0", echo))
	f.withoutWrites(tooLarge)
	r = f.entry("a: 2", "atomic: true")
	f.withoutWrites(tooLarge)
	f.equal("history", f.history(), "1 deployed")
}

func TestChartTestsRunOnceAndCountAsPartOfTheUpgrade(t *testing.T) {
	f := newFixture(t)
	const tests = `{apiVersion: v1, kind: ConfigMap, metadata: {name: passes, annotations: {helm.sh/hook: test}}}
---
{{ if .Values.broken }}
{apiVersion: v1, kind: Service, metadata: {name: fails, annotations: {helm.sh/hook: test, helm.sh/hook-weight: "1"}}}
{{ end }}`
	chart := f.chart("1.0.0", echo, tests)
	f.ensure(f.entry("", ""), chart)
	f.equal("ran unasked", f.exists(configMaps, "passes"), false)
	f.ensure(f.entry("", "runTests: true"), chart)
	f.equal("ran", f.exists(configMaps, "passes"), true)
	f.staysUntouched(f.entry("", "runTests: true"), chart)

	_ = f.fails(f.helmRelease("values: {broken: 1}, test: {enable: true}, upgrade: {remediation: {retries: 1}}"), chart, "test chart", "rolled back to revision 1")
	f.equal("values", f.echoed(), "{}")
	for _, fields := range []string{
		"values: {broken: 2}, test: {enable: true, ignoreFailures: true}",
		"values: {broken: 3}, test: {enable: true, filters: [{name: fails, exclude: true}]}",
	} {
		f.ensure(f.helmRelease(fields), chart)
		f.staysUntouched(f.helmRelease(fields), chart)
	}
}
