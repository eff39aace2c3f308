package helm_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// absent stands for a version where the release is uninstalled.
const absent = 0

// reach deploys a version, which has one ConfigMap of its own beside echo.
func (f *fixture) reach(version int) (err error) {
	// Unlike an entry of helmCharts, it may not replace an uninstalled release.
	r := f.helmRelease("install: {disableWait: true, strategy: {name: RetryOnFailure}}, upgrade: {disableWait: true, strategy: {name: RetryOnFailure}}, uninstall: {disableWait: true}, maxHistory: 2")
	if version == absent {
		_, err = f.engine.Uninstall(f.Context(), r.Removal())
		return err
	}
	own := fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: only-in-%d}}", version)
	_, err = f.engine.Ensure(f.Context(), r, f.chart(fmt.Sprintf("%d.0.0", version), echo, own), nil)
	return err
}

// reachWithFault fails the nth request for a record or an object, and with outage all later ones. It returns that request, if there was one.
func (f *fixture) reachWithFault(version int, nth int32, outage bool) (failed string) {
	var count atomic.Int32
	f.setIntercept(func(request string) error {
		if !strings.Contains(request, "/namespaces/"+f.namespace+"/") {
			return nil
		}
		n := count.Add(1)
		if n == nth {
			failed = request
		}
		if n == nth || (n > nth && outage) {
			return errors.New("the request was lost")
		}
		return nil
	})
	_ = f.reach(version)
	f.setIntercept(nil)
	f.restart()
	return failed
}

func TestAnyRequestMayFail(t *testing.T) {
	for name, test := range map[string]struct {
		// The release goes from the first version to the last. The fault meets the last but one.
		versions []int
		outage   bool
	}{
		"an install is killed and replaced":      {[]int{absent, 1, 2}, true},
		"an upgrade loses a request":             {[]int{1, 2, 2}, false},
		"an uninstall is killed and taken back":  {[]int{1, absent, 1}, true},
		"the recovery from an upgrade is killed": {[]int{1, 2, 3, 3}, true},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.createNamespace()
			last := len(test.versions) - 1
			var want []string
			if final := test.versions[last]; final != absent {
				want = []string{"echo", fmt.Sprint("only-in-", final)}
			}
			for nth := int32(1); ; nth++ {
				f.check(f.reach(test.versions[0]))
				before := f.get(configMaps, "echo")
				for _, version := range test.versions[1 : last-1] {
					f.leavePending(version)
				}
				failed := f.reachWithFault(test.versions[last-1], nth, test.outage)
				if err := f.reach(test.versions[last]); err != nil {
					t.Fatalf("after the loss of request %d, %s: %v", nth, failed, err)
				}
				f.equal(fmt.Sprintf("objects after the loss of request %d, %s", nth, failed), f.configMapNames(), want)
				if !slices.Contains(test.versions, absent) {
					f.equal("UID", f.uid(configMaps, "echo"), any(string(before.GetUID())))
				}
				if failed == "" {
					f.equal("whether several requests were lost", nth > 4, true)
					return
				}
			}
		})
	}
}

// leavePending applies a version, and dies before it can say so.
func (f *fixture) leavePending(version int) {
	f.setIntercept(func(request string) error {
		if strings.HasPrefix(request, "PUT ") || strings.HasPrefix(request, "DELETE ") {
			return errors.New("the process was killed")
		}
		return nil
	})
	f.equal("whether the upgrade fails", f.reach(version) != nil, true)
	f.setIntercept(nil)
	f.restart()
}

func (f *fixture) configMapNames() (names []string) {
	list, err := f.resource(configMaps).List(f.Context(), metav1.ListOptions{})
	f.check(err)
	for _, item := range list.Items {
		names = append(names, item.GetName())
	}
	return names
}
