//go:build !linux

package chaos_test

import "os/exec"

func endWithParent(*exec.Cmd) {}
