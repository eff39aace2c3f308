package helm

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/release/common"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/release"
)

const recordPage = 250

// Latest is what the labels of a release's last record say.
type Latest struct {
	Revision int
	Status   common.Status
}

// Exists is false for a release that has no record, or only the history of an uninstall.
func (l Latest) Exists() bool { return l.Revision > 0 && l.Status != common.StatusUninstalled }

// List returns every release in the cluster, whoever made it. It reads metadata alone, a page at a time.
func List(ctx context.Context, cluster *kube.Client) (map[release.Ref]Latest, error) {
	releases := map[release.Ref]Latest{}
	options := metav1.ListOptions{LabelSelector: "owner=helm,name,version", Limit: recordPage}
	for {
		page, err := cluster.Metadata.Resource(corev1.SchemeGroupVersion.WithResource("secrets")).List(ctx, options)
		if err != nil {
			return nil, err
		}
		for _, secret := range page.Items {
			ref := release.Ref{Namespace: secret.Namespace, Name: secret.Labels["name"]}
			if revision, err := strconv.ParseInt(secret.Labels["version"], 10, 32); err == nil && int(revision) > releases[ref].Revision {
				releases[ref] = Latest{Revision: int(revision), Status: common.Status(secret.Labels["status"])}
			}
		}
		if options.Continue = page.Continue; options.Continue == "" {
			return releases, nil
		}
	}
}

// Revision is one record of a release, opened for reading. It must be closed.
type Revision struct {
	engine  *Engine
	session *session
	record  *record
}

// Inspect reads one revision of a release, as user if that is set. Nothing that it returns writes.
func (e *Engine) Inspect(ctx context.Context, ref release.Ref, revision int, user string) (*Revision, error) {
	s, err := e.open(ctx, ref, user)
	if err != nil {
		return nil, err
	}
	found, err := s.helm.Releases.Get(ref.Name, revision)
	r, ok := found.(*record)
	if err == nil && (!ok || r.Info == nil || r.Chart == nil || r.Chart.Metadata == nil) {
		err = fmt.Errorf("a record of release %s is incomplete or of an unknown format", ref)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	s.client.Namespace = r.Namespace
	return &Revision{engine: e, session: s, record: r}, nil
}

// Close releases the connection.
func (r *Revision) Close() { r.session.close() }

// Client reaches the cluster with the identity that read the revision.
func (r *Revision) Client() *kube.Client { return r.session.client.cluster }

// Chart returns the name and version of the revision's chart.
func (r *Revision) Chart() string {
	return r.record.Chart.Name() + " " + r.record.Chart.Metadata.Version
}

// RolledBackTo returns the revision that this one restored, or 0.
func (r *Revision) RolledBackTo() int {
	if r.record.Info.RollbackRevision != 0 {
		return r.record.Info.RollbackRevision
	}
	// Helm 3 says so only in words.
	number, _ := strings.CutPrefix(r.record.Info.Description, "Rollback to ")
	revision, _ := strconv.Atoi(number)
	return revision
}

// Objects returns the revision's manifest, as Outcome does.
func (r *Revision) Objects() ([]*unstructured.Unstructured, error) {
	return (&deployment{session: r.session}).objects(r.record)
}

// Departure says in what the revision is not the wanted release. It is empty if Ensure would leave it alone.
func (r *Revision) Departure(wanted *release.Release, archive []byte) (string, error) {
	d := newDeployment(r.engine, r.session, wanted, archive)
	switch next, err := d.choose(history{r.record}); {
	case err != nil || next == stepNone || next == stepTest:
		return "", err
	case next == stepUpdateValues:
		return "other values", nil
	case r.record.Info.Status != common.StatusDeployed:
		return "status " + r.record.Info.Status.String(), nil
	}
	if same, err := d.hasChart(r.record); err != nil || same {
		return "other labels, or without its patches", err
	}
	return "chart " + r.Chart() + ", which is not the profile's", nil
}
