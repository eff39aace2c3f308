package fleetview

import (
	"strings"
	"unique"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// BundleKey is the key of a reported bundle, taken apart.
type BundleKey struct {
	// Owner is zero if the key is malformed.
	Owner                 assignment.Ref
	Origin, Target, Match string
}

// ParseKey reads KIND/NAMESPACE/NAME@ORIGIN[>TARGET][#MATCH]. Only the match can hold any character.
func ParseKey(text string) (key BundleKey) {
	text, key.Match, _ = strings.Cut(text, "#")
	owner, clusters, _ := strings.Cut(text, "@")
	var elsewhere bool
	if key.Origin, key.Target, elsewhere = strings.Cut(clusters, ">"); !elsewhere {
		key.Target = key.Origin
	}
	kindName, rest, _ := strings.Cut(owner, "/")
	if namespace, name, whole := strings.Cut(rest, "/"); whole {
		key.Owner = assignment.Ref{Kind: kindName, Namespace: namespace, Name: name}
	}
	return key
}

// OwnerKey returns KIND/NAME or KIND/NAMESPACE/NAME.
func OwnerKey(owner assignment.Ref) string {
	if owner.Namespace == "" {
		return owner.Kind + "/" + owner.Name
	}
	return owner.Kind + "/" + owner.Namespace + "/" + owner.Name
}

type ownerHandle = unique.Handle[assignment.Ref]

// thin cuts a report down to what queries of the whole fleet read. Nearly all bundles
// are a profile that is ready on its own cluster: of those, it returns only the owners.
func thin(report *pennantv1.AgentReport) []ownerHandle {
	own := report.Namespace + "/" + report.Name
	settled := make([]ownerHandle, 0, len(report.Status.Bundles))
	var kept []pennantv1.BundleReport
	for _, bundle := range report.Status.Bundles {
		key := ParseKey(bundle.Key)
		if bundle.State == pennantv1.StateReady && key.Owner.Kind != libv1.EventTriggerKind && key.Origin == own && key.Target == own {
			settled = append(settled, unique.Make(key.Owner))
			continue
		}
		if key.Owner.Kind != libv1.EventTriggerKind {
			bundle.Features = nil
		}
		kept = append(kept, bundle)
	}
	report.Status.Bundles, report.Status.Audit = kept, nil
	return settled
}
