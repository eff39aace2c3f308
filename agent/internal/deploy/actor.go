package deploy

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/pennant-fleet/pennant/agent/internal/apply"
	"github.com/pennant-fleet/pennant/agent/internal/drift"
	"github.com/pennant-fleet/pennant/agent/internal/helm"
	"github.com/pennant-fleet/pennant/agent/internal/inventory"
	"github.com/pennant-fleet/pennant/agent/internal/reload"
	"github.com/pennant-fleet/pennant/internal/kube"
)

// actor is all that changes the cluster as one user: a tenant, or the agent itself.
type actor struct {
	client   *kube.Client
	applier  *apply.Applier
	helm     *helm.Engine
	guard    *drift.Guard
	reloader *reload.Reloader
}

// actors are made when first needed. One that has no work runs nothing.
type actors struct {
	mu     sync.Mutex
	byUser map[string]*actor
}

// as returns the actor that impersonates user. The empty user is the agent's own.
func (d *Deployer) as(user string) *actor {
	d.actors.mu.Lock()
	defer d.actors.mu.Unlock()
	if d.actors.byUser[user] == nil {
		client, watcher := d.Client.As(user), d.Watcher.As(user)
		d.actors.byUser[user] = &actor{
			client: client, applier: apply.New(client, d.Cluster), helm: helm.New(client.Config),
			guard: drift.New(d.ctx, client, watcher, d.noteDrift), reloader: reload.New(d.ctx, client, watcher),
		}
		d.actors.byUser[user].guard.Corrected = d.countCorrection
	}
	return d.actors.byUser[user]
}

// user is whom the goal's content is deployed as.
func (g goal) user() string { return g.feature.Policy.User }

func (a *attempt) actor() *actor { return a.d.as(a.user()) }

// mayWrite asks the cluster whether the actor may change an entry, or without a name all of its kind in its namespace.
func (a *actor) mayWrite(ctx context.Context, id inventory.ID) (bool, error) {
	// Whoever may change a release's records controls the release.
	asked := authorizationv1.ResourceAttributes{Verb: "update", Resource: "secrets", Namespace: id.Namespace}
	if !id.IsRelease() {
		resource, err := a.client.AnyVersion(ctx, id.GroupKind())
		if err != nil {
			return false, err
		}
		asked.Verb, asked.Group, asked.Resource, asked.Name = "patch", resource.Group, resource.Resource, id.Name
	}
	if asked.Group == "" && asked.Resource == "namespaces" {
		// The API server counts a namespace as lying within itself.
		asked.Namespace = id.Name
	}

	review := authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &asked}}
	body, err := json.Marshal(review)
	if err != nil {
		return false, err
	}
	defer a.client.Pacer.Take()()
	answer, err := a.client.REST.Post().AbsPath("/apis", authorizationv1.SchemeGroupVersion.String(), "selfsubjectaccessreviews").
		SetHeader("Content-Type", runtime.ContentTypeJSON).SetHeader("Accept", runtime.ContentTypeJSON).Body(body).Do(ctx).Raw()
	if err == nil {
		err = json.Unmarshal(answer, &review)
	}
	if err != nil {
		return false, fmt.Errorf("asking for the tenant's rights: %w", err)
	}
	return review.Status.Allowed, nil
}
