package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	k8sversion "k8s.io/apimachinery/pkg/version"

	"github.com/pennant-fleet/pennant/internal/hublink"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/pause"
)

// beat tells the hub that the agent is alive, for as long as the agent's own cluster answers.
func beat(ctx context.Context, cluster *kube.Client, link *hublink.Link) {
	for pauses := hublink.Backoff(); ; {
		var rest time.Duration
		version, err := kubernetesVersion(ctx, cluster)
		if err == nil {
			rest, err = link.Heartbeat(ctx)
		}
		if err == nil {
			err = link.Introduce(ctx, version)
		}
		if err == nil {
			pauses = hublink.Backoff()
		} else if ctx.Err() == nil {
			logr.FromContextOrDiscard(ctx).Error(err, "Cannot send a heartbeat")
			rest = pauses.Step()
		}
		if !pause.For(ctx, rest) {
			return
		}
	}
}

func kubernetesVersion(ctx context.Context, cluster *kube.Client) (string, error) {
	var info k8sversion.Info
	body, err := cluster.REST.Get().AbsPath("/version").SetHeader("Accept", "application/json").DoRaw(ctx)
	if err == nil {
		err = json.Unmarshal(body, &info)
	}
	if err != nil {
		return "", fmt.Errorf("asking the cluster for its version: %w", err)
	}
	return info.GitVersion, nil
}
