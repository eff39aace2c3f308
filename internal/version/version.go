// Package version says which build of Pennant is running.
package version

import (
	"runtime/debug"
	"sync"
)

// release is set by the linker: -X .../internal/version.release=v1.2.3.
var release string

// String returns the release that the binary was built as. Without one it is
// the module version that the Go toolchain recorded, or else "devel".
func String() string {
	if release != "" {
		return release
	}
	return recorded()
}

// recorded is parsed once, because the toolchain's record lists every dependency.
var recorded = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
})
