package shard

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/controllers/internal/catalog"
	"github.com/pennant-fleet/pennant/controllers/internal/rollup"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/rollout"
	"github.com/pennant-fleet/pennant/internal/sharding"
)

func emptyJournal() *Journal {
	return &Journal{
		catalog: catalog.New(nil), wake: func() {},
		dirty: map[sheetID]bool{}, petitions: petitions{acting: map[*petition]string{}, versions: versions{}},
	}
}

func appOwner() *compile.Owner {
	return compile.NewOwner(&configv1.ClusterProfile{ObjectMeta: metav1.ObjectMeta{Name: "app", UID: "app"}})
}

func TestOriginsThatStandAlikeShareARecordAndKeepWhatIsTheirOwn(t *testing.T) {
	const clusters, failing = 200, 7
	j, owner := emptyJournal(), appOwner()
	id := func(n int) assignment.Cluster { return assignment.Cluster(fmt.Sprint("fleet/c", n)) }
	standing := func(n int) rollout.Standing {
		return rollout.Standing{Revision: 2, Deployed: true, CanReturn: true, Proven: n != failing, Bundle: "app@" + string(id(n))}
	}
	row := func(n int, origin assignment.Cluster) *rollup.Row {
		return &rollup.Row{Selected: true, Cluster: origin, Targets: []assignment.Cluster{origin, "mgmt/mgmt"}, Features: []pennantv1.FeatureReport{
			{Name: "Helm", Revision: fmt.Sprint("r", n), LastAppliedTime: new(metav1.Unix(int64(1e9+n), 0))}, {Name: "Resources"},
		}}
	}
	for n := range clusters {
		j.Set(id(n), map[assignment.Ref]*rollup.Row{owner.Ref: row(n, id(n))})
		j.Propose(owner, rollout.ID{Origin: id(n), Target: id(n)}, standing(n), rollout.Change{Known: true})
	}
	written, sheets, records := map[string]*sharding.Sheet{}, map[string]*sharding.Sheet{}, 0
	j.update(written)
	stored, err := json.Marshal(written)
	if err == nil {
		err = json.Unmarshal(stored, &sheets)
	}
	if err != nil {
		t.Fatal(err)
	}

	for _, sheet := range sheets {
		records += len(sheet.Records)
	}
	if records != sharding.Groups+1 {
		t.Errorf("%d sheets hold %d records", len(sheets), records)
	}
	for n := range clusters {
		e, _ := sheets[sharding.SheetKey(owner.Ref, sharding.Group(id(n)))].Of(id(n))
		member := &e.Members[0]
		diff := cmp.Diff(row(n, ""), boardRow(e.Row, e.Marks)) + cmp.Diff(standing(n), member.Stands(id(n))) + cmp.Diff(id(n), member.ID(id(n)).Target)
		if diff != "" {
			t.Fatalf("%s (-told +read):\n%s", id(n), diff)
		}
	}
}

func TestAMemberThatComesBackCannotUseAnEarlierVerdict(t *testing.T) {
	j, owner, id := emptyJournal(), appOwner(), rollout.ID{Origin: "fleet/c", Target: "fleet/c"}
	tickets := map[int64]bool{}
	for range 3 {
		for _, change := range []rollout.Change{{Known: true}, {Pending: true, Causes: []string{"source"}}} {
			j.Propose(owner, id, rollout.Standing{}, change)
			tickets[j.petition(owner.Ref, id).Ticket] = true
		}
		j.Remove(owner, id)
	}
	if len(tickets) != 6 || tickets[0] {
		t.Errorf("six requests had the tickets %v", tickets)
	}
}
