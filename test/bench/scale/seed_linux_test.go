package scale_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
)

// mostClusters keeps all names at one length, so that replacing them in a protobuf leaves it intact.
const mostClusters = 99_999

func clusterKey(n int) types.NamespacedName {
	return types.NamespacedName{Namespace: fmt.Sprintf("site-%03d", n/clustersPerNamespace), Name: fmt.Sprintf("store-%05d", n)}
}

func region(n int) string { return fmt.Sprintf("region-%02d", n%12) }

var uid = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// pattern is what etcd holds for the first cluster once that has joined, apart from its Assignment.
type pattern struct {
	values map[string][]byte
	uids   []string
}

func (f *fleet) takePattern() pattern {
	values, err := f.plane.Dump(f.ctx, f.server)
	f.must(err)
	name := clusterKey(0).Name
	maps.DeleteFunc(values, func(key string, _ []byte) bool {
		return !strings.Contains(key, name) || strings.HasSuffix(key, names.Assignment(name))
	})
	p := pattern{values: values}
	for _, value := range values {
		p.uids = append(p.uids, uid.FindAllString(string(value), -1)...)
	}
	p.uids = slices.Compact(slices.Sorted(slices.Values(p.uids)))
	return p
}

func (p pattern) renamer(n int) *strings.Replacer {
	from, to := clusterKey(0), clusterKey(n)
	pairs := []string{
		names.Joined("pennant-agent", from.Namespace, from.Name), names.Joined("pennant-agent", to.Namespace, to.Name),
		from.Namespace, to.Namespace, from.Name, to.Name, region(0), region(n),
	}
	for _, id := range p.uids {
		pairs = append(pairs, id, fmt.Sprintf("%s%05d", id[:len(id)-5], n))
	}
	return strings.NewReplacer(pairs...)
}

// seed registers the clusters from 1 to below end by copying the pattern in etcd. No hub may be running.
func (f *fleet) seed(p pattern, end int) {
	group, ctx := errgroup.WithContext(f.ctx)
	group.SetLimit(8)
	keys := slices.Sorted(maps.Keys(p.values))
	for n := 1; n < end; n++ {
		f.makeRoom(n, "agents that have started", mostStarting, f.agents.started)
		group.Go(func() error {
			renamer := p.renamer(n)
			for _, key := range keys {
				key, value := renamer.Replace(key), []byte(renamer.Replace(string(p.values[key])))
				if strings.Contains(key, "/agentreports/") {
					f.shortcut.reports.Store(clusterKey(n), planted{key, value})
				}
				if err := f.plane.Plant(ctx, key, value); err != nil {
					return err
				}
			}
			return nil
		})
	}
	f.must(group.Wait())
	f.await("agents that have started", end, f.agents.started)
}

// shortcut is the agents' client. It writes the status of the reports that it knows straight to etcd.
type shortcut struct {
	client.Client
	plane   *servers.Plane
	reports sync.Map // from types.NamespacedName to planted
}

type planted struct {
	key   string
	value []byte
}

func (s *shortcut) Status() client.SubResourceWriter { return statusShortcut{s.Client.Status(), s} }

type statusShortcut struct {
	client.SubResourceWriter
	shortcut *shortcut
}

func (s statusShortcut) Patch(ctx context.Context, object client.Object, patch client.Patch, options ...client.SubResourcePatchOption) error {
	known, _ := s.shortcut.reports.Load(client.ObjectKeyFromObject(object))
	stored, ok := known.(planted)
	if !ok {
		return s.SubResourceWriter.Patch(ctx, object, patch, options...)
	}
	var operations []struct {
		Path  string          `json:"path"`
		Value json.RawMessage `json:"value"`
	}
	data, err := patch.Data(object)
	if err != nil || json.Unmarshal(data, &operations) != nil || len(operations) != 1 || operations[0].Path != "/status" {
		return fmt.Errorf("the patch does not just replace the status: %.200s", data)
	}
	var report map[string]json.RawMessage
	if err := json.Unmarshal(stored.value, &report); err != nil {
		return err
	}
	report["status"] = operations[0].Value
	if data, err = json.Marshal(report); err != nil {
		return err
	}
	return s.shortcut.plane.Plant(ctx, stored.key, data)
}
