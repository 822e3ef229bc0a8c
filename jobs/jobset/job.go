package jobset

import (
	"cmp"
	"maps"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

var specPath = field.NewPath("spec")

// A set is a spec with the metadata that bears on it.
type set struct {
	*Spec
	namespace, name string
	annotations     map[string]string
	stored          Status
	// policy is the spec's and the annotation's, with JobSet's defaults.
	policy jobs.RunPolicy
	// judgesPods is set if a command's failure is its Job's at once.
	judgesPods bool
}

// Job describes a set to package jobs, which leaves only its Owner to fill in. The set's
// annotation [jobs.PolicyAnnotation] adds to what its spec says.
func (s *Spec) Job(meta metav1.Object, stored Status) jobs.Job {
	own := s.ownPolicy()
	return jobs.WithPolicyAnnotation(meta, own, func(policy jobs.RunPolicy) jobs.Job {
		set := set{Spec: s, namespace: meta.GetNamespace(), name: meta.GetName(), annotations: meta.GetAnnotations(), stored: stored}
		set.judgesPods = policy.RestartInPlace || addsFailureHandling(own, policy)
		set.policy = set.withDefaults(policy)
		return set.job()
	})
}

func (s set) job() jobs.Job {
	kind := jobs.BatchJobs()
	kind.JobLabel = keySet
	kind.RoleLabel = keyReplicated
	kind.Read = readChild
	kind.Build = s.buildChild
	kind.MakeAllSuspended = s.inOrder()
	kind.WatchesPods = s.isAnnotated()
	kind.JudgesPods = s.judgesPods
	job := jobs.Job{
		Policy: s.policy, PolicyPath: specPath, Status: s.stored.lifecycle(), Errors: s.validate(), NoDNS: true, RunAs: &kind,
		Dialect: jobs.Dialect{EventReasons: maps.Clone(reasons), LeavesStoppedUncounted: true, NoRunPolicy: !s.isAnnotated(), OneServiceOnly: true},
		Plugins: []jobs.Plugin{jobs.PluginFunc(wirePeers), jobs.PluginFunc(s.wireSuspended), jobs.PluginFunc(s.wireSizes)},
	}
	if s.isAnnotated() {
		job.PolicyPath = annotationPath
	}
	for i := range s.ReplicatedJobs {
		replicated, path := &s.ReplicatedJobs[i], specPath.Child("replicatedJobs").Index(i)
		job.Roles = append(job.Roles, jobs.Role{
			Name: replicated.Name, Replicas: replicated.replicas(), PodsPerReplica: podspec.PodsAtOnce(&replicated.Template.Spec),
			Template: &replicated.Template.Spec.Template, Path: path, TemplatePath: path.Child("template", "spec", "template"),
			Unsupervised: s.leavesUnsupervised(replicated),
		})
	}
	if s.judgesPods {
		job.Overrides.Judge = judgeHeldFailure
	}
	claims, claimErrs := s.volumeClaims(job.Roles)
	job.Policy.VolumeClaims = claims
	job.Errors = append(job.Errors, claimErrs...)
	if subdomain := s.subdomain(); subdomain != "" {
		job.Reads = []jobs.Ref{{Kind: serviceKind, Name: subdomain}}
		job.Plugins = append(job.Plugins, jobs.PluginFunc(s.wireService))
	}
	return job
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
