package steer

import (
	"context"
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Find returns the Target that [KIND/]NAME names. Without a kind, exactly one
// object that the user may read must have the name.
func Find(ctx context.Context, hub client.WithWatch, argument, namespace string) (Target, error) {
	if argument == "" || strings.Contains(argument, "/") {
		ref, err := parse(argument, namespace)
		return Target{Client: hub, Ref: ref}, err
	}
	var found []Target
	var forbidden error
	for _, kind := range Kinds() {
		ref, err := parse(kind+"/"+argument, namespace)
		if err != nil {
			return Target{}, err
		}
		target := Target{Client: hub, Ref: ref}
		_, err = target.get(ctx)
		switch _, gone := errors.AsType[*goneError](err); {
		case err == nil:
			found = append(found, target)
		case apierrors.IsForbidden(err):
			forbidden = err
		case !gone:
			return Target{}, err
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return Target{}, fmt.Errorf("there is both %s and %s; give the kind too, as in %s/%s", found[0], found[1], strings.ToLower(found[0].Kind), argument)
	case forbidden != nil:
		return Target{}, fmt.Errorf("nothing that you may read is named %q: %w", argument, forbidden)
	}
	return Target{}, fmt.Errorf("no ClusterProfile, EventTrigger or ClusterPromotion is named %q, and no Profile in namespace %s", argument, namespace)
}
