// Package plan says what a change to a fleet's inputs does to its clusters.
//
// The head is compiled on top of the base's bundles, as a hub would compile it.
// So the compiler itself decides what is reused, held, left or withdrawn.
package plan

import (
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/offline"
)

// formatVersion changes if a field of a Plan's JSON goes, or changes its meaning.
const formatVersion = 1

// Plan is the answer. Its JSON is documented, and holds no secret.
type Plan struct {
	FormatVersion int       `json:"formatVersion"`
	Summary       Summary   `json:"summary"`
	Holds         []Hold    `json:"holds"`
	Problems      []Problem `json:"problems"`
	// Groups has those with removals first, and then the larger ones.
	Groups []Group `json:"groups"`
}

// Summary is the blast radius. An object counts once for each cluster.
type Summary struct {
	Clusters        int `json:"clusters"`
	ClustersTouched int `json:"clustersTouched"`
	Added           int `json:"added"`
	Changed         int `json:"changed"`
	Removed         int `json:"removed"`
	Moved           int `json:"moved"`
	Left            int `json:"left"`
	Unknown         int `json:"unknown"`
	// Configured counts the profiles and triggers that apply their objects in another way.
	Configured int `json:"configured"`
	Errors     int `json:"errors"`
}

// Hold is a withdrawal that the hub's guard would keep waiting for approval.
type Hold struct {
	Owner string `json:"owner"`
	// Count and Of are clusters for a profile, and matches for a trigger.
	Count int    `json:"count"`
	Of    int    `json:"of"`
	Unit  string `json:"unit"`
}

// Problem is one message for all the clusters that it is true of.
type Problem struct {
	Severity offline.Severity     `json:"severity"`
	Owner    string               `json:"owner,omitempty"`
	Message  string               `json:"message"`
	Clusters []assignment.Cluster `json:"clusters,omitempty"`
}

// Group is the changes that exactly these clusters have in common.
type Group struct {
	Clusters []assignment.Cluster `json:"clusters"`
	Changes  []Change             `json:"changes"`
}

// Action is what happens to an object.
type Action string

const (
	// Remove deletes it.
	Remove Action = "remove"
	// Add creates it.
	Add Action = "add"
	// Update changes its fields.
	Update Action = "change"
	// Unknown may change it.
	Unknown Action = "unknown"
	// Move gives it to another owner as it is.
	Move Action = "move"
	// Leave keeps it in the cluster without an owner.
	Leave Action = "leave"
	// Configure is for a profile or trigger whose tier, sync mode, checks or the like change.
	Configure Action = "configure"
)

// Change is what happens to one object. In its texts, <cluster> and
// <namespace> stand for the name and namespace of each cluster of its group.
type Change struct {
	Action     Action `json:"action"`
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
	Owner      string `json:"owner"`
	// FormerOwner is set if it differs.
	FormerOwner string `json:"formerOwner,omitempty"`
	// Release is the Helm release that the object is part of.
	Release string `json:"release,omitempty"`
	// On is the management cluster, for an object that is deployed there on a cluster's behalf.
	On assignment.Cluster `json:"on,omitempty"`
	// Note says why the change waits, or is in doubt.
	Note   string  `json:"note,omitempty"`
	Fields []Field `json:"fields,omitempty"`
	// Object is all of an object that is new to the plan.
	Object any `json:"object,omitempty"`
}

// Field is one difference within an object.
type Field struct {
	Path string `json:"path"`
	// Line is set if Before and After are some lines of a longer text, and is where they start in the new one.
	Line int `json:"line,omitempty"`
	// Before is nil for a field that is new, and After for one that goes. Either may point to a null.
	Before *any `json:"before,omitempty"`
	After  *any `json:"after,omitempty"`
}

// HasChanges reports whether anything changes, or may.
func (p *Plan) HasChanges() bool {
	for _, problem := range p.Problems {
		if problem.Severity == offline.Unknown {
			return true
		}
	}
	return len(p.Groups) > 0
}
