package identity

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"github.com/pennant-fleet/pennant/internal/credential"
	"github.com/pennant-fleet/pennant/internal/pause"
)

// patience is how long a request may go unanswered before it is made again.
// It is well below a token's life, so an answer is never stale.
const patience = 2 * time.Minute

// exchange writes the cluster's Request and reads its Grant.
type exchange struct {
	hub     rest.Interface
	cluster types.NamespacedName
}

// obtain returns the holding with new tokens. With joining, token is a bootstrap token.
func (e exchange) obtain(ctx context.Context, token string, holding credential.Holding, joining bool) (*credential.Holding, error) {
	asked := time.Now()
	holding.Nonce = rand.Text()
	if err := e.ask(ctx, token, holding, joining); err != nil {
		return nil, err
	}
	pauses := wait.Backoff{Duration: 20 * time.Millisecond, Factor: 1.5, Jitter: 0.2, Steps: 20, Cap: 10 * time.Second}
	for time.Since(asked) < patience {
		if !pause.For(ctx, pauses.Step()) {
			return nil, ctx.Err()
		}
		grant, err := e.grant(ctx, token)
		if err != nil {
			return nil, err
		}
		if grant.Nonce != holding.Nonce {
			continue
		}
		tokens, err := grant.Open(holding.Key)
		if err != nil {
			return nil, err
		}
		// The receipt comes only once, and goes with every request in case its first return was lost.
		if !joining {
			tokens.Receipt = holding.Tokens.Receipt
		}
		// A third to a half of the life leaves room for an outage, and keeps a fleet from renewing together.
		holding.Tokens, holding.RenewAt = tokens, asked.Add(wait.Jitter(time.Duration(tokens.Seconds)*time.Second/3, 0.5))
		return &holding, nil
	}
	return nil, fmt.Errorf("the hub did not answer a request for tokens within %s; check that pennant-hub is running", patience)
}

func (e exchange) ask(ctx context.Context, token string, holding credential.Holding, joining bool) error {
	key, err := credential.PublicKey(holding.Key)
	if err != nil {
		return err
	}
	request := &credential.Request{Key: key, Nonce: holding.Nonce, Receipt: holding.Tokens.Receipt}
	if joining {
		request.Proof = credential.Prove(holding.Bootstrap, key)
	}
	patch, err := json.Marshal(struct {
		Data map[string][]byte `json:"data"`
	}{credential.Encode(request)})
	if err == nil {
		err = e.to(e.hub.Patch(types.MergePatchType), credential.RequestName(e.cluster.Name), token).Body(patch).Do(ctx).Error()
	}
	if err != nil {
		return fmt.Errorf("asking the hub for tokens: %w", err)
	}
	return nil
}

// grant returns the zero Grant while there is none.
func (e exchange) grant(ctx context.Context, token string) (*credential.Grant, error) {
	var secret corev1.Secret
	result := e.to(e.hub.Get(), credential.GrantName(e.cluster.Name), token).Do(ctx)
	body, _ := result.Raw()
	err := result.Error()
	if err == nil {
		err = json.Unmarshal(body, &secret)
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("looking for the hub's answer: %w", err)
	}
	grant, err := credential.Decode[credential.Grant](secret.Data)
	if err != nil {
		return nil, fmt.Errorf("reading the hub's answer: %w", err)
	}
	return grant, nil
}

func (e exchange) to(request *rest.Request, secret, token string) *rest.Request {
	return request.AbsPath("/api/v1/namespaces", e.cluster.Namespace, "secrets", secret).
		SetHeader("Accept", "application/json").SetHeader("Authorization", "Bearer "+token)
}
