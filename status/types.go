package status

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Job is the status of a job. Its times are whole seconds.
type Job struct {
	// Conditions has the job's current state last. Conditions of other types are kept.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// ReplicaStatuses has an entry for each role that has, or has had, replicas.
	ReplicaStatuses map[string]Replicas `json:"replicaStatuses,omitempty"`
	// ObservedGeneration is the generation of the spec that this status answers.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// StartTime is when the job could first create children. Suspension clears it.
	StartTime *metav1.Time `json:"startTime,omitempty"`
	// RunningTime is when the job first became Running. Suspension clears it.
	RunningTime *metav1.Time `json:"runningTime,omitempty"`
	// CompletionTime is when the job's outcome was recorded.
	CompletionTime *metav1.Time `json:"completionTime,omitempty"`

	// Failures counts the incidents charged to the backoff limit. It never falls.
	Failures int32 `json:"failures,omitempty"`
	// Disruptions counts the incidents that were not the program's fault. It never falls.
	Disruptions int32 `json:"disruptions,omitempty"`
	// Restarts counts restarts of the whole job. It never falls.
	Restarts int32 `json:"restarts,omitempty"`
	// Recoveries counts the incidents that led to a restart of any kind, charged or not.
	Recoveries int32 `json:"recoveries,omitempty"`
	// RestartRule names the failure rule behind the latest restart, or is empty if none matched.
	RestartRule string `json:"restartRule,omitempty"`
	// Outdated counts the children that were replaced because a plugin asked for that.
	Outdated int32 `json:"outdated,omitempty"`
	// Streak is the latest run of incidents, of any role.
	Streak *Streak `json:"streak,omitempty"`
	// LastFailure is the latest failure of a replica, or crash of a container. It stays
	// when the job recovers.
	LastFailure *Failure `json:"lastFailure,omitempty"`
	// Incidents are the latest 32 failures and disruptions, oldest first.
	// +listType=atomic
	Incidents []Incident `json:"incidents,omitempty"`
	// LostSeconds is the time that all incidents since StartTime have cost.
	LostSeconds int64 `json:"lostSeconds,omitempty"`
	// PeerLostTime is when the job last lost a replica that its others depend on. Their
	// crashes soon after are part of that disruption. Starting the job anew clears it.
	PeerLostTime *metav1.Time `json:"peerLostTime,omitempty"`

	// Subdomain is the Service through which the job's pods address each other.
	Subdomain string `json:"subdomain,omitempty"`
	// ServicePerReplica is set if the pods address each other by a Service each.
	ServicePerReplica bool `json:"servicePerReplica,omitempty"`
	// ChildKind is what the replicas run as, such as "v1/Pod".
	ChildKind string `json:"childKind,omitempty"`
	// ResourceKinds lists the kinds of supporting object that the job may own,
	// such as "v1/ConfigMap". A kind is listed before its first object is made.
	// +listType=atomic
	ResourceKinds []string `json:"resourceKinds,omitempty"`
	// Warnings are the warnings that apply to the spec. Each was an event once.
	// +listType=atomic
	Warnings []string `json:"warnings,omitempty"`

	// MadeOnce lists the supporting objects that the job has had and that cannot simply be
	// made again, such as "Secret/run-ssh" or a volume claim.
	// +listType=atomic
	MadeOnce []string `json:"madeOnce,omitempty"`
	// Memory is what the job's plugins remember between passes.
	Memory map[string]string `json:"memory,omitempty"`
	// HoldTime is when the job was asked to suspend, for as long as a plugin may hold that up.
	HoldTime *metav1.Time `json:"holdTime,omitempty"`
	// InPlace is set once the job has had a restart under a policy that restarts in place.
	InPlace *InPlace `json:"inPlace,omitempty"`
	// Progress is the program's own, if it reports steps. It is written once a minute at most.
	Progress *Progress `json:"progress,omitempty"`
	// BadNodes are the nodes that the job keeps away from, latest first.
	// +listType=atomic
	BadNodes []BadNode `json:"badNodes,omitempty"`
	// Summary is for the columns of kubectl get. Nothing is decided on it.
	Summary *Summary `json:"summary,omitempty"`

	// Grant is the job's place in a cluster-wide queue. Only the queue writes it.
	Grant *Grant `json:"grant,omitempty"`
}

