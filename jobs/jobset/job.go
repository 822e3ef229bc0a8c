package jobset

import (
	"cmp"
	"maps"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/status"
)

var specPath = field.NewPath("spec")

// A set is a spec with the metadata that bears on it.
type set struct {
	*Spec
	namespace, name string
	annotations     map[string]string
}

// Job describes a set to package jobs, which leaves only its Owner to fill in.
func (s *Spec) Job(meta metav1.Object, stored Status) jobs.Job {
	set := set{s, meta.GetNamespace(), meta.GetName(), meta.GetAnnotations()}
	job := jobs.Job{
		Policy: s.policy(), PolicyPath: specPath, Status: stored.lifecycle(), Errors: set.validate(), NoDNS: true,
		RunAs: &jobs.ChildKind{
			Kind: batchv1.SchemeGroupVersion.WithKind("Job"), JobLabel: keySet, RoleLabel: keyReplicated, Propagation: metav1.DeletePropagationForeground,
			Read: readChild, Build: set.buildChild, Suspend: suspendChild, Resume: resumeChild, MakeAllSuspended: s.inOrder(),
		},
		Dialect: jobs.Dialect{EventReasons: maps.Clone(reasons), LeavesStoppedUncounted: true, NoRunPolicy: true, OneServiceOnly: true},
		Plugins: []jobs.Plugin{jobs.PluginFunc(wirePeers), jobs.PluginFunc(s.wireSuspended)},
	}
	for i := range s.ReplicatedJobs {
		replicated, path := &s.ReplicatedJobs[i], specPath.Child("replicatedJobs").Index(i)
		job.Roles = append(job.Roles, jobs.Role{
			Name: replicated.Name, Replicas: replicated.replicas(), PodsPerReplica: podspec.PodsAtOnce(&replicated.Template.Spec),
			Template: &replicated.Template.Spec.Template, Path: path, TemplatePath: path.Child("template", "spec", "template"),
		})
	}
	if s.inPlace() {
		job.Overrides.Judge = judgeInPlace
	}
	claims, claimErrs := s.volumeClaims(job.Roles)
	job.Policy.VolumeClaims = claims
	job.Errors = append(job.Errors, claimErrs...)
	if subdomain := set.subdomain(); subdomain != "" {
		job.Reads = []jobs.Ref{{Kind: serviceKind, Name: subdomain}}
		job.Plugins = append(job.Plugins, jobs.PluginFunc(set.wireService))
	}
	return job
}

// actions are the restarts and failures that JobSet's actions stand for.
var actions = map[Action]jobs.FailureRule{
	FailJobSet:                        {Action: jobs.FailJob},
	RestartJobSet:                     {Action: jobs.RestartJob},
	RestartJobSetAndIgnoreMaxRestarts: {Action: jobs.RestartJob, Counted: ptr.To(false)},
	RestartJob:                        {Action: jobs.RestartReplica},
	RestartJobAndIgnoreMaxRestarts:    {Action: jobs.RestartReplica, Counted: ptr.To(false)},
}

func (s *Spec) policy() jobs.RunPolicy {
	policy := jobs.RunPolicy{
		Suspend: s.Suspend, ManagedBy: s.ManagedBy, TTLSecondsAfterFinished: s.TTLSecondsAfterFinished,
		CleanPodPolicy: jobs.CleanRunning, OnFailure: jobs.FailJob,
	}
	if failure := s.FailurePolicy; failure != nil {
		policy.OnFailure, policy.BackoffLimit = jobs.RestartJob, &failure.MaxRestarts
		policy.OverlapAttempts = failure.RestartStrategy != BlockingRecreate && !s.inPlace()
		policy.RestartInPlace = s.inPlace()
		for i, own := range failure.Rules {
			rule := actions[own.Action]
			rule.Name, rule.Roles = cmp.Or(own.Name, "failurePolicyRule"+strconv.Itoa(i)), own.TargetReplicatedJobs
			rule.Reasons, rule.MessagePatterns = own.OnJobFailureReasons, own.OnJobFailureMessagePatterns
			policy.FailureRules = append(policy.FailureRules, rule)
		}
		if s.inPlace() {
			lost := jobs.FailureRule{Name: "podLost", Disruption: true, Reasons: []string{lifecycle.ReasonPodLost, pods.ReasonNodeLost}, Action: jobs.RestartJob, Counted: ptr.To(true)}
			policy.FailureRules = append(policy.FailureRules, lost)
		}
		policy.FailureRules = append(policy.FailureRules, jobs.FailureRule{Name: "deleted", Disruption: true, Action: jobs.RestartReplica})
	}
	if success := s.SuccessPolicy; success != nil {
		rule := jobs.SuccessRule{Roles: success.TargetReplicatedJobs}
		if success.Operator == Any {
			rule.AtLeast = ptr.To[int32](1)
		}
		policy.SuccessRules = []jobs.SuccessRule{rule}
	}
	for i, replicated := range s.ReplicatedJobs {
		if s.inOrder() && i > 0 {
			policy.StartOrder = append(policy.StartOrder, jobs.Dependency{Role: replicated.Name, After: s.ReplicatedJobs[i-1].Name})
		}
		for _, d := range replicated.DependsOn {
			policy.StartOrder = append(policy.StartOrder, jobs.Dependency{Role: replicated.Name, After: d.Name, Until: d.Status})
		}
	}
	return policy
}

// reasons are JobSet's words for the reasons that package jobs gives a JobSet.
var reasons = map[string]string{
	"JobSetSucceeded":                 "AllJobsCompleted",
	"JobSetSuspended":                 "SuspendedJobs",
	"JobSetResumed":                   "ResumeJobs",
	status.ReasonReplicaFailed:        "FailedJobs",
	status.ReasonBackoffLimitExceeded: "ReachedMaxRestarts",
	status.ReasonFailureRuleMatched:   "FailJobSetFailurePolicyAction",
	"CreateRefused":                   "JobCreationFailed",
	"RestartJob":                      "RestartJobSetFailurePolicyAction",
	"RestartJobUncounted":             "RestartJobSetAndIgnoreMaxRestartsFailurePolicyAction",
	"RestartReplica":                  "RestartJobFailurePolicyAction",
	"RestartReplicaUncounted":         "RestartJobAndIgnoreMaxRestartsFailurePolicyAction",
}

func (s *Spec) inOrder() bool {
	return s.StartupPolicy != nil && s.StartupPolicy.Order == InOrder
}

func (r *ReplicatedJob) replicas() int32 { return ptr.Deref(r.Replicas, 1) }

func (r *ReplicatedJob) group() string { return cmp.Or(r.GroupName, "default") }

func (r *ReplicatedJob) indexed() bool {
	return ptr.Deref(r.Template.Spec.CompletionMode, batchv1.IndexedCompletion) == batchv1.IndexedCompletion
}
