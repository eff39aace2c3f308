// Package facts tells what kind of cluster a version and Nodes belong to, and
// decides how much of an agent's word on that is taken.
package facts

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
)

// MaxArchitectures is the most that are recorded for one cluster.
const MaxArchitectures = 8

// sign is a mark that a distribution leaves.
type sign struct{ mark, distribution string }

// OfVersion reads the version of an API server.
func OfVersion(version string) libv1.ClusterFacts {
	for _, s := range []sign{{"-eks-", "eks"}, {"-gke.", "gke"}, {"+k3s", "k3s"}, {"+rke2", "rke2"}, {"+k0s", "k0s"}} {
		if strings.Contains(version, s.mark) {
			return libv1.ClusterFacts{Distribution: s.distribution}
		}
	}
	return libv1.ClusterFacts{}
}

// OfNode reads the provider and the distribution, which any one Node tells.
func OfNode(node *corev1.Node) libv1.ClusterFacts {
	var found libv1.ClusterFacts
	switch scheme, _, named := strings.Cut(node.Spec.ProviderID, "://"); {
	case !named, scheme == "k3s", scheme == "rke2":
		// These two put in their own name where there is no cloud.
	case scheme == "kind":
		found.Distribution = scheme
	case scheme == "gce":
		found.Provider = "gcp"
	default:
		found.Provider = scheme
	}
	if strings.HasPrefix(node.Status.NodeInfo.OSImage, "Talos") {
		found.Distribution = "talos"
	}
	for _, s := range []sign{
		{"node.openshift.io/os_id", "openshift"}, {"kubernetes.azure.com/cluster", "aks"}, {"doks.digitalocean.com/node-id", "doks"},
		{"microk8s.io/cluster", "microk8s"}, {"minikube.k8s.io/name", "minikube"},
	} {
		if _, marked := node.Labels[s.mark]; marked {
			found.Distribution = s.distribution
			break
		}
	}
	return found
}

// Learn adds observations to what is known. Templates may choose content and
// sources by a fact, so a cluster can neither take one back nor change it, and
// each value has to be as harmless as a label's.
func Learn(known libv1.ClusterFacts, observations ...libv1.ClusterFacts) libv1.ClusterFacts {
	known.Architectures = slices.Clone(known.Architectures)
	for _, observed := range observations {
		known.Provider = cmp.Or(known.Provider, plain(observed.Provider))
		known.Region = cmp.Or(known.Region, plain(observed.Region))
		known.Distribution = cmp.Or(known.Distribution, plain(observed.Distribution))
		for _, architecture := range observed.Architectures {
			if plain(architecture) != "" && len(known.Architectures) < MaxArchitectures && !slices.Contains(known.Architectures, architecture) {
				known.Architectures = append(known.Architectures, architecture)
			}
		}
	}
	slices.Sort(known.Architectures)
	return known
}

func plain(value string) string {
	if len(validation.IsValidLabelValue(value)) > 0 {
		return ""
	}
	return value
}

// ForTemplates returns all that is known of a cluster, by name: spec.data, else
// its labels, else what was observed.
func ForTemplates(cluster *libv1.SveltosCluster) map[string]any {
	all := map[string]any{}
	observed := &cluster.Status.Facts
	for key, value := range map[string]string{
		"provider": observed.Provider, "region": observed.Region, "distribution": observed.Distribution,
		"architectures": strings.Join(observed.Architectures, ","),
	} {
		if value != "" {
			all[key] = value
		}
	}
	for _, given := range []map[string]string{cluster.Labels, cluster.Spec.Data} {
		for key, value := range given {
			all[key] = value
		}
	}
	return all
}
