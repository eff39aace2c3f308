package stories

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/join"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/sandbox/chartrepo"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
	"github.com/pennant-fleet/pennant/internal/scheme"
)

// Installer runs the HelmRelease pennant-system/pennant in one cluster.
type Installer struct {
	// Cluster is an administrator's client there.
	Cluster client.Reader
	// Apply returns when the HelmRelease among the manifests has been reconciled.
	Apply func(manifests string)
	// Remove deletes the HelmRelease.
	Remove func()
}

// InstallWithFlux runs examples/install-with-flux, with the real chart.
func InstallWithFlux(t *testing.T, w *harness.World, installer Installer) {
	manifests := load(t, w, "install-with-flux", "").files["flux/pennant.yaml"]
	hub := client.ObjectKey{Namespace: names.SystemNamespace, Name: "pennant-hub"}
	versions := []string{"0.1.0", "0.2.0"}
	for _, version := range versions {
		publishOwnChart(t, w, version)
	}
	for _, version := range versions {
		installer.Apply(edit(t, manifests, "version: 0.1.0", "version: "+version))
		w.Eventually("the hub of version "+version, func() error {
			var deployment appsv1.Deployment
			if err := installer.Cluster.Get(t.Context(), hub, &deployment); err != nil {
				return err
			}
			if image := deployment.Spec.Template.Spec.Containers[0].Image; image != "registry.example.com/pennant-hub:v"+version {
				return fmt.Errorf("its image is %s", image)
			}
			return nil
		})
	}

	installer.Remove()
	w.Eventually("the hub to go", func() error {
		if err := installer.Cluster.Get(t.Context(), hub, &appsv1.Deployment{}); !apierrors.IsNotFound(err) {
			return errors.Join(errors.New("it may still be there"), err)
		}
		return nil
	})
	crd := metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"}}
	w.Must(installer.Cluster.Get(t.Context(), client.ObjectKey{Name: "clusterprofiles.config.projectsveltos.io"}, &crd))
	if crd.DeletionTimestamp != nil {
		t.Errorf("the CRD %s goes with the release", crd.Name)
	}
}

func publishOwnChart(t *testing.T, w *harness.World, version string) {
	chart := chartrepo.Chart{Name: "pennant", Version: version, Files: map[string]string{}}
	folder := os.DirFS("../../config/chart")
	w.Must(fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(folder, path)
		chart.Files[path] = string(data)
		return err
	}))
	chart.Files["Chart.yaml"] = edit(t, chart.Files["Chart.yaml"], "appVersion: devel", "appVersion: v"+version)
	w.Must(w.Fleet.Charts.Publish(chart))
}

// BuiltinInstaller has Pennant's own engine play Flux's part, in a new and empty cluster.
func BuiltinInstaller(t *testing.T, w *harness.World) Installer {
	const profile = "ClusterProfile/$NS-pennant"
	cluster := sandboxtest.Cluster(t)
	cluster.SimulateWorkloads(t.Context())
	api, err := client.New(cluster.Config, client.Options{Scheme: scheme.New()})
	w.Must(err)
	kubeconfig, err := os.ReadFile(cluster.Kubeconfig)
	w.Must(err)
	registration := join.Registration{Namespace: w.Name, Name: "new", Labels: map[string]string{"world": w.Name}}
	w.Must(join.Push(t.Context(), w.Hub.Client, registration, kubeconfig))
	w.Hub.Annotate("SveltosCluster/new", "pennant.dev/helm-engine", "builtin")
	return Installer{
		Cluster: api,
		Apply: func(manifests string) {
			w.Source("pennant", manifests)
			w.WaitReady(w.ClusterProfile("pennant", harness.PolicyRefs("pennant")))
		},
		Remove: func() {
			w.Hub.Delete(profile)
			w.Hub.WaitAbsent(profile)
			w.Hub.Delete("SveltosCluster/new")
		},
	}
}
