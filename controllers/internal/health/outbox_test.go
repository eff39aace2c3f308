package health

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/controllers/internal/notify"
	"github.com/pennant-fleet/pennant/controllers/internal/survey"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/digest"
)

const (
	ready   = pennantv1.StateReady
	failed  = pennantv1.StateFailed
	working = pennantv1.StateProgressing
)

func TestOnlyALastingChangeOfStateIsTold(t *testing.T) {
	withRig(t, func(r *rig) {
		r.hold(0, ready, time.Hour)
		r.hold(0, working, time.Hour)
		r.hold(0, failed, 2*time.Second)
		r.hold(0, ready, time.Hour)
		r.expect()
		if r.stores != 0 {
			t.Errorf("the record was written %d times with nothing to tell", r.stores)
		}

		r.hold(0, failed, 5*time.Second)
		if m := r.messages; len(m) != 1 || !m[0].Alarm || !slices.Equal(m[0].Lines, []string{"cluster fleet/c00000, check addons: Unhealthy: ClusterProfile mesh: cause"}) {
			t.Errorf("got %+v", m)
		}
		r.expect("1 Unhealthy")
		for attempt := range 20 {
			r.hold(0, working, 10*time.Second)
			facts := factsOf(clusterID(0), failed)
			facts.Addons.Message = fmt.Sprint("attempt ", attempt)
			r.hear(facts)
			r.pass(10 * time.Second)
		}
		r.expect()
		r.hold(0, ready, time.Hour)
		r.expect("1 Healthy")
	})
}

func TestAReplyThatDoesNotComeIsToldInTheEnd(t *testing.T) {
	withRig(t, func(r *rig) {
		r.hold(0, ready, 4*time.Minute)
		r.expect()
		r.pass(2 * time.Minute)
		r.expect("1 NoReply")
	}, scriptCheck("pods", "pods"))
}

func TestAFlappingCheckIsDampedAndItsLastStateTold(t *testing.T) {
	for _, test := range []struct {
		period time.Duration
		first  []string
	}{
		{time.Second, []string{"1 Flapping"}},
		{4 * time.Minute, []string{"1 Unhealthy", "1 Healthy", "1 Unhealthy", "1 Healthy", "1 Flapping"}},
	} {
		for last, told := range map[pennantv1.State]string{ready: "1 Healthy", failed: "1 Unhealthy"} {
			withRig(t, func(r *rig) {
				flap := func() {
					for range 50 {
						r.hold(0, ready, test.period)
						r.hold(0, failed, test.period)
					}
				}
				flap()
				r.expect(test.first...)
				r.restart()
				flap()
				r.expect()
				r.hold(0, last, 6*time.Minute)
				r.expect(told)
				r.hold(0, map[pennantv1.State]pennantv1.State{ready: failed, failed: ready}[last], 5*time.Second)
				if len(r.messages) != 1 {
					t.Errorf("a check that has calmed down is still damped: %+v", r.messages)
				}
			})
		}
	}
}

func TestWhateverHappensTheRecipientEndsUpToDate(t *testing.T) {
	for seed := range uint64(30) {
		withRig(t, func(r *rig) {
			random := rand.New(rand.NewPCG(seed, 1))
			for range 60 {
				if r.refuse(nil); random.IntN(4) == 0 {
					r.refuse(errors.New("down"))
				}
				if random.IntN(10) == 0 {
					r.restart()
				}
				r.hold(random.IntN(3), []pennantv1.State{ready, failed, working}[random.IntN(3)], time.Duration(1<<random.IntN(10))*time.Second)
			}
			r.refuse(nil)
			for i, last := range []pennantv1.State{ready, failed, failed} {
				r.hold(i, last, 0)
			}
			r.outbox.reconfigure()
			r.pass(time.Hour)
			believed := map[string]string{"fleet/c00000": "Healthy", "fleet/c00001": "Healthy", "fleet/c00002": "Healthy"}
			for _, message := range r.messages {
				for _, line := range message.Lines {
					words := strings.Fields(strings.NewReplacer(",", "", ":", "").Replace(line))
					if believed[words[1]] == words[4] {
						t.Errorf("seed %d: a repeat: %s", seed, line)
					}
					believed[words[1]] = words[4]
				}
			}
			if got := fmt.Sprint(believed); got != "map[fleet/c00000:Healthy fleet/c00001:Unhealthy fleet/c00002:Unhealthy]" {
				t.Errorf("seed %d: the recipient believes %s", seed, got)
			}
		})
	}
}

func TestAFleetWideChangeIsAFewDigestsAndSurvivesARestart(t *testing.T) {
	withRig(t, func(r *rig) {
		for i := range fleetSize {
			if r.hear(factsOf(clusterID(i), failed)); i%750 == 0 {
				r.pass(3 * time.Second)
			}
		}
		r.pass(time.Hour)
		told := 0
		for _, message := range r.messages {
			told += len(message.Lines) + message.Omitted
		}
		t.Logf("%d changes over a minute took %d messages and %d writes", told, len(r.messages), r.stores)
		if told != fleetSize || len(r.messages) > 6 || r.stores != len(r.messages) {
			t.Fatal("want every change once, in at most 6 messages with one write each")
		}

		r.locked(func() { r.messages, r.stores = nil, 0 })
		r.restart()
		// A hub that has not heard a cluster yet must not forget it.
		r.hold(0, failed, time.Minute)
		for i := range fleetSize - 1 {
			r.hear(factsOf(clusterID(i), failed))
		}
		r.hold(fleetSize-1, ready, 0)
		r.hold(fleetSize, failed, 0)
		r.board.warmUp()
		r.pass(time.Hour)
		r.expect("1 Unhealthy, 1 Healthy")
		if r.stores != 1 {
			t.Errorf("the record was written %d times for one message", r.stores)
		}
	})
}

