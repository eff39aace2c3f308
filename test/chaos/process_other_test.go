//go:build !linux

package chaos_test

import "os/exec"

func endWithParent(*exec.Cmd) {}

func (p *process) freeze() { p.t.Error("-replicas needs Linux") }
func (*process) thaw()     {}
