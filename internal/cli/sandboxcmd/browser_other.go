//go:build !unix

package sandboxcmd

import (
	"context"
	"io"
)

func atDesktop(io.Writer) bool { return false }

func openBrowser(context.Context, string) {}