func TestTheRecordOfTheLargestFleetFitsInASecret(t *testing.T) {
	random, told := rand.New(rand.NewPCG(1, 1)), record{}
	for i := range fleetSize {
		checks := map[string]state{}
		for check := range 10 {
			checks[fmt.Sprint("a-rather-long-name-of-a-check-", check)] = []state{unhealthy, clusterDown, flapping}[random.IntN(3)]
		}
		told[recordKey(assignment.Cluster(strings.Repeat(digest.Of(i), 10)))] = checks
	}
	data, err := told.encode(t.Context())
	if t.Logf("%d bytes", len(data["data"])); err != nil || len(told) != fleetSize || len(data["data"]) > 768<<10 {
		t.Errorf("%d clusters, error %v", len(told), err)
	}
}

func TestAClusterThatLeavesIsForgottenInSilence(t *testing.T) {
	withRig(t, func(r *rig) {
		r.hold(0, failed, time.Hour)
		r.expect("1 Unhealthy")
		r.hear(survey.Facts{ID: clusterID(0)})
		r.pass(time.Hour)
		r.expect()
		if told, err := decodeRecord(r.data); err != nil || len(told) != 0 {
			t.Errorf("the record holds %v, error %v", told, err)
		}
	})
}

func TestRetriesBackOffAndEnd(t *testing.T) {
	for _, test := range []struct {
		refusal error
		// waits are the seconds between attempts, each with one of gathering.
		waits   []int
		failure string
	}{
		{errors.New("HTTP 503"), []int{3, 7, 19, 55, 163, 487, 601}, "gave up after 8 attempts: HTTP 503"},
		{&notify.Failure{Cause: "HTTP 429", RetryAfter: 100 * time.Second}, []int{101, 101, 101, 101, 163, 487, 601}, "gave up after 8 attempts: HTTP 429"},
		{&notify.Failure{Cause: "HTTP 401", Permanent: true}, nil, "refused: HTTP 401"},
	} {
		withRig(t, func(r *rig) {
			r.refuse(test.refusal)
			r.hold(0, failed, 24*time.Hour)
			var waits []int
			for i, at := range r.attempts[1:] {
				waits = append(waits, int(at.Sub(r.attempts[i]).Seconds()))
			}
			if !slices.Equal(waits, test.waits) || r.failure() != test.failure {
				t.Errorf("waited %v and says %q, want %v and %q", waits, r.failure(), test.waits, test.failure)
			}
			r.refuse(nil)
			r.hold(1, failed, time.Minute)
			if r.expect("2 Unhealthy"); r.failure() != "" {
				t.Errorf("it still says %q", r.failure())
			}
		})
	}
}

func TestAFailureStandsUntilThereIsNothingLeftToTell(t *testing.T) {
	for name, mend := range map[string]func(*rig){
		"a corrected Secret": func(r *rig) { r.outbox.reconfigure(); r.pass(2 * time.Second); r.expect("1 Unhealthy") },
		"a recovery":         func(r *rig) { r.hold(0, ready, time.Minute); r.expect() },
		"a restart": func(r *rig) {
			r.restart()
			r.hold(0, failed, 0)
			r.board.warmUp()
			if r.pass(2 * time.Second); r.failure() == "" {
				r.t.Error("the failure went before anything was sent")
			}
			r.pass(time.Minute)
			r.expect("1 Unhealthy")
		},
	} {
		withRig(t, func(r *rig) {
			r.refuse(&notify.Failure{Cause: "HTTP 401", Permanent: true})
			r.hold(0, failed, time.Hour)
			r.refuse(nil)
			if mend(r); r.failure() != "" {
				t.Errorf("after %s it still says %q", name, r.failure())
			}
		})
	}
}

func TestARecordThatCannotBeStoredRepeatsNothing(t *testing.T) {
	withRig(t, func(r *rig) {
		r.locked(func() { r.unstorable = errors.New("etcd is full") })
		r.hold(0, failed, time.Hour)
		if r.expect("1 Unhealthy"); r.failure() != "etcd is full" {
			t.Errorf("it says %q", r.failure())
		}
		r.locked(func() { r.unstorable = nil })
		r.pass(time.Minute)
		r.restart()
		r.hold(0, failed, time.Hour)
		r.expect()
	})
}

func TestAClusterThatIsDownIsToldForEachCheck(t *testing.T) {
	withRig(t, func(r *rig) {
		facts := factsOf(clusterID(0), ready)
		facts.Cluster.Status.ConnectionStatus = libv1.ConnectionDown
		r.hear(facts)
		r.pass(time.Minute)
		r.expect("2 ClusterDown")
	}, addonsCheck("addons"), scriptCheck("pods", "pods"))
}
