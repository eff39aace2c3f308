package hublink

import (
	"context"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/scheme"
)

// Dial returns the Link of an agent outside the hub. It makes no request yet.
func Dial(config *rest.Config, cluster types.NamespacedName) (*Link, error) {
	connection, err := kube.NewClient(config)
	if err != nil {
		return nil, err
	}
	// Knowing the kinds in advance lets an agent start while the hub is away.
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(corev1.SchemeGroupVersion.WithKind("Secret"), meta.RESTScopeNamespace)
	mapper.Add(coordinationv1.SchemeGroupVersion.WithKind("Lease"), meta.RESTScopeNamespace)
	mapper.Add(pennantv1.GroupVersion.WithKind(pennantv1.AgentReportKind), meta.RESTScopeNamespace)
	hub, err := client.New(connection.Config, client.Options{HTTPClient: connection.HTTP, Scheme: scheme.New(), Mapper: mapper})
	if err != nil {
		return nil, err
	}
	return &Link{cluster: cluster, hub: hub, inbox: remoteInbox{connection}}, nil
}

type remoteInbox struct{ connection *kube.Client }

func (r remoteInbox) open(ctx context.Context, key types.NamespacedName, notify func(bool)) (read func() (*corev1.Secret, error), done func()) {
	query := kube.Query{GVK: corev1.SchemeGroupVersion.WithKind("Secret"), Namespace: key.Namespace, Name: key.Name, Unbroken: true}
	watch := kube.NewWatcher(ctx, r.connection).Subscribe(query, func(_, name string) { notify(name == "") })
	return func() (*corev1.Secret, error) {
		object, err := watch.Get(key.Namespace, key.Name)
		if object == nil {
			return nil, err
		}
		secret := &corev1.Secret{}
		return secret, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, secret)
	}, watch.Close
}
