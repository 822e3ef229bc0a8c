package supervisor

import (
	"fmt"
	"io"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/internal/stored"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/status"
)

// unheardLimit is how long a ready pod's supervisor may go unheard before the job says so.
const unheardLimit = time.Minute

var secretKind = corev1.SchemeGroupVersion.WithKind("Secret")

var _ jobs.Supervisor = Options{}

// Wire wraps the pods of each role that the job supervises, and keeps the Secret with their key.
// Set [jobs.Job.Supervisor] rather than listing it among the plugins: it must come last, to see the final command.
func (o Options) Wire(t jobs.Topology) (jobs.Wiring, error) {
	job := t.Job
	setup := Setup{Options: o, Secret: secretOf(job), Pattern: job.Policy.ProgressPattern, Deadline: progressLimits(job.Policy).Deadline}
	probe := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Command: []string{"true"}}}}}
	if err := Wrap(probe, setup); err != nil {
		return jobs.Wiring{}, err
	}
	wrap := func(d jobs.Draft) {
		if !job.Supervises(d.Role) {
			return
		}
		kind := job.KindOf(d.Role)
		isBatch := kind.RunsSeveralPods()
		own := setup
		own.MainContainer = d.Main().Name
		own.MessagePatterns = job.MessagePatterns(d.Role)
		// An exit that the kubelet restarts is none of the job's business.
		own.Hold = kind.JudgesPods || (job.Policy.RestartInPlace && (isBatch || !pods.Restartable(&d.Pod.Spec, own.MainContainer)))
		if !isBatch {
			own.Order = ptr.To(stored.State(job.Status).OrderFor(d.Role, d.Index, d.Attempt))
		}
		if !isBatch && job.HasSpares() {
			own.Variables = wiredVariables(d.Main(), job.Role(d.Role).Main())
		}
		own.WarmStart = job.Policy.WarmStart && own.Hold
		if !isHelper(job.Role(d.Role)) {
			own.StartCheck = job.Policy.StartCheck
		}
		_ = Wrap(d.Pod, own) // only a helper may lack a command, and it runs as it is
	}
	wiring := jobs.Wiring{Edit: wrap, Resources: []jobs.Resource{keyResource(setup.Secret.Name)}}
	if p := job.Policy; p.RestartInPlace || p.ProgressDeadlineSeconds != nil || p.ProgressPattern != "" {
		wiring.Problem, wiring.RequeueAfter = o.unheardProblem(t)
		wiring.Warnings = append(newPodWarnings(job), unwatchedWarning(t))
	}
	return wiring, nil
}

// wiredVariables returns the variables with plain values that a container has and its template has not.
func wiredVariables(main *corev1.Container, template corev1.Container) map[string]string {
	wired := map[string]string{}
	for _, variable := range main.Env {
		hasReference := strings.Contains(strings.ReplaceAll(variable.Value, "$$", ""), "$(")
		if variable.ValueFrom == nil && !hasReference && podspec.FindEnv(&template, variable.Name) == nil {
			wired[variable.Name] = strings.ReplaceAll(variable.Value, "$$", "$")
		}
	}
	// The supervisor works these out itself.
	for _, name := range [...]string{protocol.AttemptVariable, protocol.RestartsVariable, protocol.RendezvousVariable} {
		delete(wired, name)
	}
	return wired
}

// secretOf has the kind in its name, since jobs of two kinds may share theirs.
func secretOf(job jobs.Job) types.NamespacedName {
	return types.NamespacedName{Namespace: job.Owner.Namespace, Name: job.Owner.Name + "-" + strings.ToLower(job.Owner.Kind.Kind) + "-supervisor"}
}

func keyResource(name string) jobs.Resource {
	secret := &corev1.Secret{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: secretKind.Kind}, ObjectMeta: metav1.ObjectMeta{Name: name}}
	// No kubelet watches a Secret that cannot change.
	secret.Immutable = ptr.To(true)
	return jobs.Resource{Object: secret, Generate: func(object jobs.Object, random io.Reader) (err error) {
		object.(*corev1.Secret).Data, err = NewKey(random)
		return err
	}}
}

// newPodWarnings tells of each role whose pods a restart cannot keep.
func newPodWarnings(job jobs.Job) []string {
	var warnings []string
	for _, role := range job.Roles {
		if obstacle := NeedsNewPod(ptr.To(role.Main())); job.Policy.RestartInPlace && obstacle != "" {
			warnings = append(warnings, fmt.Sprintf("%s: each restart replaces these pods, because only a new pod can apply %s", role.TemplateField(), obstacle))
		}
	}
	return warnings
}

// unwatchedWarning tells of pods that are older than the job's progress deadline, or is empty.
func unwatchedWarning(t jobs.Topology) string {
	if t.Job.Policy.ProgressDeadlineSeconds == nil {
		return ""
	}
	for i := range t.Children {
		child := &t.Children[i]
		if child.Process != nil || child.Pod == nil || child.Result != nil || child.Deleting {
			continue
		}
		if !isHelper(t.Job.Role(child.Role)) && !IsWrapped(&child.Pod.Spec) {
			return t.Job.PolicyField().Child("progressDeadlineSeconds").String() + " applies once every pod has the supervisor: suspend and resume the job to replace the older pods"
		}
	}
	return ""
}

// isHelper is true of a role that is not expected to make progress.
func isHelper(role jobs.Role) bool { return role.Optional || role.LongRunning }

// unheardProblem names the first ready child whose supervisor has never been heard, or else
// gives the time until there may be one.
func (o Options) unheardProblem(t jobs.Topology) (problem *jobs.Problem, wait time.Duration) {
	var first *jobs.Child
	for i := range t.Children {
		child := &t.Children[i]
		if !child.Ready || child.Process == nil || child.Process.Heard || child.Object == nil {
			continue
		}
		if left := awaitedSince(child).Add(unheardLimit).Sub(t.Now); left > 0 {
			wait = limits.Sooner(wait, left)
		} else if first == nil || child.Object.GetName() < first.Object.GetName() {
			first = child
		}
	}
	if first == nil {
		return nil, wait
	}
	where := first.Object.GetName()
	if first.Node != "" {
		where += " on node " + first.Node
	}
	message := "the supervisor in " + where + " has not been heard, so the job cannot restart in place or notice a hang: let its pods reach " + o.URL
	return &jobs.Problem{Reason: status.ReasonSupervisorUnheard, Message: message}, wait
}

// awaitedSince is when the hub learned of a child, or when its pod became ready if that was later.
func awaitedSince(child *jobs.Child) time.Time {
	for _, condition := range ptr.Deref(child.Pod, corev1.Pod{}).Status.Conditions {
		if condition.Type == corev1.PodReady && condition.LastTransitionTime.After(child.Process.Since) {
			return condition.LastTransitionTime.Time
		}
	}
	return child.Process.Since
}
