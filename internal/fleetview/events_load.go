package fleetview

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/names"
)

const eventSourceLabel = "projectsveltos.io/eventsource-name"

// eventView is a View of the kinds that tell of events.
type eventView struct {
	View
	EventScope
	// confined means that clusters and AgentReports could be read only in Namespace.
	confined bool
	// withoutTriggers means that EventTriggers could not be read.
	withoutTriggers bool
}

// LoadEvents reads EventReports, EventTriggers, SveltosClusters and AgentReports, and joins them.
func LoadEvents(ctx context.Context, config *rest.Config, scope EventScope) (*Events, error) {
	view, err := newView(config, Scope{}, nil)
	if err != nil {
		return nil, err
	}
	v := &eventView{View: *view, EventScope: scope}

	ofSource := Scope{Namespace: scope.Namespace}
	if scope.Source != "" {
		ofSource.Selector = labels.SelectorFromSet(labels.Set{eventSourceLabel: names.LabelValue(scope.Source)})
	}
	if err := v.read(ctx, eventReportKind(), ofSource); err != nil {
		return nil, err
	}
	for _, k := range kinds() {
		if err := v.readWidely(ctx, k); err != nil {
			return nil, err
		}
	}
	if err := v.checkTrigger(); err != nil {
		return nil, err
	}
	return v.events(ctx)
}

// Events is LoadEvents for what the Snapshot holds. scope.Namespace is the Snapshot's own.
func (s *Snapshot) Events(ctx context.Context, scope EventScope) (*Events, error) {
	scope.Namespace = s.Namespace
	v := &eventView{View: *s.view, EventScope: scope, confined: s.Namespace != "", withoutTriggers: s.view.table(libv1.EventTriggerKind).forbidden}
	if err := v.checkTrigger(); err != nil {
		return nil, err
	}
	return v.events(ctx)
}

// readWidely looks beyond the scope if it may, because an event can deploy to any cluster.
func (v *eventView) readWidely(ctx context.Context, k kind) error {
	if !k.perCluster && k.gvk.Kind != libv1.EventTriggerKind {
		return nil
	}
	err := v.read(ctx, k, Scope{})
	switch {
	case !apierrors.IsForbidden(err):
	case k.perCluster && v.Namespace != "":
		v.confined = true
		return v.read(ctx, k, Scope{Namespace: v.Namespace})
	case !k.perCluster && v.Trigger == "":
		v.withoutTriggers = true
		return nil
	}
	return err
}

func (v *eventView) read(ctx context.Context, k kind, scope Scope) error {
	t := newTable(k)
	reader := View{client: v.client, scope: scope}
	if err := reader.list(ctx, t); err != nil {
		return v.explain(k, err)
	}
	v.tables = append(v.tables, t)
	return nil
}

func (v *eventView) checkTrigger() error {
	if v.Trigger != "" && len(v.triggers()) == 0 {
		return fmt.Errorf("there is no EventTrigger %q", v.Trigger)
	}
	return nil
}

func (v *eventView) triggers() []*libv1.EventTrigger {
	return slices.DeleteFunc(all[*libv1.EventTrigger](&v.View), func(t *libv1.EventTrigger) bool {
		return v.Trigger != "" && t.Name != v.Trigger
	})
}
