package chaos_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/cli"
	"github.com/pennant-fleet/pennant/internal/names"
)

const lookPause = 300 * time.Millisecond

// listing is a list of ConfigMaps or Secrets. A Secret's data stays encoded.
type listing struct {
	Items []struct {
		Kind     string
		Metadata metav1.ObjectMeta
		Data     map[string]string
	}
}

// render runs pennant render on Git, and holds the model to it.
func (r *run) render(c int) objects {
	git, events := &r.author.git, namespaceManifest(eventNamespace)
	for e, present := range git.events[c] {
		if present {
			events += eventManifest(e)
		}
	}
	id := fleetNamespace + "/" + clusterName(c)
	var stdout, stderr bytes.Buffer
	if status := cli.Run(r.t.Context(), []string{
		"render", "-f", r.write("git.yaml", git.files(r.charts.URL())), "--cluster", id, "--objects", id + "=" + r.write("events.yaml", events),
		"--expand-charts", "--network", "--show-secrets", "-o", "json",
	}, &stdout, &stderr); status != 0 {
		r.t.Fatalf("pennant render exits with %d: %s", status, &stderr)
	}
	var list listing
	must(r.t, json.Unmarshal(stdout.Bytes(), &list))
	rendered := objects{}
	for _, item := range list.Items {
		rendered[object(item.Kind+"/"+item.Metadata.Name)] = instance{data: item.Data}
	}
	modelled := slices.Concat(slices.Collect(maps.Values(git.wants(c)))...)
	for _, name := range modelled {
		if strings.HasPrefix(string(name), "Release/") {
			rendered[name] = instance{data: map[string]string{"status": "deployed"}}
		}
	}
	if slices.Sort(modelled); !slices.Equal(modelled, slices.Sorted(maps.Keys(rendered))) {
		r.t.Fatalf("for %s the model has %v, and pennant render %v\n%s", id, modelled, slices.Sorted(maps.Keys(rendered)), &stderr)
	}
	return rendered
}

// live reads a cluster's add-ons. The records of a Helm release come to the status of the last.
func (r *run) live(c int) objects {
	found, revisions := objects{}, map[object]int{}
	for _, kind := range []string{"ConfigMap", "Secret"} {
		raw := &unstructured.UnstructuredList{}
		raw.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind(kind + "List"))
		r.retry(func() error { return r.clusters[c].List(r.t.Context(), raw, client.InNamespace(addonNamespace)) })
		text, err := raw.MarshalJSON()
		must(r.t, err)
		var list listing
		must(r.t, json.Unmarshal(text, &list))
		for _, item := range list.Items {
			labels := item.Metadata.Labels
			release := object("Release/" + labels["name"])
			if labels["owner"] != "helm" {
				found[object(kind+"/"+item.Metadata.Name)] = instance{uid: item.Metadata.UID, data: item.Data}
			} else if revision, _ := strconv.Atoi(labels["version"]); revision > revisions[release] {
				revisions[release], found[release] = revision, instance{data: map[string]string{"status": labels["status"]}}
			}
		}
	}
	return found
}

// look is one reading of the fleet.
type look struct {
	live    [clusterCount]objects
	orphans [clusterCount][]string
	// lost is final, while the rest may yet be mended.
	lost, complaints []string
}

func (r *run) look(rendered [clusterCount]objects) (l look) {
	for c, o := range r.oracles {
		var complaints []string
		l.orphans[c], complaints = r.checkAgent(c)
		l.live[c] = r.live(c)
		for _, complaint := range append(complaints, o.differences(rendered[c], l.live[c], l.orphans[c])...) {
			l.complaints = append(l.complaints, "cluster "+clusterName(c)+": "+complaint)
		}
		for _, complaint := range o.lost(l.live[c]) {
			l.lost = append(l.lost, "cluster "+clusterName(c)+": "+complaint)
		}
	}
	l.complaints = append(l.complaints, r.checkOwners()...)
	return l
}

