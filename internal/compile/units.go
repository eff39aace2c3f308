package compile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/script"
)

// errSkipped is returned for an optional reference whose source is absent.
var errSkipped = errors.New("skipped")

// unitList collects the units of one feature.
type unitList struct {
	instance *instance
	feature  libv1.FeatureID
	units    []placed
	ids      []string
	failed   error
	pending  error
}

func (i *instance) newUnitList(feature libv1.FeatureID, size int) *unitList {
	return &unitList{instance: i, feature: feature, units: make([]placed, 0, size)}
}

// start returns a unit whose ID does not depend on its place in the list.
func (l *unitList) start(source assignment.Ref, where libv1.DeploymentType, detail string) placed {
	i := l.instance
	id := strings.Join([]string{string(l.feature), string(where), source.Kind, source.Namespace, source.Name, detail}, "/")
	l.ids = append(l.ids, id)
	count := 0
	for _, other := range l.ids {
		if other == id {
			count++
		}
	}
	if count > 1 {
		id += "/" + strconv.Itoa(count)
	}
	u := placed{Unit: assignment.Unit{ID: id, Source: source}, executor: i.target.id}
	u.Options.Sensitive = source.Kind == libv1.SecretKind || i.seesSecrets()
	if where == libv1.DeploymentTypeLocal {
		u.local, u.executor = true, management()
	}
	if u.executor == management() {
		u.Options.Confine = i.owner.Ref.Namespace
	}
	return u
}

// seesSecrets reports whether the instance's templates are given a Secret.
func (i *instance) seesSecrets() bool {
	return (i.event != nil && i.event.secret) || slices.ContainsFunc(i.owner.addons.TemplateResourceRefs, func(ref libv1.TemplateResourceRef) bool {
		return ref.Resource.Kind == libv1.SecretKind
	})
}

// add takes the result of building u. Building goes on after a pending unit, so that all fetches start at once.
func (l *unitList) add(u placed, err error) {
	switch {
	case err == nil:
		l.units = append(l.units, u)
	case errors.Is(err, errSkipped):
		l.instance.outcome.noteSkipped(u.ID)
	case isMissing(err):
		// The last content keeps its claims, and its generated values for when the source is back.
		previous := l.instance.previousUnit(u.ID)
		u.Content, u.Charts, u.Memo, u.HandedOver = previous.Content, previous.Charts, previous.Memo, previous.HandedOver
		u.Missing = assignment.Brief(err.Error())
		l.units = append(l.units, u)
	case errors.Is(err, ErrPending) || script.Retryable(err):
		l.pending = cmp.Or(l.pending, err)
		if script.Retryable(err) {
			l.instance.result.Recheck = true
		}
	default:
		l.failed = cmp.Or(l.failed, err)
	}
}

func (l *unitList) err() error { return cmp.Or(l.failed, l.pending) }

// finish returns the units with the Local ones first, their HelmReleases handed to an engine.
func (l *unitList) finish() ([]placed, error) {
	if err := l.err(); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(l.units, func(u placed) bool { return u.local }) {
		return l.instance.routeHelmReleases(l.units)
	}
	if !l.instance.cluster(management()).usable() {
		return nil, waitingError(fmt.Sprintf("deploymentType Local needs cluster %s to be ready", management()))
	}
	local := slices.DeleteFunc(slices.Clone(l.units), func(u placed) bool { return !u.local })
	return l.instance.routeHelmReleases(append(local, slices.DeleteFunc(l.units, func(u placed) bool { return u.local })...))
}

// takeRender makes a render the unit's content.
func (u *placed) takeRender(memo assignment.Memo) {
	u.Content, u.Memo = memo.Output, memo
	u.Memo.Output = assignment.Content{}
}

// setItems replaces the unit's render with what was derived from it. The render stays in the memo.
func (i *instance) setItems(u *placed, items []assignment.Item) error {
	content, err := assignment.Encode(items, len(u.Memo.Reads)+len(u.Memo.EventReads) == 0)
	if err != nil {
		return err
	}
	previous := i.previousUnit(u.ID)
	if content.Digest != u.Content.Digest {
		u.Memo.Output, u.Content = u.Content, i.preferStored(content, previous.Content)
	}
	return nil
}
