package jobs

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/internal/patterns"
	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/jobs/supervisor"
	"github.com/jobkit/jobkit/status"
)

var (
	secretKind = corev1.SchemeGroupVersion.WithKind("Secret")
	batchKind  = batchv1.SchemeGroupVersion.WithKind("Job")
)

const (
	// annotationGeneration is the generation of the spec that a supervised pod was made from.
	annotationGeneration = "/generation"
	// unheardLimit is how long a ready pod's supervisor may go unheard before the job says so.
	unheardLimit = time.Minute
)

// supervisedBy names the field of the policy that calls for the supervisor, or is nil.
func (j Job) supervisedBy() *field.Path {
	switch {
	case j.Policy.RestartInPlace:
		return j.policyPath().Child("restartInPlace")
	case j.Policy.ProgressDeadlineSeconds != nil:
		return j.policyPath().Child("progressDeadlineSeconds")
	case j.Policy.ProgressPattern != "":
		return j.policyPath().Child("progressPattern")
	}
	return nil
}

// supervisorSecret has the kind in its name, since jobs of two kinds may share theirs.
func (j Job) supervisorSecret() types.NamespacedName {
	return types.NamespacedName{Namespace: j.Owner.Namespace, Name: j.Owner.Name + "-" + strings.ToLower(j.Owner.Kind.Kind) + "-supervisor"}
}

// orderOf is the order that starts an attempt under a status.
func orderOf(s status.Job, attempt int32) supervisor.Order {
	order := supervisor.Order{Attempt: attempt, Start: true, Restarts: s.Restarts}
	if s.InPlace != nil && s.InPlace.Rendezvous > 0 {
		order.Suffix = "-" + strconv.Itoa(int(s.InPlace.Rendezvous))
	}
	return order
}

// usesSupervisor reports whether any of the job's new pods is to run under the supervisor.
func (j Job) usesSupervisor() bool {
	return j.supervisedBy() != nil || slices.ContainsFunc(j.Roles, j.matchesInPod)
}

// wireSupervisor is the last plugin of a job that uses the supervisor.
func wireSupervisor(t Topology) (Wiring, error) {
	job := t.Job
	setup := supervisor.Setup{
		Options:  job.Supervisor,
		Secret:   job.supervisorSecret(),
		Pattern:  job.Policy.ProgressPattern,
		Deadline: job.Policy.progressLimits().Deadline,
	}
	switch {
	case job.Supervisor != supervisor.Options{}:
	case t.Now.IsZero():
		// Validate is also for webhooks, which need not know of the supervisor.
		setup.Options = supervisor.Options{Image: "supervisor", URL: "http://operator"}
	default:
		return Wiring{}, field.Forbidden(job.policyPath(),
			"restarting in place and watching progress need the supervisor, and the operator has no image for it: start the operator with --supervisor-image")
	}
	probe := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Command: []string{"true"}}}}}
	if err := supervisor.Wrap(probe, setup); err != nil {
		return Wiring{}, err
	}

	isBatch := job.ChildKind().Kind == batchKind
	wrap := func(d Draft) {
		if job.supervisedBy() == nil && !job.matchesInPod(job.Role(d.Role)) {
			return
		}
		own := setup
		own.MainContainer = d.Main().Name
		own.MessagePatterns = job.messagePatternsOf(d.Role)
		// An exit that the kubelet restarts is none of the job's business.
		own.Hold = job.Policy.RestartInPlace && (isBatch || !kubeletRestarts(&d.Pod.Spec, d.Main()))
		if !isBatch {
			own.Order = new(orderOf(job.Status, d.Attempt))
			d.Pod.Annotations[job.label(annotationGeneration)] = strconv.FormatInt(job.Owner.Generation, 10)
		}
		_ = supervisor.Wrap(d.Pod, own) // only a helper may lack a command, and it runs as it is
	}
	wiring := Wiring{Edit: wrap, Resources: []Resource{keyResource(setup.Secret.Name)}}
	if job.supervisedBy() != nil {
		wiring.Problem, wiring.RequeueAfter = unheardProblem(t)
		wiring.Warnings = append(newPodWarnings(job), unwatchedWarning(t))
	}
	return wiring, nil
}

// newPodWarnings tells of each role whose pods a restart cannot keep.
func newPodWarnings(job Job) []string {
	var warnings []string
	for _, role := range job.Roles {
		obstacle := supervisor.NeedsNewPod(role.mainContainer())
		if obstacle == "" && job.gatesOnReadiness(role) {
			obstacle = "a readinessProbe that another role waits for"
		}
		if job.Policy.RestartInPlace && obstacle != "" {
			warnings = append(warnings, fmt.Sprintf("%s: each restart replaces these pods, because only a new pod can apply %s", role.templatePath(), obstacle))
		}
	}
	return warnings
}

