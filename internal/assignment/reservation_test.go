package assignment_test

import (
	"slices"
	"testing"

	"github.com/pennant-fleet/pennant/internal/assignment"
)

func TestObjectsAllowForAMissingNamespace(t *testing.T) {
	objects := assignment.ObjectsOf(slices.Values([]assignment.Ref{
		{Kind: "Secret", Namespace: "web", Name: "tls"}, {Kind: "ClusterIssuer", Namespace: "apps", Name: "acme"},
		{Kind: "Secret", Namespace: "apps", Name: "tls"}, {Kind: "ConfigMap", Name: "settings"},
	}))
	for ref, want := range map[assignment.Ref]bool{
		{Kind: "Secret", Namespace: "apps", Name: "tls"}:            true,
		{Kind: "Secret", Namespace: "web", Name: "tls"}:             true,
		{Kind: "ClusterIssuer", Name: "acme"}:                       true,
		{Kind: "ConfigMap", Namespace: "default", Name: "settings"}: true,
		{Kind: "Secret", Namespace: "other", Name: "tls"}:           false,
		{Kind: "Secret", Namespace: "web", Name: "settings"}:        false,
		{Kind: "Service", Name: "tls"}:                              false,
	} {
		if got := objects.Has(ref); got != want {
			t.Errorf("Has(%s) is %t", ref, got)
		}
	}
}

func TestWhomAReservationBinds(t *testing.T) {
	heir := assignment.Ref{Kind: "Profile", Namespace: "team", Name: "heir"}
	stamped := func(revision int64, proven bool) assignment.Bundle {
		fallback := &assignment.Fallback{Provenance: assignment.Provenance{Revision: 1}}
		return assignment.Bundle{Stamp: assignment.Stamp{Provenance: assignment.Provenance{Revision: revision}, Proven: proven, Fallback: fallback}}
	}
	for name, c := range map[string]struct {
		user   string
		bundle assignment.Bundle
		want   bool
	}{
		"a first delivery":               {want: true},
		"a tenant, for an administrator": {bundle: assignment.Bundle{User: "team"}, want: true},
		"a tenant, for itself":           {user: "team", bundle: assignment.Bundle{User: "team"}, want: true},
		"an administrator, for a tenant": {user: "team"},
		"a tenant, for another":          {user: "team", bundle: assignment.Bundle{User: "rival"}},
		"a RoleRequest":                  {bundle: assignment.Bundle{Grants: "team"}},
		"the heir itself":                {bundle: assignment.Bundle{Owner: heir}},
		"a change":                       {bundle: stamped(2, false), want: true},
		"a rollback":                     {bundle: stamped(1, false)},
		"a withdrawal long after that":   {bundle: stamped(1, true), want: true},
	} {
		if got := (&assignment.Reservation{Owner: heir, User: c.user}).Binds(&c.bundle); got != c.want {
			t.Errorf("%s: bound is %t", name, got)
		}
	}
}
