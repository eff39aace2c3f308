package health

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/controllers/internal/survey"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/wording"
)

// What a pull agent says can be of any length.
const (
	maxFindings    = 10
	maxFindingText = 256
	// namedFindings is how many findings a message spells out.
	namedFindings = 3
)

// state is how one check stands on one cluster. It is the reason in status, and is stored in records.
type state string

const (
	healthy   state = "Healthy"
	unhealthy state = "Unhealthy"

	// The check cannot be made.
	clusterDown        state = "ClusterDown"
	healthCheckMissing state = "HealthCheckMissing"
	healthCheckInvalid state = "HealthCheckInvalid"
	evaluationFailed   state = "EvaluationFailed"

	// A result is waited for.
	progressing     state = "Progressing"
	clusterNotReady state = "ClusterNotReady"
	noReply         state = "NoReply"

	// flapping is only ever told. Status shows the state of the moment.
	flapping state = "Flapping"
)

func (s state) status() corev1.ConditionStatus {
	switch s {
	case healthy:
		return corev1.ConditionTrue
	case progressing, clusterNotReady, noReply:
		return corev1.ConditionUnknown
	}
	return corev1.ConditionFalse
}

// verdict is a state and its cause. It is never changed once made.
type verdict struct {
	state        state
	message      string
	findings     []libv1.HealthFinding
	findingCount int32
}

func (c *check) judge(facts survey.Facts) verdict {
	cluster := &facts.Cluster.Status
	switch {
	case c.fault != nil:
		return *c.fault
	case cluster.ConnectionStatus == libv1.ConnectionDown:
		// Whatever its agent said, it said before this.
		return verdict{state: clusterDown, message: assignment.Brief(joined("the cluster is down", cluster.FailureMessage))}
	case !cluster.Ready:
		return verdict{state: clusterNotReady, message: "the cluster is not ready"}
	case c.source == nil:
		return judgeAddons(facts.Addons)
	}
	reply, replied := facts.Replies[c.source.questionName]
	switch {
	case !replied:
		return verdict{state: noReply, message: "the agent has not replied for HealthCheck " + c.source.object.Name}
	case reply.Error != "" || reply.Answer == nil:
		return verdict{state: evaluationFailed, message: assignment.Brief(joined("HealthCheck "+c.source.object.Name, reply.Error))}
	case reply.Answer.Holds:
		return verdict{state: healthy}
	}
	return judgeFindings(reply.Answer)
}

func judgeAddons(addons survey.Addons) verdict {
	if !assignment.Worse(addons.State, pennantv1.StateReady) {
		return verdict{state: healthy}
	}
	v := verdict{state: progressing, message: assignment.Brief(joined(addons.Owner.String(), addons.Message))}
	if assignment.Failing(addons.State) {
		v.state = unhealthy
	}
	return v
}

func judgeFindings(answer *eventframework.Answer) verdict {
	v := verdict{state: unhealthy, findingCount: int32(min(max(answer.FindingCount, len(answer.Findings)), math.MaxInt32))}
	var causes []string
	for i, found := range answer.Findings[:min(len(answer.Findings), maxFindings)] {
		finding := libv1.HealthFinding{Status: short(found.Status), Message: short(found.Message), Resource: corev1.ObjectReference{
			APIVersion: short(found.APIVersion), Kind: short(found.Kind), Namespace: short(found.Namespace), Name: short(found.Name),
		}}
		v.findings = append(v.findings, finding)
		if i < namedFindings {
			causes = append(causes, describeFinding(finding))
		}
	}
	if more := int(v.findingCount) - len(causes); more > 0 && len(causes) > 0 {
		causes = append(causes, fmt.Sprintf("and %d more", more))
	}
	v.message = assignment.Brief(cmp.Or(strings.Join(causes, "; "), answer.Message, "the script gives no cause"))
	return v
}

func describeFinding(f libv1.HealthFinding) string {
	if f.Resource.Name == "" {
		return cmp.Or(f.Message, f.Status)
	}
	return joined(fmt.Sprintf("%s %s is %s", f.Resource.Kind, path.Join(f.Resource.Namespace, f.Resource.Name), f.Status), f.Message)
}

func joined(subject, detail string) string {
	if detail == "" {
		return subject
	}
	return subject + ": " + detail
}

func short(text string) string { return wording.Clip(text, maxFindingText) }
