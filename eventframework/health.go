package eventframework

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/pennant-fleet/pennant/internal/script"
	"github.com/pennant-fleet/pennant/internal/wording"
)

// A Health script may return a bare list, which the sandbox does not take for a
// result. These go around the script, and leave its line numbers as they are.
const (
	beforeHealth = `local _type = type; (function(...) `
	afterHealth  = `
end)()
local judge = evaluate
if _type(judge) == "function" then
  function evaluate(resources)
    local result = judge(resources)
    if _type(result) == "table" and result[1] ~= nil then result = {resources = result} end
    return result
  end
end`
)

// healthBatch is what one run of a Health script found.
type healthBatch struct {
	findings []Finding // the first
	count    int
	// overall is the script's word on the selection as a whole, unless that is Healthy.
	overall Finding
	timed   bool
}

// healthEntry is a script's word on one resource, or on all.
type healthEntry struct {
	Resource struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Metadata   struct {
			Namespace string `json:"namespace"`
			Name      string `json:"name"`
		} `json:"metadata"`
	} `json:"resource"`
	Status       string `json:"status"`
	HealthStatus string `json:"healthStatus"`
	Message      string `json:"message"`
	Ignore       bool   `json:"ignore"`
	ReEvaluate   bool   `json:"reEvaluate"`
}

// examine answers a Health question. It runs the script only for the batches in which something changed.
func (t *Tracker) examine(ctx context.Context) (answer Answer, timed bool, err error) {
	stale := t.staleBatches()
	for _, i := range slices.Sorted(maps.Keys(stale)) {
		if t.batches[i], err = t.examineBatch(ctx, stale[i]); err != nil {
			return Answer{}, false, err
		}
	}

	var overall Finding
	for _, batch := range t.batches {
		if batch == nil {
			continue
		}
		answer.Findings = firstFindings(append(answer.Findings, batch.findings...))
		answer.FindingCount += batch.count
		overall, timed = cmp.Or(overall, batch.overall), timed || batch.timed
	}
	answer.Message = overall.Message
	if answer.FindingCount == 0 && overall.Status != "" {
		answer.Findings, answer.FindingCount = []Finding{overall}, 1
	}
	answer.Holds = answer.FindingCount == 0
	return answer, timed, nil
}

// staleBatches returns the script's input for each batch that has no current result.
// A hash of its key puts an object in a batch, so that a new object disturbs no other batch.
func (t *Tracker) staleBatches() map[int][]any {
	count := t.batchCount()
	if count != len(t.batches) {
		t.batches = make([]*healthBatch, count)
	}
	if count == 1 {
		return map[int][]any{0: t.aggregateInput()}
	}
	batchOf := func(key string) int { return int(crc32.ChecksumIEEE([]byte(key))>>1) % count }
	for key := range t.touched {
		t.batches[batchOf(key)] = nil
	}

	var keys []string
	judged := t.selectors[0].judged
	for key, judgement := range judged {
		if judgement.matching() && t.batches[batchOf(key)] == nil {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	stale := map[int][]any{}
	for _, key := range keys {
		stale[batchOf(key)] = append(stale[batchOf(key)], judged[key].input.Object)
	}
	return stale
}

// batchCount is a power of two, so that it seldom changes.
func (t *Tracker) batchCount() int {
	if !t.matcher.batched {
		return 1
	}
	count, selected := 1, 0
	for _, judgement := range t.selectors[0].judged {
		if judgement.matching() {
			selected++
		}
	}
	for count*batchSize < selected {
		count *= 2
	}
	return count
}

func (t *Tracker) examineBatch(ctx context.Context, input []any) (*healthBatch, error) {
	var table struct {
		healthEntry
		Resources []healthEntry `json:"resources"`
	}
	call := script.Call{Script: beforeHealth + t.matcher.aggregate + afterHealth, Input: "resources", Value: input}
	meta, err := t.matcher.sandbox.Lua(ctx, call, &table)
	if err != nil {
		return nil, err
	}

	batch := &healthBatch{timed: meta.UsesClock || table.ReEvaluate}
	if table.status() != "" {
		if batch.overall, err = table.finding(); err != nil {
			return nil, fmt.Errorf("the returned table %w", err)
		}
	}
	for i := range table.Resources {
		entry := &table.Resources[i]
		finding, err := entry.finding()
		if err != nil {
			return nil, fmt.Errorf("the returned resources[%d] %w", i+1, err) // Lua counts from 1
		}
		if finding.Status != "" {
			batch.findings = append(batch.findings, finding)
		}
		batch.timed = batch.timed || entry.ReEvaluate
	}
	batch.count = len(batch.findings)
	batch.findings = slices.Clone(firstFindings(batch.findings))
	return batch, nil
}

func (e *healthEntry) status() string { return cmp.Or(e.Status, e.HealthStatus) }

// finding is empty if there is nothing to report.
func (e *healthEntry) finding() (Finding, error) {
	switch status := e.status(); {
	case e.Ignore || status == "Healthy":
		return Finding{}, nil
	case status != "Progressing" && status != "Degraded" && status != "Suspended":
		return Finding{}, fmt.Errorf("has status %.40q; want Healthy, Progressing, Degraded or Suspended", status)
	}
	finding := Finding{
		APIVersion: e.Resource.APIVersion, Kind: e.Resource.Kind,
		Namespace: e.Resource.Metadata.Namespace, Name: e.Resource.Metadata.Name,
		Status: e.status(), Message: e.Message,
	}
	// A script can invent any of them.
	for _, text := range []*string{&finding.APIVersion, &finding.Kind, &finding.Namespace, &finding.Name, &finding.Message} {
		*text = wording.Shorten(*text, maxFindingText)
	}
	return finding, nil
}

// firstFindings puts Degraded first, and keeps to an order that does not depend on the batches.
func firstFindings(findings []Finding) []Finding {
	slices.SortFunc(findings, func(a, b Finding) int {
		// The statuses happen to be in order of urgency.
		return cmp.Or(cmp.Compare(a.Status, b.Status), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace),
			cmp.Compare(a.Name, b.Name), cmp.Compare(a.APIVersion, b.APIVersion), cmp.Compare(a.Message, b.Message))
	})
	return findings[:min(len(findings), maxFindings)]
}
