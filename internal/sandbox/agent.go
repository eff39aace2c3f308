package sandbox

import (
	"context"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/fields"
	appsv1client "k8s.io/client-go/kubernetes/typed/apps/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"github.com/pennant-fleet/pennant/internal/names"
)

const agentDeployment = "pennant-agent"

// followAgentDeployment stands in for the Pod of the pull cluster's agent until
// ctx ends: it runs while its Deployment exists, and restarts when that changes.
func (f *Fleet) followAgentDeployment(ctx context.Context) error {
	apps, err := appsv1client.NewForConfig(f.Pull.Config)
	if err != nil {
		return err
	}
	named := fields.OneTermEqualSelector("metadata.name", agentDeployment)
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(apps.RESTClient(), "deployments", names.SystemNamespace, named),
		ObjectType:    &appsv1.Deployment{},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc: func(any) { f.StartAgent() },
			UpdateFunc: func(before, after any) {
				if before.(*appsv1.Deployment).Generation != after.(*appsv1.Deployment).Generation {
					f.StopAgent()
					f.StartAgent()
				}
			},
			DeleteFunc: func(any) { f.StopAgent() },
		},
	})
	informer.RunWithContext(klog.NewContext(ctx, logr.Discard()))
	return nil
}
