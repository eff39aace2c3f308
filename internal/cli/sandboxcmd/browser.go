//go:build unix

package sandboxcmd

import (
	"context"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/term"
)

// atDesktop reports whether somebody is watching who can be shown a window.
// Without a display, xdg-open would start a text browser in the terminal.
func atDesktop(out io.Writer) bool {
	file, isFile := out.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd())) &&
		(runtime.GOOS == "darwin" || os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "")
}

// openBrowser ignores failure, since the address is printed too.
func openBrowser(ctx context.Context, address string) {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	cmd := exec.CommandContext(context.WithoutCancel(ctx), opener, address)
	// Ctrl-C is for the sandbox, and not for the user's browser.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	go func() { _ = cmd.Run() }()
}
