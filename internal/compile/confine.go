package compile

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/netguard"
)

const (
	// storedPrefix starts the names of what the hub keeps beside a cluster, and storedTypePrefix the types of its Secrets.
	storedPrefix     = "pennant-"
	storedTypePrefix = "pennant.dev/"
	// clusterAPISecret is the type of a Cluster API cluster's kubeconfig and authorities.
	clusterAPISecret corev1.SecretType = "cluster.x-k8s.io/secret"
)

// home is the only namespace of the management cluster that the owner may read. It is empty if there is no limit.
func (o *Owner) home() string { return cmp.Or(o.Ref.Namespace, o.Tenant.Namespace) }

// confineRead returns nil if the owner may read an object of the management cluster.
func (i *instance) confineRead(ref assignment.Ref) error {
	switch home := i.owner.home(); {
	case home == "":
		return nil
	case ref.Namespace != home:
		return i.outside(ref)
	case ref.Kind != libv1.SecretKind:
		return nil
	}
	kind := i.secretType(ref)
	if holdsHubsRights(kind) {
		return fmt.Errorf("%s has type %s, which no Profile and no tenant may read", ref, kind)
	}
	if i.owner.isTenants() && (kind == clusterAPISecret || i.clusterWithKubeconfig(ref) != nil) {
		return fmt.Errorf("%s holds a cluster's credentials, which no tenant may read", ref)
	}
	return nil
}

// secretType returns the type of a Secret of the management cluster, if it exists.
func (p *pass) secretType(ref assignment.Ref) corev1.SecretType {
	if secret := p.unpinned().Data(ref); secret != nil {
		return secret.secretType
	}
	return ""
}

// readObject spares the hub a look beyond the owner's namespace. Sources
// are known to be namespaced, are followed for everybody, and may be pinned.
func (i *instance) readObject(kind schema.GroupVersionKind, key types.NamespacedName) (Object, error) {
	isSource := kind.Group == sourcev1.GroupVersion.Group || (kind.Group == "" && (kind.Kind == libv1.ConfigMapKind || kind.Kind == libv1.SecretKind))
	if scoped, ok := i.unpinned().(ScopedInputs); ok && i.owner.home() != "" && !isSource {
		return scoped.NamespacedObject(kind, key)
	}
	return i.inputs.Object(kind, key)
}

// unpinned returns Inputs whose reads become no part of a promotion's revision.
func (p *pass) unpinned() Inputs {
	if pinned, ok := p.inputs.(*pinnedInputs); ok {
		return pinned.Inputs
	}
	return p.inputs
}

func (i *instance) outside(ref assignment.Ref) error {
	reader := "this Profile"
	if i.owner.Ref.Namespace == "" {
		reader = "tenant " + i.owner.Tenant.String()
	}
	return fmt.Errorf("%s is outside namespace %s, the only one that %s may read", ref, i.owner.home(), reader)
}

func holdsHubsRights(kind corev1.SecretType) bool {
	return kind == corev1.SecretTypeServiceAccountToken || strings.HasPrefix(string(kind), storedTypePrefix)
}

// confineRedirect is confineRead for the Secret by which a HelmRelease names its
// cluster. That is never read: a tenant's right to the cluster is its RoleRequest.
func (i *instance) confineRedirect(secret assignment.Ref) error {
	if own := i.owner.Ref.Namespace; own != "" && secret.Namespace != own {
		return i.outside(secret)
	}
	return nil
}

// confineUnits returns nil if the owner may have each unit executed where it is placed.
func (i *instance) confineUnits(units []placed) (err error) {
	for _, u := range units {
		if u.executor != management() {
			err = i.requireGrant(i.owner.Tenant, i.cluster(u.executor))
		} else if i.owner.Ref.Namespace != "" && u.Missing == "" {
			err = i.confineOnHub(u)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// confineOnHub judges what a Profile deploys to the management cluster. The
// agent keeps that within the Profile's namespace, since it knows each kind's scope.
func (i *instance) confineOnHub(u placed) error {
	items, err := i.readItems(u.Content)
	if err != nil {
		return err
	}
	for _, item := range items {
		if item.Release != nil {
			return errors.New("a Profile cannot run a chart on the management cluster, where it is confined to its namespace")
		}
		// A tenant acts with its own rights. Anybody else would act with the hub's.
		if !i.owner.isTenants() {
			err = i.requireInert(item)
		} else if isHelmRelease(item) {
			err = errors.New("a Profile cannot have Flux run a chart on the management cluster; the builtin engine can send it to the cluster that spec.kubeConfig names")
		}
		if err != nil {
			return fmt.Errorf("%s: %s %s: %w", place(u.Source, item.File), item.Kind, item.Name, err)
		}
	}
	return nil
}

// requireInert returns nil for mere data. Any other kind may have a controller that acts beyond the namespace.
func (i *instance) requireInert(item assignment.Item) error {
	if item.APIVersion != "v1" || (item.Kind != libv1.ConfigMapKind && item.Kind != libv1.SecretKind) {
		return errors.New("without tenant labels, a Profile may create only ConfigMaps and Secrets on the management cluster, and only in its own namespace")
	}
	if item.Kind == libv1.ConfigMapKind {
		return nil
	}
	var secret unstructured.Unstructured
	if secret.UnmarshalJSON(item.Object) != nil {
		return errors.New("it is not an object")
	}
	kind, _, _ := unstructured.NestedString(secret.Object, "type")
	ref := assignment.Ref{Kind: item.Kind, Namespace: i.owner.Ref.Namespace, Name: item.Name}
	switch written, existing := corev1.SecretType(kind), i.secretType(ref); {
	case holdsHubsRights(written) || written == clusterAPISecret:
		return fmt.Errorf("a Profile may not create a Secret of type %s on the management cluster", written)
	case holdsHubsRights(existing) || existing == clusterAPISecret:
		return fmt.Errorf("it exists with type %s, which a Profile may not overwrite", existing)
	case strings.HasPrefix(item.Name, storedPrefix) || i.clusterWithKubeconfig(ref) != nil:
		return errors.New("a Profile may not write a Secret that the hub relies on: a cluster's kubeconfig, or one whose name starts with " + storedPrefix)
	}
	return nil
}

// confineChecks returns nil if the owner may have checks run on its target.
func (i *instance) confineChecks() error {
	if i.owner.Ref.Namespace != "" && i.target.id == management() {
		return errors.New("a Profile cannot run checks on the management cluster, where it is confined to its namespace")
	}
	return i.requireGrant(i.owner.Tenant, i.target)
}

// guard returns what the owner's URLs have to pass. It is nil if they may lead anywhere.
func (i *instance) guard() *netguard.Guard {
	if i.owner.home() == "" {
		return nil
	}
	return &netguard.Guard{Allowed: i.options.InternalHosts}
}

// artifactGuard is guard for the artifact of a Flux source, whose URL is in a status
// that the owner's author may be able to write. Flux serves every namespace's to anybody.
func (i *instance) artifactGuard(ref assignment.Ref, address string) (*netguard.Guard, error) {
	guard := i.guard()
	if parsed, err := url.Parse(address); guard != nil && err == nil && i.options.ArtifactHosts.Lists(parsed.Hostname()) {
		folder := path.Join("/", strings.ToLower(ref.Kind), ref.Namespace, ref.Name)
		if path.Clean(parsed.Path) != parsed.Path || path.Dir(parsed.Path) != folder {
			return nil, fmt.Errorf("%s names an artifact outside its own folder, %s", ref, folder)
		}
		return nil, nil
	}
	return guard, nil
}
