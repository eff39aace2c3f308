package compile

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pennant-fleet/pennant/internal/clusterapi"
	"github.com/pennant-fleet/pennant/template"
)

// readClusterAPI gives a mirror's templates the objects of Cluster API. One that
// cannot be read holds the templates that need it, and no others.
func (c *cluster) readClusterAPI(inputs Inputs, record clusterapi.Record) {
	readOrHold := func(ref clusterapi.Reference) Object {
		if ref.Name == "" {
			return nil
		}
		object, err := c.readReferenced(inputs, ref)
		if err != nil {
			return template.Unreadable(err)
		}
		return object
	}
	c.infrastructure, c.controlPlane = readOrHold(record.Infrastructure), readOrHold(record.ControlPlane)

	object, err := c.readReferenced(inputs, clusterapi.Reference{Group: clusterapi.Group, Version: record.Version, Kind: clusterapi.Kind, Name: c.Name})
	if err != nil {
		c.object = template.Unreadable(err)
		return
	}
	c.object = withLabels(object, c.Labels)
	// The mirror may be a moment behind.
	if clusterapi.Paused(&unstructured.Unstructured{Object: object}) && !c.Spec.Paused {
		paused := *c.SveltosCluster
		paused.Spec.Paused, c.SveltosCluster = true, &paused
	}
}

// readReferenced reads only custom resources of the cluster's namespace, so
// that whoever writes a Cluster cannot pass off a Secret as its infrastructure.
func (c *cluster) readReferenced(inputs Inputs, ref clusterapi.Reference) (Object, error) {
	key := types.NamespacedName{Namespace: c.Namespace, Name: ref.Name}
	what := ref.Kind + " " + key.String()
	switch {
	case !strings.Contains(ref.Group, ".") || strings.HasSuffix(ref.Group, ".k8s.io"):
		return nil, fmt.Errorf("%s is no object of a Cluster API provider", what)
	case ref.Version == "":
		return nil, waitingError(what + " is of a kind that is not installed")
	}
	object, err := inputs.Object(ref.GroupVersionKind(), key)
	switch {
	case errors.Is(err, ErrPending):
		return nil, pendingError("reading " + what)
	case err != nil:
		return nil, waitingError(fmt.Sprintf("%s cannot be read: %v", what, err))
	case object == nil || (&unstructured.Unstructured{Object: object}).GetNamespace() != c.Namespace:
		return nil, waitingError(what + " does not exist")
	}
	return object, nil
}

// withLabels shows templates the labels that selectors see, those of Classifiers included.
func withLabels(object Object, labels map[string]string) Object {
	metadata, _ := object["metadata"].(Object)
	labelled := unstructured.Unstructured{Object: maps.Clone(object)}
	labelled.Object["metadata"] = maps.Clone(metadata)
	labelled.SetLabels(labels)
	return labelled.Object
}
