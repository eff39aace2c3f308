package e2e_test

import (
	"testing"

	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

const (
	newerFormat = "stringData: {format: '99'}"
	firstFormat = "stringData: {format: '1'}"
)

func TestNewerAssignmentIsLeftAloneAndHoldsADeletion(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		w.Source("app", harness.ConfigMap("settings", "wanted"))
		profile := w.ClusterProfile("app", harness.PolicyRefs("app"))
		w.WaitReady(profile)
		root := "Secret/" + names.Assignment(c.Key.Name)
		w.Hub.Patch(root, newerFormat)
		deployed, stored := c.Snapshot("ConfigMap/settings"), w.Hub.Snapshot(root)
		waitComplaint(w, c)

		w.Hub.Delete(profile)
		w.WaitReason(profile, "Deleting", "format version 99")
		deployed.ExpectUntouched()
		stored.ExpectUntouched()

		w.Hub.Patch(root, firstFormat)
		w.Hub.WaitAbsent(profile)
		c.ExpectAbsent("ConfigMap/settings")
	})
}

func TestAgentThatMeetsANewerInventoryChangesNothing(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("edge", harness.Pull)
	w.Source("app", harness.ConfigMap("settings", "wanted"))
	profile := w.ClusterProfile("app", harness.PolicyRefs("app"))
	w.WaitReady(profile)
	c.StopAgent()
	root := "Secret/" + c.AgentNamespace + "/" + names.Inventory(c.Key)
	c.Patch(root, newerFormat)
	untouched := c.Snapshot("ConfigMap/settings", root)
	w.Source("app", harness.ConfigMap("settings", "next"))

	c.StartAgent()
	waitComplaint(w, c)
	w.WaitNotReady(profile, "format version 99")
	untouched.ExpectUntouched()

	c.Patch(root, firstFormat)
	c.WaitValue("settings", "next")
}

func waitComplaint(w *harness.World, c *harness.Cluster) {
	w.Eventually("the agent's complaint", func() error {
		return w.Contains(w.Hub.Field("AgentReport/"+c.Key.String(), `.status.conditions[?(@.type=="Stalled")].message`), "format version 99", "upgrade")
	})
}
