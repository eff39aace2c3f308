//go:build unix

package shards_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/rollout"
	"github.com/pennant-fleet/pennant/internal/sharding"
)

// fleet is a World whose hub is a number of processes.
type fleet struct {
	*harness.World
	t        *testing.T
	clusters []*harness.Cluster
	// replicas holds those that run, by ID.
	replicas map[string]*replica
	nudges   int
}

type replica struct {
	*harness.Program
	id string
}

func (f *fleet) join(flags ...string) *replica {
	f.t.Helper()
	r := &replica{Program: harness.StartProgram(f.t, append(flags, "--kubeconfig", f.Hub.Server.Kubeconfig)...)}
	found := regexp.MustCompile(`replica\W+([a-z0-9]{12})`).FindStringSubmatch(r.LogLines("Sharing the clusters"))
	if found == nil {
		f.t.Fatal("the replica has not logged its ID")
	}
	r.id = found[1]
	f.replicas[r.id] = r
	return r
}

func (f *fleet) layout() (sharding.Layout, error) {
	var secret corev1.Secret
	if err := f.Hub.Client.Get(context.Background(), client.ObjectKey{Namespace: names.SystemNamespace, Name: sharding.LayoutName}, &secret); err != nil {
		return sharding.Layout{}, err
	}
	document, err := sharding.LayoutFormat().Open(context.Background(), secret.Data, nil, nil)
	return sharding.LayoutOf(document), err
}

// settle returns when exactly the replicas that run share the clusters, and each has compiled its own.
func (f *fleet) settle(owner string) (layout sharding.Layout) {
	f.t.Helper()
	f.Eventually("the replicas to share the clusters", func() (err error) {
		if layout, err = f.layout(); err != nil {
			return err
		}
		var serving []string
		for _, r := range layout.Serving.Replicas {
			serving = append(serving, r.ID)
		}
		if want := slices.Sorted(maps.Keys(f.replicas)); layout.Next != nil || f.replicas[layout.Leader] == nil || !slices.Equal(serving, want) {
			return fmt.Errorf("%s leads %q, and %q run", layout.Leader, serving, want)
		}
		return nil
	})
	f.awaitCompiled(owner)
	return layout
}

// awaitCompiled changes an annotation that changes no Assignment. Status names it once every cluster has been compiled with it.
func (f *fleet) awaitCompiled(owner string) {
	f.t.Helper()
	f.nudges++
	f.Hub.Annotate(owner, names.GuardPercentAnnotation, strconv.Itoa(50+f.nudges))
	f.Hub.Wait(owner, func(object *unstructured.Unstructured) error {
		if !rollout.Observed(object, &f.Status(owner).RolloutStatus) {
			return errors.New("its status is of earlier annotations")
		}
		return nil
	})
}

// awaitMetric waits for the leader to serve that line.
func (f *fleet) awaitMetric(line string) {
	f.t.Helper()
	f.Eventually("the metric "+line, func() error {
		layout, err := f.layout()
		f.Must(err)
		request, err := http.NewRequestWithContext(f.t.Context(), http.MethodGet, f.replicas[layout.Leader].MetricsURL, http.NoBody)
		f.Must(err)
		response, err := http.DefaultClient.Do(request)
		f.Must(err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if f.Must(err); !strings.Contains(string(body), "\n"+line+"\n") {
			return errors.New("it is not served")
		}
		return nil
	})
}

func holder(layout sharding.Layout, c *harness.Cluster) string {
	return layout.Serving.Holder(assignment.ClusterOf(c.Key))
}

// assignments remembers all of them, the management cluster's included.
func (f *fleet) assignments() *harness.Snapshot {
	f.t.Helper()
	var refs []string
	for _, c := range append(slices.Clone(f.clusters), f.Management()) {
		refs = append(refs, "Secret/"+c.Key.Namespace+"/"+names.Assignment(c.Key.Name))
	}
	return f.Hub.Snapshot(refs...)
}

// documents returns the name and version of each Secret through which the replicas work together.
func (f *fleet) documents() (versions []string) {
	f.t.Helper()
	for _, secret := range f.Hub.List("Secret", client.InNamespace(names.SystemNamespace), client.MatchingFields{"type": string(sharding.SecretType)}) {
		versions = append(versions, secret.GetName()+" "+secret.GetResourceVersion())
	}
	return versions
}

// awaitQuiet returns once the leader's Lease has been renewed twice while no document was written.
func (f *fleet) awaitQuiet() {
	f.t.Helper()
	var last []string
	renewals := map[string]bool{}
	f.Eventually("the replicas to fall quiet", func() error {
		if now := f.documents(); !slices.Equal(now, last) {
			last = now
			clear(renewals)
		}
		if renewals[f.Hub.Field("Lease/"+names.SystemNamespace+"/pennant-hub", ".spec.renewTime")] = true; len(renewals) < 3 {
			return fmt.Errorf("they keep writing %q", last)
		}
		return nil
	})
}

// publish has a source yield a ConfigMap for each cluster, named <source>-<cluster>.
func (f *fleet) publish(source, value string) {
	f.t.Helper()
	f.Source(source, harness.ConfigMap(source+"-{{ .Cluster.metadata.name }}", value), names.TemplateAnnotation)
}

// values returns what each cluster has from a source, with "-" for nothing.
func (f *fleet) values(source string) string {
	var values []string
	for _, c := range f.clusters {
		value := "-"
		if object, err := c.Find("ConfigMap/" + source + "-" + c.Key.Name); err == nil {
			value, _, _ = unstructured.NestedString(object.Object, "data", "value")
		}
		values = append(values, value)
	}
	return strings.Join(values, " ")
}

func (f *fleet) waitValues(source, want string) {
	f.t.Helper()
	f.Eventually(source+" to be "+want, func() error {
		if got := f.values(source); got != want {
			return fmt.Errorf("it is %s", got)
		}
		return nil
	})
}

func (f *fleet) waitEverywhere(source, value string) {
	f.t.Helper()
	f.waitValues(source, strings.Join(slices.Repeat([]string{value}, len(f.clusters)), " "))
}

func (f *fleet) record(source string) (recordings []*harness.Recording) {
	f.t.Helper()
	for _, c := range f.clusters {
		recordings = append(recordings, c.Record("ConfigMap/"+source+"-"+c.Key.Name))
	}
	return recordings
}

func (f *fleet) waitRollout(owner, what string, holds func(libv1.Rollout) bool) libv1.Rollout {
	f.t.Helper()
	return f.WaitStatus(owner, func(s *harness.Status) error {
		if !holds(s.Rollout) {
			return fmt.Errorf("want %s, and the rollout is %+v", what, s.Rollout)
		}
		return nil
	}).Rollout
}