// Summary is a job at a glance.
type Summary struct {
	// Ready is the replicas that are ready, out of those that the job wants, such as "3/4".
	Ready string `json:"ready"`
	// Restarts is how often the job has recovered from an incident, and the kubelet has
	// restarted one of its current containers.
	Restarts int32 `json:"restarts"`
	// Progress is the program's step, out of its total if it has given one, such as "120/5000".
	Progress string `json:"progress,omitempty"`
	// Reason says why the job waits, restarts or has failed. It is empty if all is well.
	Reason string `json:"reason,omitempty"`
	// Message is the beginning of the message that goes with that reason.
	Message string `json:"message,omitempty"`
}

// Failure is one failure of a replica.
type Failure struct {
	// Time is when it happened.
	Time metav1.Time `json:"time"`
	// Message names the replica, its container, its exit code and the cause.
	Message string `json:"message"`
	// Node is where it ran, if that is known.
	Node string `json:"node,omitempty"`
}

// Replicas is the status of one role.
type Replicas struct {
	// Active counts the children that hold resources, terminating ones included.
	Active int32 `json:"active,omitempty"`
	// Ready counts the children of the current attempt that are ready.
	Ready int32 `json:"ready,omitempty"`
	// Terminating counts the active children that are being deleted.
	Terminating int32 `json:"terminating,omitempty"`
	// Suspended counts the children that are suspended in place.
	Suspended int32 `json:"suspended,omitempty"`
	// Succeeded is the size of SucceededIndexes.
	Succeeded int32 `json:"succeeded,omitempty"`
	// Failed counts every child that was seen to fail, charged or not. It never falls.
	Failed int32 `json:"failed,omitempty"`
	// Selector selects the role's pods, for the scale subresource.
	Selector string `json:"selector,omitempty"`

	// ChildKind is what the role's replicas run as, if that is not the job's kind of child.
	ChildKind string `json:"childKind,omitempty"`
	// Started is set once the role's place in the start order has come.
	Started bool `json:"started,omitempty"`
	// Draining is set while a restarted role waits for the old attempt to go.
	Draining bool `json:"draining,omitempty"`
	// Indexes is the role's members, if they are not simply the lowest indexes.
	Indexes Indexes `json:"indexes,omitempty"`
	// Ranks says which index has which rank, if the role has spares.
	Ranks *Ranks `json:"ranks,omitempty"`
	// CreatedIndexes have had their current child seen, and have not finished.
	CreatedIndexes Indexes `json:"createdIndexes,omitempty"`
	// SucceededIndexes have finished and are not run again, or still ran when the job succeeded.
	SucceededIndexes Indexes `json:"succeededIndexes,omitempty"`
	// FailedIndexes failed and were not replaced, because the job had ended.
	FailedIndexes Indexes `json:"failedIndexes,omitempty"`
	// Retired says how many children each index has retired on its own. That
	// number plus [Job.Restarts] is the index's attempt.
	// +listType=atomic
	Retired []Retired `json:"retired,omitempty"`
	// Delayed lists the indexes whose replacement waits.
	// +listType=atomic
	Delayed []Delayed `json:"delayed,omitempty"`
	// Streak sets how long the role's replacements wait. If a CRD lacks this field, the
	// job's streak does.
	Streak *RoleStreak `json:"streak,omitempty"`
	// PriorRestarts are the container restarts that the role's pods had when the job was taken
	// over from another operator. They are not held against the backoff limit.
	// +listType=atomic
	PriorRestarts []ContainerRestarts `json:"priorRestarts,omitempty"`
}

// ContainerRestarts groups the indexes whose pods had the same number of container restarts.
type ContainerRestarts struct {
	// Count is how many restarts each had.
	Count int32 `json:"count"`
	// Indexes are the pods' indexes.
	Indexes Indexes `json:"indexes"`
}

