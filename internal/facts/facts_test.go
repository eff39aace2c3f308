package facts_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/facts"
)

func TestProviderAndDistributionAreRecognised(t *testing.T) {
	for _, tc := range []struct{ version, providerID, label, provider, distribution string }{
		{"v1.33.2-eks-931bdca", "aws:///eu-west-1a/i-1", "", "aws", "eks"},
		{"v1.33.2-gke.1111000", "gce://shop/europe-west1-b/a", "", "gcp", "gke"},
		{"v1.33.2", "azure:///subscriptions/a", "kubernetes.azure.com/cluster", "azure", "aks"},
		{"v1.33.2", "aws:///eu-west-1a/i-1", "node.openshift.io/os_id", "aws", "openshift"},
		{"v1.33.2+k3s1", "k3s://a", "", "", "k3s"},
		{"v1.33.2+rke2r1", "hcloud://1", "", "hcloud", "rke2"},
		{"v1.33.2", "kind://docker/kind/a", "", "", "kind"},
		{"v1.33.2", "i-1", "", "", ""},
	} {
		node := &corev1.Node{Spec: corev1.NodeSpec{ProviderID: tc.providerID}}
		node.Labels = map[string]string{tc.label: ""}
		if got := facts.Learn(facts.OfVersion(tc.version), facts.OfNode(node)); got.Provider != tc.provider || got.Distribution != tc.distribution {
			t.Errorf("%+v gives %+v", tc, got)
		}
	}
}

func TestAnAgentCanOnlyAddHarmlessFacts(t *testing.T) {
	known := libv1.ClusterFacts{Provider: "aws", Distribution: "eks", Architectures: []string{"z"}}
	got := facts.Learn(known, libv1.ClusterFacts{
		Provider: "gcp", Region: "a\nkind: Secret", Architectures: []string{"{{ . }}", "", "h", "g", "g", "f", "e", "d", "c", "b", "a"},
	})
	want := libv1.ClusterFacts{Provider: "aws", Distribution: "eks", Architectures: []string{"b", "c", "d", "e", "f", "g", "h", "z"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestWhatIsGivenOutranksWhatIsObserved(t *testing.T) {
	cluster := &libv1.SveltosCluster{}
	cluster.Status.Facts = libv1.ClusterFacts{Provider: "observed", Region: "observed", Architectures: []string{"amd64", "arm64"}}
	cluster.Labels = map[string]string{"region": "label", "channel": "label"}
	cluster.Spec.Data = map[string]string{"channel": "data"}
	want := map[string]any{"provider": "observed", "region": "label", "channel": "data", "architectures": "amd64,arm64"}
	if diff := cmp.Diff(want, facts.ForTemplates(cluster)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
