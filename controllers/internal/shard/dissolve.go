package shard

import (
	"context"
	"fmt"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/controllers/internal/membership"
	"github.com/pennant-fleet/pennant/internal/sharding"
)

// Dissolve comes before an unsharded hub serves every cluster. If replicas have shared
// them, it waits until none is left, and deletes what they have stored. live must not read from a cache.
func Dissolve(ctx context.Context, live client.Client, config membership.Config, log logr.Logger) error {
	documents := store{live, config.Namespace}
	layout := documents.secret(sharding.LayoutName, nil)
	if err := live.Get(ctx, client.ObjectKeyFromObject(layout), layout); err != nil {
		return client.IgnoreNotFound(err)
	}
	log.Info("Waiting for the replicas that run with --sharding to stop")
	if err := membership.AwaitNone(ctx, config); err != nil {
		return err
	}
	var secrets corev1.SecretList
	if err := live.List(ctx, &secrets, client.InNamespace(config.Namespace), client.MatchingFields{"type": string(sharding.SecretType)}); err != nil {
		return fmt.Errorf("listing the replicas' Secrets: %w", err)
	}
	for _, secret := range secrets.Items {
		if secret.Name == sharding.LayoutName {
			continue
		}
		if err := documents.delete(ctx, secret.Name); err != nil {
			return err
		}
	}
	// While it exists, the next start finishes the job.
	return documents.delete(ctx, sharding.LayoutName)
}
