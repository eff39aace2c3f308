package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"strings"
	"sync"

	"golang.org/x/sync/singleflight"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/rest"
)

// ErrKindAbsent means that the API server answered, and does not serve the kind.
var ErrKindAbsent = errors.New("the cluster does not serve this kind")

// Resource says where the API server serves a kind.
type Resource struct {
	schema.GroupVersionResource
	Namespaced bool
}

// Scope returns the namespace to use in requests: none for a cluster-scoped kind.
func (r Resource) Scope(namespace string) string {
	if !r.Namespaced {
		return ""
	}
	return namespace
}

// discovery knows the kinds of one cluster, which are the same for every user.
type discovery struct {
	api rest.Interface

	discovering singleflight.Group
	mu          sync.Mutex
	kinds       map[schema.GroupVersion]map[string]Resource
}

// Resource finds the resource of gvk. Only gvk's own group and version are
// discovered, so an unavailable aggregated API affects no other kind. A kind
// that is not in the cache is asked for again.
func (c *discovery) Resource(ctx context.Context, gvk schema.GroupVersionKind) (Resource, error) {
	if gvk.Version == "" || gvk.Kind == "" {
		return Resource{}, fmt.Errorf("%q does not name a version and a kind", describe(gvk))
	}
	c.mu.Lock()
	resource, found := c.kinds[gvk.GroupVersion()][gvk.Kind]
	c.mu.Unlock()
	if found {
		return resource, nil
	}

	kinds, err := c.discover(ctx, gvk.GroupVersion())
	if err != nil {
		return Resource{}, fmt.Errorf("discover %s: %w", gvk.GroupVersion(), err)
	}
	if resource, found = kinds[gvk.Kind]; !found {
		return Resource{}, fmt.Errorf("%s: %w", describe(gvk), ErrKindAbsent)
	}
	return resource, nil
}

// AnyVersion finds the resource of gk in some version that the cluster serves.
func (c *discovery) AnyVersion(ctx context.Context, gk schema.GroupKind) (Resource, error) {
	if gk.Group == "" {
		return c.Resource(ctx, gk.WithVersion("v1"))
	}
	if resource, found := c.cachedVersion(gk); found {
		return resource, nil
	}

	var group metav1.APIGroup
	if err := c.readDiscovery(ctx, path.Join("/apis", gk.Group), &group); err != nil {
		return Resource{}, fmt.Errorf("discover %s: %w", gk.Group, err)
	}
	failure := fmt.Errorf("%s: %w", gk, ErrKindAbsent)
	for _, served := range group.Versions {
		resource, err := c.Resource(ctx, gk.WithVersion(served.Version))
		if err == nil {
			return resource, nil
		}
		if !errors.Is(err, ErrKindAbsent) {
			failure = err
		}
	}
	return Resource{}, failure
}

// Forget drops what is cached about gv, for callers that got a 404. The
// group's other versions go too: a deleted CRD takes all of its versions along.
func (c *discovery) Forget(gv schema.GroupVersion) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.kinds, func(cached schema.GroupVersion, _ map[string]Resource) bool {
		return cached.Group == gv.Group
	})
}

func (c *discovery) cachedVersion(gk schema.GroupKind) (newest Resource, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for gv, kinds := range c.kinds {
		resource, served := kinds[gk.Kind]
		if !served || gv.Group != gk.Group {
			continue
		}
		if !found || version.CompareKubeAwareVersionStrings(gv.Version, newest.Version) > 0 {
			newest, found = resource, true
		}
	}
	return newest, found
}

// discover asks for the kinds of gv, once for all concurrent callers.
func (c *discovery) discover(ctx context.Context, gv schema.GroupVersion) (map[string]Resource, error) {
	// One caller giving up must not fail the others. The transport bounds the request.
	shared := context.WithoutCancel(ctx)
	answer := c.discovering.DoChan(gv.String(), func() (any, error) { return c.fetchKinds(shared, gv) })
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case result := <-answer:
		kinds, _ := result.Val.(map[string]Resource)
		return kinds, result.Err
	}
}

func (c *discovery) fetchKinds(ctx context.Context, gv schema.GroupVersion) (map[string]Resource, error) {
	root := "/apis"
	if gv.Group == "" {
		root = "/api"
	}
	var list metav1.APIResourceList
	if err := c.readDiscovery(ctx, path.Join(root, gv.Group, gv.Version), &list); err != nil {
		return nil, err
	}

	kinds := make(map[string]Resource, len(list.APIResources))
	for _, served := range list.APIResources {
		if isSubresource := strings.Contains(served.Name, "/"); !isSubresource {
			kinds[served.Kind] = Resource{GroupVersionResource: gv.WithResource(served.Name), Namespaced: served.Namespaced}
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.kinds[gv] = kinds
	return kinds, nil
}

// readDiscovery leaves document empty if the server has none at that path.
func (c *discovery) readDiscovery(ctx context.Context, absPath string, document any) error {
	body, err := c.api.Get().AbsPath(absPath).SetHeader("Accept", "application/json").DoRaw(ctx)
	if apierrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return json.Unmarshal(body, document)
}

func describe(gvk schema.GroupVersionKind) string {
	return gvk.GroupVersion().String() + " " + gvk.Kind
}
