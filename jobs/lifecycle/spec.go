package lifecycle

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
)

// Spec is what a job should do. Only Roles is required.
type Spec struct {
	// Roles are the groups of replicas, in an order that is the same at every step.
	Roles []Role

	// FailureRules are tried in order. OnFailure, if set, is the action for an incident that
	// none matches, in place of the role's restart policy.
	FailureRules []policy.FailureRule
	OnFailure    policy.Action
	// Limits bound the counts. The limit on failures also bounds the replicas' container restarts.
	Limits policy.Limits
	// SuccessRules must all hold for the job to succeed. With none, every replica must succeed.
	SuccessRules []policy.SuccessRule
	// StartOrder makes some roles wait for others.
	StartOrder []Dependency

	// OverlapAttempts lets a new attempt begin before the old one's replicas have gone.
	OverlapAttempts bool
	// RestartInPlace has a restart of a role or the job keep each replica that has a [Process] and can run again.
	RestartInPlace bool
	// WatchesProgress says that the caller finds hangs, so that a long silence is not taken for work.
	WatchesProgress bool

	// Suspend stops the replicas at no charge.
	Suspend bool
	// Hold lets the replicas run on for so long after Suspend was first seen, so that they can save their work.
	// Meanwhile none is made, and one that exits is neither done nor at fault. Set it to zero once they
	// have. The programs have been told to stop, so a job that is resumed during a hold is still suspended first.
	Hold time.Duration
	// CreateAllSuspended has a suspended job create the replicas of every role that suspends in
	// place, and not only of the roles that wait for no other.
	CreateAllSuspended bool

	// ActiveDeadlineSeconds fails the job so long after its start time. StartupDeadlineSeconds does if it has not been Running by then.
	ActiveDeadlineSeconds, StartupDeadlineSeconds *int64
	// DelayStartTime keeps the job from getting its start time, as while a gang waits for admission.
	DelayStartTime bool
	// StalledSince, if set, is the time from which the deadlines run for a job that has no start time.
	StalledSince *metav1.Time
	// Fail, if set, fails the job for a cause of the caller's own, unless it has ended earlier.
	Fail *policy.Fatal

	// CleanPodPolicy and SidecarGraceSeconds are as in [policy.CleanUp].
	CleanPodPolicy      policy.CleanPodPolicy
	SidecarGraceSeconds *int64
	// CountStoppedAsSucceeded counts the replicas that still run at the job's success as succeeded, as Kubeflow does.
	CountStoppedAsSucceeded bool

	// Inherited says that another controller wrote the state and made the replicas. Their roles
	// have then started, and their container restarts so far are not held against the limit.
	Inherited bool
	// Doubts are what the caller could not find out.
	Doubts Doubts
	// Overrides replace single decisions.
	Overrides Overrides
}

// Doubts limit a step to what is safe without some knowledge. Under any of them, no incident is
// judged and no replica is made. A suspension and a deadline still take effect.
type Doubts struct {
	// Invalid is for a spec with a mistake. Each index that has started stays, whatever the roles say.
	Invalid bool
	// Incomplete is for a spec that may lack roles, or name the wrong main container. Nothing succeeds either.
	Incomplete bool
	// Blind is for replicas that could not be read. The stored counts of replicas stay, and nothing is deleted.
	Blind bool
}

// Overrides replace single decisions. A nil field keeps the default. Each must be a pure function.
type Overrides struct {
	// Name is what messages call a replica. The default is its ID, or else its role and index.
	Name func(role string, index int32) string
	// Judge replaces [Spec.Judge], unless its verdict has no known action. The member's Replica is nil if that has been lost.
	Judge func(Member, pods.Result) policy.Verdict
	// Backoff replaces [policy.Backoff].
	Backoff func(incidents int32) time.Duration
	// ScaleDown orders the members of a role that shrinks: those that sort first go first. Indexes
	// with no replica go before any, and a leader after all. By default the highest indexes go.
	ScaleDown func(a, b Member) int
	// Reuse is asked of each replica that a restart in place would keep, with the incidents that this step counts.
	Reuse func(Member, []policy.Incident) Reuse
	// HasRendezvous reports whether a replica that is not restarted holds a rendezvous, which the restarted
	// replicas must then share. By default every replica does.
	HasRendezvous func(Member) bool
}

// Reuse says whether a restart in place may keep a replica.
type Reuse int

const (
	// Keep leaves the choice to the step.
	Keep Reuse = iota
	// Replace gives this replica a new pod.
	Replace
	// ReplaceAll gives every restarted replica a new pod, as when this one was made from an older spec.
	ReplaceAll
)

// Role is a group of replicas that are alike.
type Role struct {
	// Name is the role's key in the state. Rules and replicas may give it in any letter case.
	Name string
	// Replicas is how many the role should have. A job may have 100,000.
	Replicas int32
	// MinReplicas is how many are enough for the role to run. Zero means all.
	MinReplicas int32
	// Spares is how many of Replicas wait in reserve, with no rank. It needs RestartInPlace, and a [Process] for each replica.
	Spares int32
	// Indexes, if not nil, lists the role's indexes in ascending order, in place of the lowest ones.
	Indexes []int32
	// RestartPolicy judges an incident that no rule matches. It is Never if unset.
	RestartPolicy policy.RestartPolicy
	// Leader has index 0 go last in a scale-down.
	Leader bool
	// Optional replicas are not needed for the job to run or to succeed. Unless a rule says
	// otherwise, each is replaced alone, and counts toward no limit.
	Optional bool
	// LongRunning replicas have no work to finish. Success does not wait for them, and any exit is replaced.
	LongRunning bool
	// Coupled says that the job's other processes crash when one of these replicas is lost: see [policy.Excuse].
	Coupled bool
	// FirstIsCoupled is Coupled for index 0 alone.
	FirstIsCoupled bool
	// SuspendsInPlace is for replicas that can be stopped without being deleted, as batch Jobs can.
	SuspendsInPlace bool
}

// couples reports whether the other processes crash when the replica of an index is lost.
func (r *Role) couples(index int32) bool { return r.Coupled || (r.FirstIsCoupled && index == 0) }

// size is the number of the role's indexes.
func (r *Role) size() int32 {
	if r.Indexes != nil {
		return int32(len(r.Indexes))
	}
	return r.Replicas
}

// span is one more than the role's highest index.
func (r *Role) span() int32 {
	if n := len(r.Indexes); n > 0 {
		return r.Indexes[n-1] + 1
	}
	return r.size()
}

// Dependency makes one role wait for another.
type Dependency struct {
	// Role waits for the role named by After.
	Role, After string
	// UntilComplete waits for all of that role's replicas to succeed, and not only for enough to be ready.
	UntilComplete bool
}