// RoleStreak is a run of one role's incidents with no long calm between them.
type RoleStreak struct {
	// LastTime is when the last was dealt with.
	LastTime metav1.Time `json:"lastTime"`
	// Retired says how many children each index has retired for these incidents.
	// +listType=atomic
	Retired []Retired `json:"retired,omitempty"`
}

// Retired groups the indexes that have retired the same number of children.
type Retired struct {
	// Count is how many children each of Indexes has retired.
	Count   int32   `json:"count"`
	Indexes Indexes `json:"indexes"`
}

// Delayed groups the indexes that are replaced at the same time.
type Delayed struct {
	// Until is when the children of Indexes may be made.
	Until   metav1.Time `json:"until"`
	Indexes Indexes     `json:"indexes"`
}

// Streak is a run of incidents with no long calm between them.
type Streak struct {
	// Length counts the passes that dealt with one.
	Length int32 `json:"length"`
	// LastTime is when the last did.
	LastTime metav1.Time `json:"lastTime"`
}

// Grant is what a queue has given a job.
type Grant struct {
	// EnqueueTime is when the job joined the queue.
	EnqueueTime metav1.Time `json:"enqueueTime"`
	// AdmitTime is when it was given room. It is unset while the job waits.
	AdmitTime *metav1.Time `json:"admitTime,omitempty"`
	// ChangeTime is when its placements last changed.
	ChangeTime *metav1.Time `json:"changeTime,omitempty"`
	// FinishTime is when the job, having finished, gave up its place.
	FinishTime *metav1.Time `json:"finishTime,omitempty"`
	// Reason says why the job waits.
	Reason string `json:"reason,omitempty"`
	// Message goes with that reason.
	Message string `json:"message,omitempty"`
	// Placements are the replicas that may run, and where.
	// +listType=atomic
	Placements []Placement `json:"placements,omitempty"`
	// Requested is the most replicas that each elastic role has asked for. One that asks for fewer does not grow beyond them.
	Requested map[string]int32 `json:"requested,omitempty"`
	// WaitedSeconds is how long the job has waited for room since its start time. Its deadlines are that much later.
	WaitedSeconds int64 `json:"waitedSeconds,omitempty"`
	// Setbacks counts the recent times that it gave up room which its pods could not use.
	Setbacks int32 `json:"setbacks,omitempty"`
	// RetryTime is when it may be given room again after the last of those.
	RetryTime *metav1.Time `json:"retryTime,omitempty"`
	// AvoidNodes are those on which the scheduler has lately refused its pods.
	// +listType=atomic
	AvoidNodes []string `json:"avoidNodes,omitempty"`
	// PreemptTime is the end of its turn, before which it is not preempted. While it waits, it is when it was preempted.
	PreemptTime *metav1.Time `json:"preemptTime,omitempty"`
	// ServiceSeconds is the room that it had had by ChangeTime, as seconds at the size that it asks for.
	ServiceSeconds int64 `json:"serviceSeconds,omitempty"`
	// ForecastSeconds is the least service that its reported progress has ever said that it needs in all.
	ForecastSeconds int64 `json:"forecastSeconds,omitempty"`
	// Mark is its first progress at its present size, from which its speed is measured.
	Mark *Progress `json:"mark,omitempty"`
	// Speeds are those that have been measured, in order of size.
	// +listType=atomic
	Speeds []Speed `json:"speeds,omitempty"`
}

// Speed is how fast a job has worked at one size.
type Speed struct {
	// Replicas is the size of its elastic role.
	Replicas int32 `json:"replicas"`
	// Steps is how many it took in Seconds.
	Steps int64 `json:"steps"`
	// Seconds is the length of the measurement.
	Seconds int64 `json:"seconds"`
}

// Placement puts some of a role's replicas on a node.
type Placement struct {
	// Role and Indexes say which replicas. For batch Jobs, the indexes count their pods.
	Role    string  `json:"role"`
	Indexes Indexes `json:"indexes"`
	// Node is empty for replicas that hold no room: they have finished, or have yet to get it.
	Node string `json:"node,omitempty"`
	// Device names the GPU that they share, if they ask for a fraction of one.
	Device string `json:"device,omitempty"`
}
