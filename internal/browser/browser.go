// Package browser drives headless Chromium for tests.
package browser

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

// screenshotsVariable names the folder for Screenshot.
const screenshotsVariable = "PENNANT_SCREENSHOTS"

// Tab is the one tab of a browser of its own. Its methods end the test on any error.
type Tab struct {
	t *testing.T
	devtools
}

// Start skips the test if Chromium is not on PATH, unless $CI is set. The test
// fails if a page throws an exception or breaks its content security policy.
func Start(t *testing.T) *Tab {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("chromium is not on PATH")
	}
	tab := &Tab{t: t}
	tab.must(err)
	tab.launch(program)

	var target struct {
		ID string `json:"targetId"`
	}
	tab.must(tab.call("Target.createTarget", map[string]string{"url": "about:blank"}, &target))
	var attached struct {
		Session string `json:"sessionId"`
	}
	tab.must(tab.call("Target.attachToTarget", json.RawMessage(fmt.Sprintf(`{"targetId":%q,"flatten":true}`, target.ID)), &attached))
	tab.session = attached.Session
	tab.must(errors.Join(tab.call("Runtime.enable", nil, nil), tab.call("Log.enable", nil, nil)))
	tab.Resize(1280, 800)
	return tab
}

func (b *Tab) launch(program string) {
	b.t.Helper()
	// Chromium's helpers may still write here when it has ended, which would fail a TempDir.
	profile, err := os.MkdirTemp("", "pennant-chromium-")
	b.must(err)
	b.t.Cleanup(func() { _ = os.RemoveAll(profile) })
	args := []string{
		"--headless", "--remote-debugging-pipe", "--user-data-dir=" + profile, "--hide-scrollbars", "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	requests, to, err := os.Pipe()
	b.must(err)
	from, answers, err := os.Pipe()
	b.must(err)
	ctx, kill := context.WithCancel(context.WithoutCancel(b.t.Context()))
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.ExtraFiles = []*os.File{requests, answers}
	b.to, b.from, b.answers = to, from, bufio.NewReader(from)
	b.t.Cleanup(func() {
		// Chromium ends when its pipe does.
		_ = to.Close()
		defer time.AfterFunc(10*time.Second, kill).Stop()
		_, _ = cmd.Wait(), from.Close()
		for _, complaint := range b.complaints {
			b.t.Errorf("the browser complains: %s", complaint)
		}
	})
	b.must(errors.Join(cmd.Start(), requests.Close(), answers.Close()))
}

func (b *Tab) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *Tab) send(method, params string, args ...any) {
	b.t.Helper()
	b.must(b.call(method, json.RawMessage(fmt.Sprintf(params, args...)), nil))
}

// Resize sets the size of the window.
func (b *Tab) Resize(width, height int) {
	b.t.Helper()
	b.send("Emulation.setDeviceMetricsOverride", `{"width":%d,"height":%d,"deviceScaleFactor":1,"mobile":false}`, width, height)
}

// Prefer sets the user's colour scheme: light or dark.
func (b *Tab) Prefer(scheme string) {
	b.t.Helper()
	b.send("Emulation.setEmulatedMedia", `{"features":[{"name":"prefers-color-scheme","value":%q}]}`, scheme)
}

// Open returns when the page has loaded.
func (b *Tab) Open(address string) {
	b.t.Helper()
	b.Eval("window.left = true")
	b.send("Page.navigate", `{"url":%q}`, address)
	b.Wait(`!window.left && document.readyState == "complete"`, "true")
}

// Press presses keys in turn: Tab, Enter, an arrow such as ArrowLeft, or a character.
func (b *Tab) Press(keys ...string) {
	b.t.Helper()
	codes := map[string]int{"Tab": 9, "Enter": 13, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
	for _, key := range keys {
		text := key
		if codes[key] != 0 {
			text = map[string]string{"Enter": "\r"}[key]
		}
		b.send("Input.dispatchKeyEvent", `{"type":"keyDown","key":%q,"text":%q,"windowsVirtualKeyCode":%d}`, key, text, codes[key])
		b.send("Input.dispatchKeyEvent", `{"type":"keyUp","key":%q,"windowsVirtualKeyCode":%d}`, key, codes[key])
	}
}

// Type presses the key of each character.
func (b *Tab) Type(text string) {
	b.t.Helper()
	b.Press(strings.Split(text, "")...)
}

// Eval returns the value of a JavaScript expression as a string.
func (b *Tab) Eval(expression string) string {
	b.t.Helper()
	value, err := b.eval(expression)
	b.must(err)
	return value
}

func (b *Tab) eval(expression string) (string, error) {
	var answer struct {
		Result           struct{ Value string }
		ExceptionDetails *exception
	}
	if err := b.call("Runtime.evaluate", map[string]string{"expression": "String(" + expression + ")"}, &answer); err != nil {
		return "", err
	} else if answer.ExceptionDetails != nil {
		return "", errors.New(answer.ExceptionDetails.Exception.Description)
	}
	return answer.Result.Value, nil
}

// Wait waits until an expression has a value.
func (b *Tab) Wait(expression, want string) {
	b.t.Helper()
	sandboxtest.Eventually(b.t, expression, func() error {
		got, err := b.eval(expression)
		if err == nil && got != want {
			return fmt.Errorf("it is %q, not %q", got, want)
		}
		return err
	})
}

// WaitText waits until the elements that a CSS selector finds show all of texts, whatever the spacing.
func (b *Tab) WaitText(selector string, texts ...string) {
	b.t.Helper()
	sandboxtest.Eventually(b.t, "the text of "+selector, func() error {
		shown, err := b.eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.innerText ?? e.textContent).join(" ")`, selector))
		shown = strings.Join(strings.Fields(shown), " ")
		for _, text := range texts {
			if err == nil && !strings.Contains(shown, text) {
				return fmt.Errorf("%q is not in %q", text, shown)
			}
		}
		return err
	})
}

// Screenshot saves the whole page as NAME.png in $PENNANT_SCREENSHOTS, if that is set.
func (b *Tab) Screenshot(name string) {
	b.t.Helper()
	folder := os.Getenv(screenshotsVariable)
	if folder == "" {
		return
	}
	var shot struct{ Data []byte }
	clip := b.Eval("JSON.stringify({x: 0, y: 0, scale: 1, width: innerWidth, height: document.documentElement.scrollHeight})")
	b.must(b.call("Page.captureScreenshot", json.RawMessage(`{"captureBeyondViewport":true,"clip":`+clip+`}`), &shot))
	b.must(os.WriteFile(filepath.Join(folder, name+".png"), shot.Data, 0o600))
}