// unwatchedWarning tells of pods that are older than the job's progress deadline, or is empty.
func unwatchedWarning(t Topology) string {
	unwatched := func(child Child) bool {
		return child.Pod != nil && child.isPeer() && !isSpecial(t.Job.Role(child.Role)) && !supervisor.IsWrapped(&child.Pod.Spec)
	}
	if t.Job.Policy.ProgressDeadlineSeconds == nil || !slices.ContainsFunc(t.Children, unwatched) {
		return ""
	}
	return t.Job.policyPath().Child("progressDeadlineSeconds").String() + " applies once every pod has the supervisor: suspend and resume the job to replace the older pods"
}

func keyResource(name string) Resource {
	secret := &corev1.Secret{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: secretKind.Kind}, ObjectMeta: metav1.ObjectMeta{Name: name}}
	// No kubelet watches a Secret that cannot change.
	secret.Immutable = new(true)
	return Resource{Object: secret, Generate: func(object Object, random io.Reader) (err error) {
		object.(*corev1.Secret).Data, err = supervisor.NewKey(random)
		return err
	}}
}

// unheardProblem names the first ready child whose supervisor has never been heard, or else
// gives the time until there may be one.
func unheardProblem(t Topology) (problem *Problem, wait time.Duration) {
	var first *Child
	for i := range t.Children {
		child := &t.Children[i]
		if !child.Ready || child.Process == nil || child.Process.Heard {
			continue
		}
		if left := later(child.Process.Since, readySince(child)).Add(unheardLimit).Sub(t.Now); left > 0 {
			wait = limits.Sooner(wait, left)
		} else if first == nil || child.name() < first.name() {
			first = child
		}
	}
	if first == nil {
		return nil, wait
	}
	message := "the supervisor in " + first.nameAndNode() + " has not been heard, so the job cannot restart in place or notice a hang: let its pods reach " + t.Job.Supervisor.URL
	return &Problem{Reason: status.ReasonSupervisorUnheard, Message: message}, wait
}

// readySince is zero if it is not known.
func readySince(child *Child) time.Time {
	for _, condition := range ptr.Deref(child.Pod, corev1.Pod{}).Status.Conditions {
		if condition.Type == corev1.PodReady {
			return condition.LastTransitionTime.Time
		}
	}
	return time.Time{}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// validateCommands refuses a main container that the supervisor cannot wrap. A plugin may have given it its
// command. Optional and long-running roles need none: their progress is not watched, and a restart replaces them.
func validateCommands(job Job, wirings []Wiring) field.ErrorList {
	if job.supervisedBy() == nil {
		return nil
	}
	var errs field.ErrorList
	for _, role := range job.Roles {
		if role.Span() == 0 || isSpecial(role) || len(role.Main().Command) > 0 || waitFor(wirings, role.Name) != nil || supervisor.IsWrapped(&samplePod(job, wirings, role).Spec) {
			continue
		}
		position := slices.IndexFunc(role.Template.Spec.Containers, func(c corev1.Container) bool { return c.Name == role.mainName() })
		errs = append(errs, field.Required(role.templatePath().Child("spec", "containers").Index(position).Child("command"),
			"the supervisor, which restarts in place and watches progress, cannot see an image's entry point: write it here"))
	}
	return errs
}

func validateSupervision(job Job) field.ErrorList {
	policy, path := job.Policy, job.policyPath()
	errs := slices.Concat(
		check.AtLeast(path.Child("progressDeadlineSeconds"), policy.ProgressDeadlineSeconds, 1),
		check.AtLeast(path.Child("progressWarmupSeconds"), policy.ProgressWarmupSeconds, 1),
	)
	if err := new(patterns.Budget).Spend(policy.ProgressPattern); err != nil {
		errs = append(errs, field.Invalid(path.Child("progressPattern"), text.Clip(policy.ProgressPattern, 100), err.Error()))
	}
	if policy.ProgressWarmupSeconds != nil && policy.ProgressDeadlineSeconds == nil {
		errs = append(errs, field.Forbidden(path.Child("progressWarmupSeconds"), "has no use without progressDeadlineSeconds"))
	}
	if by, kind := job.supervisedBy(), job.ChildKind().Kind; by != nil && kind != podKind && kind != batchKind {
		errs = append(errs, field.Forbidden(by, "works only for pods and batch Jobs, and this job runs as "+cmp.Or(kind.Kind, "another kind")))
	}
	if policy.RestartInPlace && policy.OverlapAttempts {
		errs = append(errs, field.Forbidden(path.Child("overlapAttempts"), "cannot go with restartInPlace, which always waits for the old processes: remove it"))
	}
	if policy.RestartInPlace && !job.mayRestartPeers() {
		errs = append(errs, field.Required(path.Child("onFailure"), "restartInPlace applies to RestartJob and RestartRole: choose one here, or in a failure rule"))
	}
	return errs
}

// mayRestartPeers reports whether anything could restart a role or the job.
func (j Job) mayRestartPeers() bool {
	wide := func(action Action) bool { return action == RestartJob || action == RestartRole }
	return wide(j.Policy.OnFailure) || j.Overrides.Judge != nil || j.Policy.ProgressDeadlineSeconds != nil ||
		slices.ContainsFunc(j.Policy.FailureRules, func(rule FailureRule) bool { return wide(rule.Action) }) ||
		slices.ContainsFunc(j.Roles, func(role Role) bool { return role.Coupled })
}
