package compile

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/source"
)

// Object is a Kubernetes object of any kind, in JSON types.
type Object = map[string]any

// ErrPending is what Inputs answer while they cannot tell yet. Whatever
// depends on the answer stays as it was.
var ErrPending = source.ErrPending

// Inputs is all that a compilation reads. Nothing that it returns is changed.
// Methods that look up one thing return nil if it does not exist.
type Inputs interface {
	Fetcher

	// Cluster returns one registration.
	Cluster(id assignment.Cluster) *libv1.SveltosCluster
	// Clusters returns the registrations in a namespace, or in all, that selector matches.
	Clusters(namespace string, selector labels.Selector) []*libv1.SveltosCluster
	// Data returns a ConfigMap or Secret of the management cluster.
	Data(ref assignment.Ref) *Data
	// Object returns any object of the management cluster.
	Object(kind schema.GroupVersionKind, key types.NamespacedName) (Object, error)
	// Observed returns a cluster's latest answer to a watch, or ErrPending.
	Observed(cluster assignment.Cluster, watch string) (assignment.WatchState, []*eventframework.Match, error)
	// Reported returns an agent's latest result for a bundle.
	Reported(executor assignment.Cluster, key string) *pennantv1.BundleReport

	// Stored reports whether the chunks of earlier output still exist.
	Stored(content assignment.Content) bool
	// Read returns earlier output from its chunks.
	Read(content assignment.Content) ([]byte, error)
	// Run returns the result of a render. It may answer from a cache, or with
	// ErrPending while a slow one goes on in the background.
	Run(job Job) (*Render, error)
	Now() time.Time
}

// ErrClusterScoped is what ScopedInputs answer for a kind that has no namespaces.
var ErrClusterScoped = errors.New("the kind is cluster-scoped")

// ScopedInputs are Inputs that follow what they read, and can limit that for an owner that is confined.
type ScopedInputs interface {
	// NamespacedObject is Object without a look beyond the key's namespace.
	NamespacedObject(kind schema.GroupVersionKind, key types.NamespacedName) (Object, error)
}

// Fetcher gets what lives outside the management cluster. It may answer ErrPending.
type Fetcher interface {
	Chart(source.ChartRequest) (*source.Chart, error)
	Artifact(source.ArtifactRequest) (*source.Files, error)
	Remote(source.RemoteRequest) (*source.Files, error)
	// RefreshError says why the request with that key is answered with an earlier result, if it is.
	RefreshError(key string) error
}

// Job is one render. It reads nothing but what it closes over.
type Job struct {
	Owner assignment.Ref
	// Key is equal for jobs that have the same inputs.
	Key string
	// Shared is true if other clusters will ask for the same job.
	Shared bool
	Do     func(ctx context.Context) (*Render, error)
}

// Data is a ConfigMap or a Secret, prepared once for all clusters that read it.
type Data struct {
	ref         assignment.Ref
	secretType  corev1.SecretType
	annotations map[string]string
	files       []source.File // data, sorted by key
	binary      map[string][]byte
	// digest covers the content and the annotations that say how to render it.
	digest string
}

// ConfigMapData prepares a ConfigMap.
func ConfigMapData(c *corev1.ConfigMap) *Data {
	values := make(map[string][]byte, len(c.Data))
	for key, value := range c.Data {
		values[key] = []byte(value)
	}
	return newData(libv1.ConfigMapKind, &c.ObjectMeta, "", values, c.BinaryData)
}

// SecretData prepares a Secret.
func SecretData(s *corev1.Secret) *Data {
	return newData(libv1.SecretKind, &s.ObjectMeta, s.Type, s.Data, nil)
}

func newData(kind string, meta *metav1.ObjectMeta, secretType corev1.SecretType, values, binary map[string][]byte) *Data {
	d := &Data{
		ref:        assignment.Ref{Kind: kind, Namespace: meta.Namespace, Name: meta.Name},
		secretType: secretType, annotations: meta.Annotations, binary: binary,
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		d.files = append(d.files, source.File{Path: key, Data: values[key]})
	}
	d.digest = digest.Of(values, binary, switchesOf(meta.Annotations))
	return d
}

// value returns one key, from data or binaryData.
func (d *Data) value(key string) []byte {
	for _, file := range d.files {
		if file.Path == key {
			return file.Data
		}
	}
	return d.binary[key]
}

func (d *Data) values() map[string][]byte {
	values := map[string][]byte{}
	maps.Copy(values, d.binary)
	for _, file := range d.files {
		values[file.Path] = file.Data
	}
	return values
}

// switches say how a source is rendered. Only an annotation's presence counts.
type switches struct {
	Template, Instantiate, Lua bool
}

func switchesOf(annotations map[string]string) switches {
	_, template := annotations[names.TemplateAnnotation]
	_, instantiate := annotations[names.InstantiateAnnotation]
	_, lua := annotations[names.LuaAnnotation]
	return switches{Template: template, Instantiate: instantiate, Lua: lua && !template}
}

// missingError is a source that is absent or cannot be read. Unlike a failed
// render it lets the units before it apply, because they may be what creates it.
type missingError struct{ error }

func (e missingError) Unwrap() error { return e.error }

func missing(format string, args ...any) error { return missingError{fmt.Errorf(format, args...)} }

func isMissing(err error) bool {
	return errors.As(err, &missingError{}) && !errors.Is(err, ErrPending)
}

// pendingError is ErrPending in words that suit a status.
type pendingError string

func (e pendingError) Error() string { return string(e) }
func (pendingError) Unwrap() error   { return ErrPending }

// fetchError words the failure to get what, which is never the fault of a template.
func fetchError(what string, err error) error {
	if errors.Is(err, ErrPending) {
		return pendingError("fetching " + what)
	}
	return missing("%s: %w", what, err)
}
