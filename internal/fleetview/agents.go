package fleetview

import (
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
)

// Agent is a cluster with the objects that describe it, which must not be changed.
type Agent struct {
	Cluster
	Registration *libv1.SveltosCluster
	// Report is empty, and not nil, before the hub has made one.
	Report *pennantv1.AgentReport
}

// Agents returns the clusters in the View's scope. If that names one, there has to be exactly one.
func (v *View) Agents() ([]Agent, error) {
	if v.scope.Name != "" {
		if _, err := v.onlyMember(); err != nil {
			return nil, err
		}
	}
	reports := map[client.ObjectKey]*pennantv1.AgentReport{}
	for _, report := range all[*pennantv1.AgentReport](v) {
		reports[client.ObjectKeyFromObject(report)] = report
	}
	var agents []Agent
	for _, cluster := range all[*libv1.SveltosCluster](v) {
		report := reports[client.ObjectKeyFromObject(cluster)]
		if report == nil {
			report = &pennantv1.AgentReport{}
		}
		agents = append(agents, Agent{Cluster: newMember(cluster, report.Status).Cluster, Registration: cluster, Report: report})
	}
	return agents, nil
}