// settle waits for the fleet to be what Git says, and begins the next round.
func (r *run) settle() {
	rendered := [clusterCount]objects{r.render(push), r.render(pull)}
	began := time.Now()
	l := r.look(rendered)
	for ; len(l.lost)+len(l.complaints) > 0; l = r.look(rendered) {
		if len(l.lost) > 0 {
			r.t.Fatalf("objects were lost:\n%s", strings.Join(l.lost, "\n"))
		}
		if time.Since(began) > *patience {
			r.t.Fatalf("%s after the last fault:\n%s", *patience, strings.Join(l.complaints, "\n"))
		}
		time.Sleep(lookPause)
	}
	r.journal.note("AT REST after %.1f s, with the orphans %q", time.Since(began).Seconds(), l.orphans)
	for c, o := range r.oracles {
		r.oracles[c] = o.next(l.live[c], l.orphans[c])
	}
	r.author.deleted, r.unwatched = [profileCount]bool{}, [clusterCount][itemCount]bool{}
	r.show(&r.stored)
}

// checkAgent wants a healthy cluster, whose agent reports success for exactly the bundles that it should have.
func (r *run) checkAgent(c int) (orphans, complaints []string) {
	var cluster libv1.SveltosCluster
	var report pennantv1.AgentReport
	var secret corev1.Secret
	for object, name := range map[client.Object]string{&cluster: clusterName(c), &report: clusterName(c), &secret: names.Assignment(clusterName(c))} {
		if err := r.management.Get(r.t.Context(), types.NamespacedName{Namespace: fleetNamespace, Name: name}, object); err != nil {
			return nil, []string{err.Error()}
		}
	}
	complaints = unready("the SveltosCluster", cluster.Generation, cluster.Status.Conditions)
	assigned, err := assignment.Format().Open(r.t.Context(), secret.Data, nil, nil)
	must(r.t, err)
	wants, results := r.author.git.wants(c), map[string]pennantv1.BundleReport{}
	for _, result := range report.Status.Bundles {
		results[result.Key] = result
	}
	for key, b := range assigned.Entries().All() {
		result := results[key]
		if _, wanted := wants[bundle(b.Name)]; !wanted || !b.Live() {
			complaints = append(complaints, fmt.Sprintf("%s is still assigned, and %s: %s", b.Name, result.State, result.Message))
		} else if result.Revision != b.Revision || result.State != pennantv1.StateReady {
			complaints = append(complaints, fmt.Sprintf("%s is at %s, and reported as %s at %q: %s", b.Name, b.Revision, result.State, result.Revision, result.Message))
		}
		delete(wants, bundle(b.Name))
		delete(results, key)
	}
	if len(wants)+len(results) > 0 {
		complaints = append(complaints, fmt.Sprintf("the Assignment lacks %q, which are wanted, and %d that are reported", slices.Sorted(maps.Keys(wants)), len(results)))
	}
	return report.Status.Orphans, complaints
}

// checkOwners wants the profiles and the trigger Ready on all their clusters, and deleted profiles gone.
func (r *run) checkOwners() (complaints []string) {
	check := func(owner client.Object, name string, status *libv1.RolloutStatus, exists bool, clusters int) {
		switch err := r.management.Get(r.t.Context(), types.NamespacedName{Name: name}, owner); {
		case err != nil && (exists || client.IgnoreNotFound(err) != nil):
			complaints = append(complaints, err.Error())
		case err != nil:
		case !exists:
			complaints = append(complaints, name+" is not gone")
		case int(status.ReadyClusters) != clusters || int(status.MatchedClusters) != clusters:
			complaints = append(complaints, fmt.Sprintf("%s is ready on %s clusters, and should be on %d", name, status.Progress, clusters))
			fallthrough
		default:
			complaints = append(complaints, unready(name, owner.GetGeneration(), status.Conditions)...)
		}
	}
	for p, wanted := range r.author.git.profiles {
		var owner configv1.ClusterProfile
		var clusters int
		for c := range clusterCount {
			if r.author.git.runs(p, c) {
				clusters++
			}
		}
		check(&owner, profileName(p), &owner.Status.RolloutStatus, wanted.exists, clusters)
	}
	var trigger libv1.EventTrigger
	check(&trigger, triggerName, &trigger.Status.RolloutStatus, true, clusterCount)
	return complaints
}

func unready(name string, generation int64, conditions []metav1.Condition) []string {
	ready := meta.FindStatusCondition(conditions, pennantv1.ReadyCondition)
	switch {
	case ready == nil || ready.ObservedGeneration != generation:
		return []string{fmt.Sprintf("%s has no status for generation %d", name, generation)}
	case ready.Status != metav1.ConditionTrue:
		return []string{fmt.Sprintf("%s is %s: %s", name, ready.Reason, ready.Message)}
	}
	return nil
}
