package compile

import (
	"encoding/json"
	"fmt"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/manifest"
)

// checks returns the owner's checks that gate one feature.
func (i *instance) checks(feature libv1.FeatureID) (checks assignment.Checks, err error) {
	addons := i.owner.addons
	for _, list := range []struct {
		from []libv1.Check
		to   *[]assignment.Check
	}{
		{addons.PreDeployChecks, &checks.PreDeploy},
		{addons.ValidateHealths, &checks.Health},
		{addons.PreDeleteChecks, &checks.PreDelete},
		{addons.PostDeleteChecks, &checks.PostDelete},
	} {
		for _, check := range list.from {
			if check.FeatureID != feature {
				continue
			}
			if err := i.confineChecks(); err != nil {
				return assignment.Checks{}, err
			}
			job, err := i.jobManifest(check.JobCheck)
			if err != nil {
				return assignment.Checks{}, fmt.Errorf("check %s: %w", check.Name, err)
			}
			*list.to = append(*list.to, assignment.Check{Check: check, Job: job, User: i.owner.userOn(i.target.id), Guarded: i.guard() != nil})
		}
	}
	return checks, nil
}

func (i *instance) jobManifest(check *libv1.JobCheck) (json.RawMessage, error) {
	if check == nil {
		return nil, nil
	}
	ref, err := i.locateForTarget(check.JobRef.Kind, check.JobRef.Namespace, check.JobRef.Name, i.target.Namespace)
	if err != nil {
		return nil, err
	}
	data, err := i.sourceData(ref, false)
	if err != nil {
		return nil, err
	}
	var documents []manifest.Document
	for _, file := range data.files {
		parsed, err := manifest.Parse(file.Data)
		if err != nil {
			return nil, fmt.Errorf("%s, key %s: %w", ref, file.Path, err)
		}
		documents = append(documents, parsed...)
	}
	if len(documents) != 1 || documents[0].Kind != "Job" {
		return nil, fmt.Errorf("%s must hold one Job and nothing else", ref)
	}
	return documents[0].JSON, nil
}
