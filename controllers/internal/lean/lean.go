// Package lean makes the objects in the hub's cache small. It holds a dozen
// for each cluster, and a result for each of the cluster's bundles.
package lean

import (
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/names"
)

const (
	// remembered is how long marks are offered for sharing. A cluster's objects are created, and listed, together.
	remembered = 10 * time.Minute
	// maxVariants bounds what is remembered for a cluster whose agent keeps changing its objects' marks.
	maxVariants = 4
	maxWords    = 32
)

// NewTransform returns the transform for the hub's cache. It drops managedFields, and packs
// the results of an AgentReport, which PackedResults then gives. All else reads as it is stored.
func NewTransform() toolscache.TransformFunc {
	var shared sharing
	return func(cached any) (any, error) {
		object, ok := cached.(metav1.Object)
		if !ok {
			return cached, nil
		}
		object.SetManagedFields(nil)
		shared.share(object)
		switch typed := cached.(type) {
		case *pennantv1.AgentReport:
			typed.Status.Packed, typed.Status.Bundles = PackedResults(typed), nil
		case *rbacv1.Role:
			shared.shareRules(typed)
		}
		return cached, nil
	}
}

// sharing gives the objects of one cluster the same labels, annotations and owners, where those are equal.
type sharing struct {
	mu        sync.Mutex
	since     time.Time
	byCluster map[string]*marks
	// words are the first lists of groups, resources and verbs that were seen. All agents have the same few.
	words [][]string
}

type marks struct {
	maps   []map[string]string
	owners []metav1.OwnerReference
}

func (s *sharing) share(object metav1.Object) {
	cluster := object.GetAnnotations()[names.ClusterAnnotation]
	if cluster == "" {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.since) > remembered {
		s.since, s.byCluster = time.Now(), map[string]*marks{}
	}
	known := s.byCluster[cluster]
	if known == nil {
		known = &marks{}
		s.byCluster[cluster] = known
	}
	object.SetLabels(known.equalTo(object.GetLabels()))
	object.SetAnnotations(known.equalTo(object.GetAnnotations()))
	if owners := object.GetOwnerReferences(); reflect.DeepEqual(owners, known.owners) {
		object.SetOwnerReferences(known.owners)
	} else if len(owners) > 0 {
		known.owners = owners
	}
}

func (s *sharing) shareRules(role *rbacv1.Role) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Decoding leaves room for more.
	role.Rules = slices.Clone(role.Rules)
	for i := range role.Rules {
		rule := &role.Rules[i]
		for _, list := range []*[]string{&rule.APIGroups, &rule.Resources, &rule.Verbs} {
			if at := slices.IndexFunc(s.words, func(known []string) bool { return slices.Equal(known, *list) }); at >= 0 {
				*list = s.words[at]
			} else if len(*list) > 0 && len(s.words) < maxWords {
				s.words = append(s.words, *list)
			}
		}
	}
}

func (m *marks) equalTo(entries map[string]string) map[string]string {
	if len(entries) == 0 {
		return entries
	}
	if at := slices.IndexFunc(m.maps, func(known map[string]string) bool { return maps.Equal(known, entries) }); at >= 0 {
		return m.maps[at]
	}
	if len(m.maps) < maxVariants {
		m.maps = append(m.maps, entries)
	}
	return entries
}
