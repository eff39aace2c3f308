// Package nodes draws facts from a cluster's Nodes without holding them. It
// asks for one Node of each kind, and then watches for Nodes of any other
// kind. At rest those watches match nothing, whatever the size of the cluster.
package nodes

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/facts"
	"github.com/pennant-fleet/pennant/internal/kube"
)

// uninitializedTaint is on a Node until its cloud has set its provider and region.
const uninitializedTaint = "node.cloudprovider.kubernetes.io/uninitialized"

// Survey is one look at the Nodes.
type Survey struct {
	Facts libv1.ClusterFacts

	// novel selects the Nodes that would add to the facts.
	novel []string
	// unfinished is a Node that may tell more once it changes.
	unfinished *corev1.Node
}

// Look surveys the Nodes with a few requests for one Node each.
func Look(ctx context.Context, client corev1client.NodeInterface) (*Survey, error) {
	s := &Survey{}
	architectures, err := s.distinct(ctx, client, corev1.LabelArchStable, facts.MaxArchitectures)
	if err != nil || len(architectures) == 0 {
		return s, err
	}
	// A second region is enough to know that the cluster has none.
	regions, err := s.distinct(ctx, client, corev1.LabelTopologyRegion, 2)
	found := libv1.ClusterFacts{Architectures: architectures}
	if len(regions) == 1 {
		found.Region = regions[0]
	}
	s.Facts = facts.Learn(s.Facts, found)
	return s, err
}

// distinct returns the values of a label, up to a limit.
func (s *Survey) distinct(ctx context.Context, client corev1client.NodeInterface, label string, limit int) (values []string, err error) {
	for selector := label; len(values) < limit; selector = label + "," + label + " notin (" + strings.Join(values, ",") + ")" {
		node, err := first(ctx, client, selector)
		if err != nil {
			return nil, err
		}
		if node == nil {
			s.novel = append(s.novel, selector)
			break
		}
		values = append(values, node.Labels[label])
		s.Facts = facts.Learn(s.Facts, facts.OfNode(node))
		if slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == uninitializedTaint }) {
			s.unfinished = node
		}
	}
	return values, nil
}

func first(ctx context.Context, client corev1client.NodeInterface, selector string) (*corev1.Node, error) {
	options := metav1.ListOptions{LabelSelector: selector, Limit: 1}
	for {
		list, err := client.List(ctx, options)
		switch {
		case err != nil:
			return nil, fmt.Errorf("listing Nodes: %w", err)
		case len(list.Items) > 0:
			return &list.Items[0], nil
		case list.Continue == "":
			return nil, nil
		}
		options.Continue = list.Continue
	}
}

// AwaitChange returns when another Look may find more, or ctx ends.
func (s *Survey) AwaitChange(ctx context.Context, watcher *kube.Watcher) {
	changed := make(chan struct{}, 1)
	watch := func(query kube.Query) *kube.Subscription {
		query.GVK, query.MetadataOnly = corev1.SchemeGroupVersion.WithKind("Node"), true
		return watcher.SubscribeFresh(query, func(string, string) {
			select {
			case changed <- struct{}{}:
			default:
			}
		})
	}
	// Each watch comes with the resourceVersion of the one Node that it should find, if any.
	expected := map[*kube.Subscription]string{}
	for _, selector := range s.novel {
		expected[watch(kube.Query{LabelSelector: selector})] = ""
	}
	if s.unfinished != nil {
		expected[watch(kube.Query{Name: s.unfinished.Name})] = s.unfinished.ResourceVersion
	}
	defer func() {
		for subscription := range expected {
			subscription.Close()
		}
	}()
	for !differs(expected) {
		select {
		case <-ctx.Done():
			return
		case <-changed:
		}
	}
}

func differs(expected map[*kube.Subscription]string) bool {
	for subscription, want := range expected {
		found, err := subscription.List()
		got := ""
		if len(found) > 0 {
			got = found[0].GetResourceVersion()
		}
		if err == nil && got != want {
			return true
		}
	}
	return false
}
