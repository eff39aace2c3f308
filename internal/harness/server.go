package harness

import (
	"fmt"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
	"github.com/pennant-fleet/pennant/internal/scheme"
)

// server holds the connections to one API server that all Worlds share.
type server struct {
	cluster   *servers.Cluster
	client    client.WithWatch
	discovery *discovery.DiscoveryClient

	mu    sync.Mutex
	kinds map[string]servedKind
}

type servedKind struct {
	gvk        schema.GroupVersionKind
	namespaced bool
}

func connect(cluster *servers.Cluster) (s *server, err error) {
	config := rest.CopyConfig(cluster.Config)
	config.WarningHandler = rest.NoWarnings{}
	s = &server{cluster: cluster, kinds: map[string]servedKind{}}
	if s.client, err = client.NewWithWatch(config, client.Options{Scheme: scheme.New()}); err != nil {
		return nil, err
	}
	s.discovery, err = discovery.NewDiscoveryClientForConfig(config)
	return s, err
}

// resolve turns a reference into an empty object. A kind that is not served is NotFound.
func (s *server) resolve(ref, namespace string) (*unstructured.Unstructured, error) {
	parts := strings.Split(ref, "/")
	if len(parts) < 2 || len(parts) > 3 {
		return nil, fmt.Errorf("%q is neither Kind/name nor Kind/namespace/name", ref)
	}
	kind, err := s.kind(parts[0])
	if err != nil {
		return nil, err
	}
	if len(parts) == 3 {
		namespace = parts[1]
	}
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind.gvk)
	object.SetName(parts[len(parts)-1])
	if kind.namespaced {
		object.SetNamespace(namespace)
	}
	return object, nil
}

func (s *server) kind(name string) (servedKind, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if kind, found := s.kinds[name]; found {
		return kind, nil
	}
	// Versions come in order of preference, and the core group first.
	groups, lists, _, err := s.discovery.GroupsAndMaybeResources()
	if err != nil {
		return servedKind{}, err
	}
	s.kinds = map[string]servedKind{}
	for _, group := range groups.Groups {
		for _, version := range group.Versions {
			gv := schema.GroupVersion{Group: group.Name, Version: version.Version}
			if lists[gv] == nil {
				continue
			}
			for _, resource := range lists[gv].APIResources {
				if !strings.Contains(resource.Name, "/") {
					s.learn(servedKind{gv.WithKind(resource.Kind), resource.Namespaced})
				}
			}
		}
	}
	if kind, found := s.kinds[name]; found {
		return kind, nil
	}
	return servedKind{}, apierrors.NewNotFound(schema.GroupResource{Resource: "kind"}, name)
}

func (s *server) learn(kind servedKind) {
	for _, name := range []string{kind.gvk.Kind, kind.gvk.GroupKind().String()} {
		if _, taken := s.kinds[name]; !taken {
			s.kinds[name] = kind
		}
	}
}
