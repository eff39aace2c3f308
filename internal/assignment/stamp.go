package assignment

import "github.com/pennant-fleet/pennant/internal/digest"

// Stamp is what a rollout has to know of a bundle after a restart.
type Stamp struct {
	Provenance
	// Serial counts the times that the features were replaced. It is part of the
	// bundle's revision, so that an old report never stands for a return to old content.
	Serial int64 `json:"serial,omitempty"`
	// Slot is true while the bundle counts against maxUpdate.
	Slot bool `json:"slot,omitempty"`
	// Proven is true once the features have been reported healthy. Unless the owner
	// is paced or rolls back, that is stored only when the bundle changes anyway.
	Proven bool `json:"proven,omitempty"`
	// Fallback is the last healthy revision before this one.
	Fallback *Fallback `json:"fallback,omitempty"`
}

// Provenance says what brought a bundle's features.
type Provenance struct {
	// Revision is a number in the owner's history.
	Revision int64 `json:"revision,omitempty"`
	// Spec is a digest of the owner's spec, and Layers one of each ConfigMap or Secret of values or patches.
	Spec   string            `json:"spec,omitempty"`
	Layers map[string]string `json:"layers,omitempty"`
	// Matches counts the event matches that were rendered together.
	Matches int `json:"matches,omitempty"`
}

// Fallback is an earlier state of a bundle.
type Fallback struct {
	Provenance
	Features  []Feature      `json:"features,omitempty"`
	DependsOn []Prerequisite `json:"dependsOn,omitempty"`
	// Absent is true if this part of the bundle did not exist.
	Absent bool `json:"absent,omitempty"`
}

func (s Stamp) fallbackFeatures() []Feature {
	if s.Fallback == nil {
		return nil
	}
	return s.Fallback.Features
}

// InputsDigest covers what a feature was rendered from. Unlike its revision,
// it is the same for two renders that generate different passwords.
func (f *Feature) InputsDigest() string {
	parts := []any{f.Policy, f.Checks.PreDeploy, f.Checks.Health}
	for _, u := range f.Units {
		parts = append(parts, u.ID, u.Options, u.Missing, u.Memo.Spec, u.Memo.Source, u.Memo.Values)
		for _, chart := range u.Charts {
			parts = append(parts, chart.Archive.Digest)
		}
	}
	return digest.Of(parts...)
}
