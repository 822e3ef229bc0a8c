package jobs

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
)

// annotationGeneration is the generation of the spec that a supervised pod was made from.
const annotationGeneration = "/generation"

// A Supervisor is what a run policy needs to restart in place, to watch progress and to judge a rank's
// own end. It is the job's last plugin and its last monitor. Package supervisor's Options is one.
type Supervisor interface {
	Plugin
	Monitor
}

// Supervises reports whether a role's new pods are to run under the job's Supervisor.
func (j Job) Supervises(role string) bool { return j.supervises(j.Role(role)) }

func (j Job) supervises(role Role) bool {
	return !role.Unsupervised && (j.supervisedBy() != nil || j.looksInside(role))
}

// wireSupervision is the job's Supervisor, with what this package needs to restart in place.
func wireSupervision(t Topology) (Wiring, error) {
	job := t.Job
	if job.Supervisor == nil {
		if t.Now.IsZero() {
			return Wiring{}, nil // Validate is also for webhooks, which need not know of the supervisor
		}
		return Wiring{}, field.Forbidden(job.PolicyField(),
			"restarting in place, watching progress and a start check need the supervisor, and the operator has no image for it: start the operator with --supervisor-image")
	}
	wiring, err := job.Supervisor.Wire(t)
	wrap := wiring.Edit
	wiring.Edit = func(d Draft) {
		if job.Supervises(d.Role) && !job.KindOf(d.Role).RunsSeveralPods() {
			d.Pod.Annotations[job.label(annotationGeneration)] = job.specVersion()
		}
		if wrap != nil {
			wrap(d)
		}
	}
	for _, role := range job.Roles {
		if job.Policy.RestartInPlace && job.gatesOnReadiness(role) {
			wiring.Warnings = append(wiring.Warnings,
				role.TemplateField().String()+": each restart replaces these pods, because only a new pod can apply a readinessProbe that another role waits for")
		}
	}
	return wiring, err
}

// reuseOf returns the function that tells the lifecycle which pods a restart in place may keep.
func reuseOf(seen *reading) func(lifecycle.Member, []policy.Incident) lifecycle.Reuse {
	job := seen.job
	generation := job.specVersion()
	var ruledOut sets.Set[string]
	return func(m lifecycle.Member, incidents []policy.Incident) lifecycle.Reuse {
		if ruledOut == nil {
			s := job.Status
			s.BadNodes = badNodesAfter(seen, incidents)
			_, never := nodesToAvoid(job.Policy, s, seen.snapshot.Now)
			ruledOut = sets.New(never...)
		}
		switch child := &seen.children[m.Position]; {
		case ruledOut.HasAny(slices.Collect(child.Nodes())...) || job.gatesOnReadiness(job.Role(m.Role)):
			return lifecycle.Replace
		case child.Pod != nil && child.Pod.Annotations[job.label(annotationGeneration)] != generation:
			// A restart takes edits up. A new pod among old ones would take their old values instead.
			return lifecycle.ReplaceAll
		}
		return lifecycle.Keep
	}
}

// gatesOnReadiness reports whether another role waits for a role's readiness probe. After a restart in place
// the kubelet would still show that probe's last result, and the other role would start too soon.
func (j Job) gatesOnReadiness(role Role) bool {
	return j.awaitsReadiness(role.Name) && role.Main().ReadinessProbe != nil
}

// awaitsReadiness reports whether another role waits until a role is ready.
func (j *Job) awaitsReadiness(role string) bool {
	return slices.ContainsFunc(j.Policy.StartOrder, func(d Dependency) bool { return strings.EqualFold(d.After, role) && d.Until != Complete })
}

func (j *Job) hasRendezvous(child *Child) bool {
	return child.Pod != nil && podspec.FindEnv(pods.Main(&child.Pod.Spec, j.mainOf(child, child.Pod)), protocol.RendezvousVariable) != nil
}

// supervisedBy names the field of the policy that calls for the supervisor, or is nil.
func (j Job) supervisedBy() *field.Path {
	switch {
	case j.Policy.RestartInPlace:
		return j.PolicyField().Child("restartInPlace")
	case j.Policy.ProgressDeadlineSeconds != nil:
		return j.PolicyField().Child("progressDeadlineSeconds")
	case j.Policy.StartCheck != nil:
		return j.PolicyField().Child("startCheck")
	case j.Policy.ProgressPattern != "":
		return j.PolicyField().Child("progressPattern")
	}
	return nil
}

// validateCommands refuses a main container that the supervisor cannot wrap. A plugin may have given it its
// command. Optional and long-running roles need none: their progress is not watched, and a restart replaces them.
func validateCommands(job Job, wirings []Wiring) field.ErrorList {
	if job.supervisedBy() == nil {
		return nil
	}
	var errs field.ErrorList
	for _, role := range job.Roles {
		if role.Span() == 0 || role.isHelper() || role.Unsupervised || len(role.Main().Command) > 0 || waitFor(wirings, role.Name) != nil || len(pods.Main(&samplePod(job, wirings, role).Spec, role.mainName()).Command) > 0 {
			continue
		}
		position := slices.IndexFunc(role.Template.Spec.Containers, func(c corev1.Container) bool { return c.Name == role.mainName() })
		errs = append(errs, field.Required(role.TemplateField().Child("spec", "containers").Index(position).Child("command"),
			"the supervisor, which restarts in place and watches progress, cannot see an image's entry point: write it here"))
	}
	return errs
}

func validateSupervision(job Job) field.ErrorList {
	policy, path := job.Policy, job.PolicyField()
	errs := slices.Concat(
		check.AtLeast(path.Child("progressDeadlineSeconds"), policy.ProgressDeadlineSeconds, 1),
		check.AtLeast(path.Child("progressWarmupSeconds"), policy.ProgressWarmupSeconds, 1),
	)
	if err := new(check.PatternBudget).Spend(policy.ProgressPattern); err != nil {
		errs = append(errs, field.Invalid(path.Child("progressPattern"), text.Clip(policy.ProgressPattern, 100), err.Error()))
	}
	if policy.ProgressWarmupSeconds != nil && policy.ProgressDeadlineSeconds == nil {
		errs = append(errs, field.Forbidden(path.Child("progressWarmupSeconds"), "has no use without progressDeadlineSeconds"))
	}
	for _, kind := range job.ChildKinds() {
		if by := job.supervisedBy(); by != nil && kind.Kind != podKind && kind.Kind != batchKind {
			errs = append(errs, field.Forbidden(by, "works only for pods and batch Jobs, and this job runs as "+cmp.Or(kind.Kind.Kind, "another kind")))
		}
	}
	if policy.WarmStart && !policy.RestartInPlace {
		errs = append(errs, field.Forbidden(path.Child("warmStart"), "needs restartInPlace, since a new pod has no interpreter that waits"))
	}
	if startCheck, path := policy.StartCheck, path.Child("startCheck"); startCheck != nil {
		errs = slices.Concat(errs, check.AtLeast(path.Child("timeoutSeconds"), startCheck.TimeoutSeconds, 1), check.AtLeast(path.Child("periodSeconds"), startCheck.PeriodSeconds, 1))
		if err := check.Command(startCheck.Command); err != nil {
			errs = append(errs, field.Invalid(path.Child("command"), field.OmitValueType{}, err.Error()))
		}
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
		slices.ContainsFunc(j.Roles, func(role Role) bool { return role.Coupled || role.FirstIsCoupled || role.Spares > 0 })
}
