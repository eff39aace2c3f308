package rollout

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/names"
)

func TestMaxUpdateAsANumberOfClusters(t *testing.T) {
	for _, tc := range []struct {
		maxUpdate      intstr.IntOrString
		clusters, want int
	}{
		{intstr.FromInt32(0), 10, 0},
		{intstr.FromString("0%"), 10, 0},
		{intstr.FromInt32(3), 200, 3},
		{intstr.FromString("3"), 200, 3},
		{intstr.FromString("3%"), 200, 6},
		{intstr.FromString("25%"), 5, 2},
		{intstr.FromString("1%"), 0, 1},
	} {
		p, err := ParsePolicy(&metav1.ObjectMeta{}, libv1.AddonSpec{MaxUpdate: &tc.maxUpdate})
		if got := p.limit(tc.clusters); err != nil || got != tc.want {
			t.Errorf("maxUpdate %s of %d clusters is %d, %v; want %d", tc.maxUpdate.String(), tc.clusters, got, err, tc.want)
		}
	}
}

func TestAnnotationThatCannotBeReadIsNamed(t *testing.T) {
	for key, values := range map[string][]string{
		names.RollbackAfterAnnotation: {"", "5", "0s", "-1m", "1d"},
		names.PauseRolloutAnnotation:  {"", "yes"},
		names.UndoAnnotation:          {"0", "last"},
		names.RetryAnnotation:         {"-1", "99999999999"},
		names.GuardCountAnnotation:    {"0", "ten"},
		names.GuardPercentAnnotation:  {"101", "50%"},
	} {
		for _, value := range values {
			p, err := ParsePolicy(&metav1.ObjectMeta{Annotations: map[string]string{key: value}}, libv1.AddonSpec{})
			if err == nil || !strings.Contains(err.Error(), key+`: "`+value+`"`) {
				t.Errorf("%s: %q gives %v", key, value, err)
			}
			if p.Guard(DefaultGuard()) != DefaultGuard() {
				t.Errorf("%s: %q weakens the guard to %+v", key, value, p.Guard(DefaultGuard()))
			}
		}
	}
}
