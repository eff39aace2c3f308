package helm

import (
	"errors"
	"fmt"
	"slices"

	helmkube "helm.sh/helm/v4/pkg/kube"
	"helm.sh/helm/v4/pkg/release/common"
	"helm.sh/helm/v4/pkg/storage/driver"
)

// tidy removes what only failed revisions brought, and then the oldest records.
// Helm would prune before an upgrade, and never between failed installs.
func (d *deployment) tidy(h history) error {
	if !h.exists() {
		return nil
	}
	current := history{h.last()}
	deployed := h.newest(common.StatusDeployed)
	if deployed != nil && deployed != h.last() {
		current = append(current, deployed)
	}
	// Failing to delete strays must not let the history grow without bound.
	var strayErr error
	// Without a deployed record, one that is marked as failed may be what runs.
	if d.client.ctx.Err() == nil && (deployed != nil || h.neverDeployed()) {
		strayErr = d.deleteStrays(h.with(common.StatusFailed), current)
	}

	limit := d.release.Settings().GetMaxHistory()
	if limit <= 0 || len(h) <= limit {
		return strayErr
	}
	old := slices.DeleteFunc(slices.Clone(h), func(r *record) bool { return slices.Contains(current, r) })
	return errors.Join(strayErr, d.deleteRecords(old[:min(len(old), len(h)-limit)]))
}

func (h history) with(statuses ...common.Status) history {
	return slices.DeleteFunc(slices.Clone(h), func(r *record) bool { return !slices.Contains(statuses, r.Info.Status) })
}

// failedSinceSuccess returns the failed records that directly precede the last.
func (h history) failedSinceSuccess() history {
	first := len(h) - 1
	for first > 0 && h[first-1].Info.Status == common.StatusFailed {
		first--
	}
	return h[first : len(h)-1]
}

// deleteStrays deletes the release's objects that are in a manifest of from, but in none of keep.
func (s *session) deleteStrays(from, keep history) error {
	from = slices.DeleteFunc(slices.Clone(from), func(r *record) bool {
		return slices.ContainsFunc(keep, func(kept *record) bool { return kept.Manifest == r.Manifest })
	})
	if len(from) == 0 {
		return nil
	}
	candidates, err := s.resourcesOf(from)
	if err != nil {
		return err
	}
	wanted, err := s.resourcesOf(keep)
	if err != nil {
		return err
	}
	return s.client.deleteOwn(candidates.Difference(wanted))
}

func (s *session) resourcesOf(records history) (helmkube.ResourceList, error) {
	var all helmkube.ResourceList
	for _, r := range records {
		resources, err := s.client.buildStored(r.Manifest)
		if err != nil {
			return nil, fmt.Errorf("read the manifest of revision %d: %w", r.Version, err)
		}
		all = append(all, resources.Difference(all)...)
	}
	return all, nil
}

func (s *session) deleteRecords(records history) error {
	for _, r := range records {
		if _, err := s.helm.Releases.Delete(r.Name, r.Version); err != nil && !errors.Is(err, driver.ErrReleaseNotFound) {
			return fmt.Errorf("delete the record of revision %d: %w", r.Version, err)
		}
	}
	return nil
}
