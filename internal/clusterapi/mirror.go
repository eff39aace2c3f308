package clusterapi

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/kubeconfig"
	"github.com/pennant-fleet/pennant/internal/names"
)

// Annotation marks a SveltosCluster as a mirror, and holds its Record as JSON.
// An owner reference would have it collected when the Cluster moves or its CRD goes.
const Annotation = "pennant.dev/cluster-api"

const recordFormat = 1

// Record is what a mirror remembers of its Cluster.
type Record struct {
	Format int `json:"format"`
	// Version is the one in which the Cluster is read.
	Version        string    `json:"version"`
	Infrastructure Reference `json:"infrastructure,omitzero"`
	ControlPlane   Reference `json:"controlPlane,omitzero"`
	// Labels and Annotations list the keys that came from the Cluster.
	Labels      []string `json:"labels,omitempty"`
	Annotations []string `json:"annotations,omitempty"`
	// Paused is true if the mirror is paused only because the Cluster is.
	Paused bool `json:"paused,omitempty"`
	// Missing is true if the Cluster has gone without being seen to be deleted.
	Missing bool `json:"missing,omitempty"`
}

// RecordOf returns false for a SveltosCluster that is no mirror. A record that
// cannot be read comes back empty, for the next Update to replace.
func RecordOf(registration *libv1.SveltosCluster) (Record, bool) {
	text, mirrors := registration.Annotations[Annotation]
	var record Record
	if !mirrors || json.Unmarshal([]byte(text), &record) != nil || record.Format != recordFormat {
		return Record{}, mirrors
	}
	return record, true
}

func (r Record) storeIn(mirror *libv1.SveltosCluster) {
	r.Format = recordFormat
	// Strings, numbers and booleans always encode.
	text, _ := json.Marshal(r)
	metav1.SetMetaDataAnnotation(&mirror.ObjectMeta, Annotation, string(text))
}

// Registers reports whether a SveltosCluster stands for the Cluster of its name:
// as its mirror, or by using its kubeconfig.
func Registers(registration *libv1.SveltosCluster) bool {
	_, mirrors := registration.Annotations[Annotation]
	return mirrors || registration.Spec.KubeconfigName == registration.Name+kubeconfigSuffix
}

// VersionFunc returns the version in which a provider's kind is to be read, or "" if it knows none.
type VersionFunc func(schema.GroupKind) string

// Mirror returns the SveltosCluster for a Cluster, without status.
func Mirror(cluster *unstructured.Unstructured, versionOf VersionFunc) *libv1.SveltosCluster {
	mirror := &libv1.SveltosCluster{
		ObjectMeta: metav1.ObjectMeta{Namespace: cluster.GetNamespace(), Name: cluster.GetName()},
		Spec:       libv1.SveltosClusterSpec{KubeconfigName: cluster.GetName() + kubeconfigSuffix, KubeconfigKeyName: kubeconfigKey},
	}
	Update(mirror, cluster, versionOf, nil)
	return mirror
}

// Update brings a mirror in line with its Cluster, and leaves alone what others
// have put on it. The labels in claimed stay when the Cluster drops them.
func Update(mirror *libv1.SveltosCluster, cluster *unstructured.Unstructured, versionOf VersionFunc, claimed []string) {
	before, _ := RecordOf(mirror)
	record := Record{
		Version:        cluster.GroupVersionKind().Version,
		Infrastructure: withVersion(referenceIn(cluster, "infrastructureRef"), before.Infrastructure, versionOf),
		ControlPlane:   withVersion(referenceIn(cluster, "controlPlaneRef"), before.ControlPlane, versionOf),
	}

	labels := cluster.GetLabels()
	// The hub sets this one from the cluster's own answer.
	delete(labels, names.VersionLabel)
	droppable := slices.DeleteFunc(before.Labels, func(key string) bool { return slices.Contains(claimed, key) })
	record.Labels = replace(&mirror.Labels, droppable, labels)

	annotations := cluster.GetAnnotations()
	maps.DeleteFunc(annotations, func(key, _ string) bool { return !isSetting(key) })
	record.Annotations = replace(&mirror.Annotations, before.Annotations, annotations)

	switch {
	case Paused(cluster):
		record.Paused, mirror.Spec.Paused = before.Paused || !mirror.Spec.Paused, true
	case before.Paused:
		mirror.Spec.Paused = outsideWindow(&mirror.Status)
	}
	record.storeIn(mirror)
}

// MarkMissing records that a mirror's Cluster has gone.
func MarkMissing(mirror *libv1.SveltosCluster) {
	record, _ := RecordOf(mirror)
	record.Missing = true
	record.storeIn(mirror)
}

// isSetting reports whether users set an annotation on a SveltosCluster, and so may on a Cluster.
func isSetting(key string) bool {
	return slices.Contains([]string{
		names.HelmEngineAnnotation, names.WithdrawAnnotation, names.ShardKeyAnnotation, kubeconfig.ServerAnnotation, kubeconfig.TLSServerNameAnnotation,
	}, key)
}

// replace takes the old keys out of a map and puts entries in. It returns their keys.
func replace(target *map[string]string, old []string, entries map[string]string) []string {
	for _, key := range old {
		delete(*target, key)
	}
	if *target == nil && len(entries) > 0 {
		*target = map[string]string{}
	}
	maps.Copy(*target, entries)
	return slices.Sorted(maps.Keys(entries))
}

func withVersion(ref, before Reference, versionOf VersionFunc) Reference {
	if ref.Name == "" || ref.Version != "" {
		return ref
	}
	kind := ref.GroupVersionKind().GroupKind()
	if before.GroupVersionKind().GroupKind() != kind {
		before = Reference{}
	}
	ref.Version = cmp.Or(versionOf(kind), before.Version)
	return ref
}

func outsideWindow(status *libv1.SveltosClusterStatus) bool {
	return status.NextUnpause.Before(status.NextPause)
}
