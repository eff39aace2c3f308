package inputs

import "github.com/pennant-fleet/pennant/internal/assignment"

// Follow announces the changes in the report of a cluster that another replica serves, if it was ever read here.
func (in *Inputs) Follow(cluster assignment.Cluster) {
	known, _ := in.agents.byCluster.Load(cluster)
	if a, ok := known.(*agent); ok {
		a.mu.Lock()
		read := a.report != nil
		a.mu.Unlock()
		if read {
			in.Report(cluster)
		}
	}
}

// Release is Forget for a cluster that another replica serves. Other compilations may still wait for its report.
func (in *Inputs) Release(cluster assignment.Cluster) {
	if in.Cluster(cluster) == nil {
		in.agents.byCluster.Delete(cluster)
		in.inherited.Delete(cluster)
	}
	in.readers.keep(cluster, nil)
	in.revisions.SetUses(cluster, nil)
}

// Sources is equal for clusters on which the stages of promotions read the same, and empty if they read nothing.
func (in *Inputs) Sources(cluster assignment.Cluster) string { return in.revisions.UsesDigest(cluster) }
