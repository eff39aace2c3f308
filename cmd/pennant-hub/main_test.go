//go:build unix

package main

import (
	"os"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/pennant-fleet/pennant/config/crd"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { os.Exit(harness.ProgramMain(m, main)) }

// luaProfile also shows that the process can start its workers.
const luaProfile = `
---
apiVersion: v1
kind: ConfigMap
metadata: {name: script, annotations: {projectsveltos.io/lua: "true"}}
data:
  script: 'function evaluate() return {resources = "apiVersion: v1\nkind: Namespace\nmetadata: {name: deployed}"} end'
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata: {name: script}
spec:
  clusterRefs: [{apiVersion: lib.projectsveltos.io/v1beta1, kind: SveltosCluster, namespace: mgmt, name: mgmt}]
  policyRefs: [{kind: ConfigMap, namespace: default, name: script}]
`

func TestHubNeedsOnlyTheCRDsToDeployToItsOwnCluster(t *testing.T) {
	t.Parallel()
	cluster := sandboxtest.Cluster(t)
	if err := cluster.Apply(t.Context(), crd.Manifest()+luaProfile); err != nil {
		t.Fatal(err)
	}
	api, err := kubernetes.NewForConfig(cluster.Config)
	if err != nil {
		t.Fatal(err)
	}

	hub := harness.StartProgram(t, "--kubeconfig", cluster.Kubeconfig)
	sandboxtest.Eventually(t, "the profile's Namespace", func() error {
		_, err := api.CoreV1().Namespaces().Get(t.Context(), "deployed", metav1.GetOptions{})
		return err
	})
	hub.Terminate()
}
