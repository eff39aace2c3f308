package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"helm.sh/helm/v4/pkg/action"
	helmrelease "helm.sh/helm/v4/pkg/release"
	"helm.sh/helm/v4/pkg/release/common"

	"github.com/pennant-fleet/pennant/internal/release"
)

// skippedUnread is how Helm reports, as part of a success, the objects that it
// left because it could not read them.
const skippedUnread = "ownership could not be verified"

// purging describes an uninstalled release whose records were about to be deleted, and not kept.
const purging = "Uninstallation complete; deleting the records"

// purge uninstalls the release to make way for an install.
func (d *deployment) purge(ctx context.Context) error {
	removal := d.release.Removal()
	removal.KeepHistory = false
	defer func() { d.client.Namespace = d.release.Spec.TargetNamespace }()
	return d.uninstall(ctx, removal)
}

// uninstall deletes the records last, and only once the objects are gone.
func (s *session) uninstall(ctx context.Context, removal release.Removal) error {
	h, err := s.history()
	if err != nil {
		return err
	}
	if h.exists() {
		s.client.Namespace, s.client.removeCRDs = h.last().Namespace, removal.RemoveCRDs
		s.secrets.changed = true
		if err := s.deleteObjects(ctx, h, removal); err != nil {
			return fmt.Errorf("uninstall release %s: %w", s.ref, err)
		}
	}
	if removal.KeepHistory {
		return nil
	}
	return s.deleteRecords(h)
}

func (s *session) deleteObjects(ctx context.Context, h history, removal release.Removal) error {
	// Helm knows only the last manifest, which after a failed upgrade is not all that runs.
	if err := s.deleteStrays(h.with(common.StatusDeployed, common.StatusFailed), history{h.last()}); err != nil {
		return err
	}
	uninstall := action.NewUninstall(s.helm)
	uninstall.KeepHistory = true
	if !removal.KeepHistory {
		uninstall.Description = purging
	}
	uninstall.DisableHooks = removal.DisableHooks
	uninstall.DeletionPropagation = removal.DeletionPropagation
	uninstall.Timeout = removal.Timeout.Duration
	uninstall.WaitStrategy = waitStrategy(removal.DisableWait, "")
	s.client.deleteErr, s.client.waitErr = nil, nil
	response, err := uninstall.Run(s.ref.Name)
	if response == nil {
		return cmp.Or(s.client.deleteErr, err)
	}

	unfinished := cmp.Or(ctx.Err(), s.client.waitErr)
	if unfinished == nil && strings.Contains(response.Info, skippedUnread) {
		unfinished = errors.New(strings.Join(strings.Fields(response.Info), " "))
	}
	if unfinished != nil {
		return errors.Join(unfinished, s.reopen(response))
	}
	return err
}

// reopen takes back Helm's verdict that the release is uninstalled, so that the next call continues.
func (s *session) reopen(response *helmrelease.UninstallReleaseResponse) error {
	r, ok := response.Release.(*record)
	if !ok || r.Info.Status != common.StatusUninstalled {
		return nil
	}
	r.SetStatus(common.StatusUninstalling, "Some objects remain")
	return s.helm.Releases.Update(r)
}
