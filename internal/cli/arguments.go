package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/fleetview"
)

// cluster reads [NAMESPACE/]NAME. The namespace is empty if neither the argument nor -n gives one.
func (g *globals) cluster(argument string) (types.NamespacedName, error) {
	parts := strings.Split(argument, "/")
	name := parts[len(parts)-1]
	switch {
	case len(parts) > 2 || parts[0] == "" || name == "":
		return types.NamespacedName{}, fmt.Errorf("%q is neither NAME nor NAMESPACE/NAME", argument)
	case len(parts) == 1:
		return types.NamespacedName{Namespace: g.namespaceFlag, Name: name}, nil
	case g.namespaceFlag != "" && g.namespaceFlag != parts[0]:
		return types.NamespacedName{}, fmt.Errorf("cluster %s is not in namespace %s", argument, g.namespaceFlag)
	}
	return types.NamespacedName{Namespace: parts[0], Name: name}, nil
}

// clusterToChange takes a bare name to be in the context's namespace, and never looks for it elsewhere.
func (g *globals) clusterToChange(argument string) (types.NamespacedName, error) {
	key, err := g.cluster(argument)
	key.Namespace = cmp.Or(key.Namespace, g.namespace())
	return key, err
}

// clusterInFiles takes a bare name to be where the files' objects are that name no namespace.
func (g *globals) clusterInFiles(argument string) (assignment.Cluster, error) {
	key, err := g.cluster(argument)
	key.Namespace = cmp.Or(key.Namespace, metav1.NamespaceDefault)
	return assignment.ClusterOf(key), err
}

// scope returns the clusters to look at: the one in args, or else those that -n and the selector leave.
func (g *globals) scope(selector string, args []string) (fleetview.Scope, error) {
	parsed, err := labels.Parse(selector)
	switch {
	case err != nil:
		return fleetview.Scope{}, fmt.Errorf("--selector: %w", err)
	case len(args) == 0:
		return fleetview.Scope{Namespace: g.namespaceFlag, Selector: parsed}, nil
	case selector != "":
		return fleetview.Scope{}, errors.New("give a cluster or --selector, not both")
	}
	key, err := g.cluster(args[0])
	return fleetview.Scope{Namespace: key.Namespace, Name: key.Name}, err
}
