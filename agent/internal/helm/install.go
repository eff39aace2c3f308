package helm

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"helm.sh/helm/v4/pkg/action"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/pennant-fleet/pennant/internal/names"
)

// install makes the first revision, or another on top of a failed install.
func (d *deployment) install(ctx context.Context, h history, past tally) error {
	spec := d.release.Settings().GetInstall()
	if len(h) > 0 && !h.exists() && h.last().Info.Description == purging {
		if err := d.deleteRecords(h); err != nil {
			return err
		}
		h = nil
	}
	if len(h) > 0 && !h.exists() && !spec.Replace {
		return fmt.Errorf("release %s was uninstalled with its history kept; set replace among the install options to use the name again", d.ref)
	}
	if every := d.release.Options.RecoverAfterFailures; every > 0 && past.failures > 0 && past.failures%every == 0 && h.neverDeployed() {
		if err := d.purge(ctx); err != nil {
			return fmt.Errorf("start afresh after %d failures: %w", past.failures, err)
		}
		h = nil
	}

	policy := cmp.Or(spec.CRDs, helmv2.Create)
	if spec.CRDs == "" && spec.SkipCRDs {
		policy = helmv2.Skip
	}
	d.secrets.prepare = func() error { return d.createNamespaces(ctx) }
	return d.run(d.installAction(h.nextRevision(), !spec.DisableTakeOwnership), policy, spec.DisableSchemaValidation)
}

// reinstall uninstalls only after a rehearsal has shown that the new chart renders and fits.
func (d *deployment) reinstall(ctx context.Context) error {
	chart, err := d.checkedChart(d.release.Settings().GetInstall().DisableSchemaValidation)
	if err != nil {
		return err
	}
	// Reading the CRDs makes their kinds known to the rehearsal.
	if _, err := d.client.dueCRDs(chart, helmv2.Create); err != nil {
		return err
	}
	rehearsed, err := d.installAction(1, true)(action.DryRunServer)
	if err != nil {
		return err
	}
	if err := checkSize(rehearsed); err != nil {
		return err
	}
	if err := d.purge(ctx); err != nil {
		return err
	}
	return d.install(ctx, nil, tally{})
}

func (d *deployment) installAction(revision int, takeOwnership bool) helmAction {
	return func(dryRun action.DryRunStrategy) (any, error) {
		chart, values, err := d.freshInputs()
		if err != nil {
			return nil, err
		}
		r, spec := d.release, d.release.Settings().GetInstall()
		install := action.NewInstall(d.helm)
		if install.Labels, err = d.labels(revision); err != nil {
			return nil, err
		}
		install.Labels[installLabel] = strconv.Itoa(revision)
		install.DryRunStrategy = dryRun
		install.ReleaseName, install.Namespace = r.Spec.ReleaseName, r.Spec.TargetNamespace
		install.Description, install.SubNotes = r.Options.Description, r.Options.SubNotes
		install.Replace = revision > 1
		install.SkipCRDs = true
		install.TakeOwnership = takeOwnership
		install.ServerSideApply = spec.ServerSideApply == nil || *spec.ServerSideApply
		install.ForceConflicts = install.ServerSideApply
		install.Timeout = r.Timeout(spec.Timeout)
		install.WaitStrategy = waitStrategy(spec.DisableWait, r.Settings().GetWaitStrategy())
		install.WaitForJobs = !spec.DisableWaitForJobs
		install.DisableHooks = spec.DisableHooks
		install.SkipSchemaValidation = spec.DisableSchemaValidation
		install.PostRenderer = newPostRenderer(r)
		install.PostRenderStrategy = action.PostRenderStrategy(r.Spec.PostRenderStrategy)
		return install.Run(chart, values)
	}
}

// createNamespaces replaces Helm's option, which also rewrites a namespace that exists.
func (d *deployment) createNamespaces(ctx context.Context) error {
	core, err := corev1client.NewForConfigAndClient(d.client.cluster.Config, d.client.cluster.HTTP)
	if err != nil {
		return err
	}
	wanted := map[string]bool{d.ref.Namespace: d.release.Options.CreateStorageNamespace}
	if d.release.Settings().GetInstall().CreateNamespace {
		wanted[d.release.Spec.TargetNamespace] = true
	}
	for name, create := range wanted {
		if !create {
			continue
		}
		_, err := core.Namespaces().Get(ctx, name, metav1.GetOptions{})
		if apierrors.IsForbidden(err) {
			// An identity confined to its namespace cannot read the namespace itself.
			continue
		}
		if apierrors.IsNotFound(err) {
			namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"name": name}}}
			_, err = core.Namespaces().Create(ctx, namespace, metav1.CreateOptions{FieldManager: names.HelmFieldManager})
		}
		if err != nil && !apierrors.IsAlreadyExists(err) {
			return fmt.Errorf("create namespace %s: %w", name, err)
		}
	}
	return nil
}
