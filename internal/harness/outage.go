package harness

// CutOff cuts a Proxied push cluster's link, and returns once the hub has it Down.
func (c *Cluster) CutOff() {
	c.w.t.Helper()
	c.Link.Cut()
	// Another way to connect is probed at once, which saves waiting for the next minute.
	c.w.Hub.Patch(c.Ref, "{metadata: {annotations: {pennant.dev/tls-server-name: 127.0.0.1}}, spec: {consecutiveFailureThreshold: 1}}")
	c.w.Hub.WaitField(c.Ref, ".status.connectionStatus", "Down")
}
