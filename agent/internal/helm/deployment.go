package helm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"sync"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"helm.sh/helm/v4/pkg/action"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	helmkube "helm.sh/helm/v4/pkg/kube"
	"helm.sh/helm/v4/pkg/release/common"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/pennant-fleet/pennant/internal/release"
)

// deployment is one attempt to bring a release to its wanted state.
type deployment struct {
	*session
	engine      *Engine
	release     *release.Release
	archive     []byte
	chartDigest string
	// chart is for reading only. A release that is as wanted never loads it.
	chart func() (*chartv2.Chart, error)
}

func newDeployment(e *Engine, s *session, r *release.Release, archive []byte) *deployment {
	s.client.Namespace = r.Spec.TargetNamespace
	s.client.exclusions = r.Options.DriftExclusions
	s.client.removeCRDs = r.Options.RemoveCRDs
	return &deployment{
		session:     s,
		engine:      e,
		release:     r,
		archive:     archive,
		chartDigest: chartDigest(archive, r.Options),
		chart:       sync.OnceValues(func() (*chartv2.Chart, error) { return loadChart(archive, r.Options) }),
	}
}

func (d *deployment) ensure(ctx context.Context) ([]*unstructured.Unstructured, error) {
	h, err := d.history()
	if err != nil {
		return nil, err
	}
	next, err := d.choose(h)
	if err != nil {
		return nil, err
	}
	if next != stepNone {
		h, err = d.attempt(ctx, h, next)
	} else if isOwn(h.last()) {
		// The attempt that succeeded may have been cut off before it had tidied.
		err = d.deleteStrays(h.failedSinceSuccess(), history{h.last()})
	}
	if err != nil {
		return nil, err
	}
	if err := d.clearTally(ctx, h); err != nil {
		return nil, err
	}
	return d.objects(h.last())
}

// attempt takes the step, and deals with its outcome. It returns the history after a success.
func (d *deployment) attempt(ctx context.Context, h history, next step) (history, error) {
	past, err := d.loadTally(h)
	if err != nil {
		return nil, err
	}
	if past.exhausted {
		return nil, past.giveUp(errors.New(past.cause))
	}
	if err := d.unlock(h); err != nil {
		return nil, err
	}

	h, err = d.act(ctx, h, next, past)
	// An attempt that stopped short of making a revision has nothing to count or undo.
	if err != nil && ctx.Err() == nil && (d.secrets.created > 0 || next == stepTest) {
		err = d.remediate(ctx, next, past, err)
	}
	if d.secrets.created == 0 {
		return h, err
	}
	if err != nil {
		var unread error
		if h, unread = d.history(); unread != nil {
			return nil, err
		}
	}
	return h, errors.Join(err, d.tidy(h))
}

func (d *deployment) act(ctx context.Context, h history, next step, past tally) (history, error) {
	var verb string
	var err error
	switch next {
	case stepInstall:
		verb, err = "install", d.install(ctx, h, past)
	case stepReinstall:
		verb, err = "reinstall", d.reinstall(ctx)
	case stepTest:
		return h, d.describe("test", d.test(h.last()))
	default:
		verb, err = "upgrade to", d.upgrade(h)
	}
	if err != nil {
		return nil, d.describe(verb, err)
	}

	if h, err = d.history(); err != nil {
		return nil, err
	}
	// Helm's install only logs a failure to record its success.
	if !h.exists() || h.last().Info.Status != common.StatusDeployed {
		return nil, d.describe(verb, errors.New("the result was not recorded"))
	}
	if d.needsTest(h.last()) {
		err = d.describe("test", d.test(h.last()))
	}
	return h, err
}

func (d *deployment) describe(verb string, err error) error {
	chart, unloaded := d.chart()
	if err == nil || unloaded != nil {
		return err
	}
	if tooLarge, ok := errors.AsType[*tooLargeError](err); ok {
		err = tooLarge
	}
	return fmt.Errorf("%s chart %s %s: %w", verb, chart.Name(), chart.Metadata.Version, err)
}

// helmAction is an install or an upgrade, for real or as a rehearsal. It returns the record.
type helmAction func(action.DryRunStrategy) (any, error)

// run performs act after checking the chart, and writing the CRDs of its crds folders.
func (d *deployment) run(act helmAction, policy helmv2.CRDsPolicy, skipSchemas bool) error {
	chart, err := d.checkedChart(skipSchemas)
	if err != nil {
		return err
	}
	crds, err := d.client.dueCRDs(chart, policy)
	if err != nil {
		return err
	}
	if len(crds) > 0 {
		// CRDs precede the record, so its size must be known first. A rehearsal that
		// fails may only be missing those CRDs; if not, the real run says why.
		if rehearsed, err := act(action.DryRunServer); err == nil {
			if err := checkSize(rehearsed); err != nil {
				return err
			}
		}
		if _, err := d.client.Create(crds, helmkube.ClientCreateOptionServerSideApply(true, true)); err != nil {
			return fmt.Errorf("write CRDs: %w", err)
		}
		d.helm.Capabilities = nil
	}
	_, err = act(action.DryRunNone)
	return err
}

func (d *deployment) checkedChart(skipSchemas bool) (*chartv2.Chart, error) {
	chart, err := d.enabledChart()
	if err == nil && !skipSchemas {
		err = checkSchemas(chart)
	}
	return chart, err
}

// freshInputs returns a chart and values that Helm may change.
func (d *deployment) freshInputs() (*chartv2.Chart, map[string]any, error) {
	chart, err := loadChart(d.archive, d.release.Options)
	if err != nil {
		return nil, nil, err
	}
	values, err := chartValues(d.release)
	return chart, values, err
}

// labels returns the labels for a new record.
func (d *deployment) labels(revision int) (map[string]string, error) {
	values, err := d.release.Values()
	if err != nil {
		return nil, terminal(err)
	}
	labels := map[string]string{
		revisionLabel:   strconv.Itoa(revision),
		chartLabel:      d.chartDigest,
		valuesLabel:     digest(valuesWords(nil, values)...),
		postRenderLabel: digest(postRenderWords(d.release.Spec)...),
	}
	maps.Copy(labels, d.release.Options.Labels)
	return labels, nil
}

func (d *deployment) objects(r *record) ([]*unstructured.Unstructured, error) {
	resources, err := d.client.buildStored(r.Manifest)
	if err != nil {
		return nil, fmt.Errorf("read the manifest of revision %d: %w", r.Version, err)
	}
	objects := make([]*unstructured.Unstructured, len(resources))
	for i, info := range resources {
		objects[i] = objectOf(info)
		d.client.claim(objects[i])
	}
	return objects, nil
}
