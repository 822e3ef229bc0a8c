package status

// The reasons of a Failed condition.
const (
	// ReasonReplicaFailed is a failure that the restart policy does not retry.
	ReasonReplicaFailed = "ReplicaFailed"
	// ReasonFailureRuleMatched is an incident that matched a rule that fails the job.
	ReasonFailureRuleMatched = "FailureRuleMatched"
	// ReasonBackoffLimitExceeded is too many failures or container restarts.
	ReasonBackoffLimitExceeded = "BackoffLimitExceeded"
	// ReasonDisruptionLimitExceeded is too many disruptions.
	ReasonDisruptionLimitExceeded = "DisruptionLimitExceeded"
	// ReasonNoProgress is a hang that the restart policy does not retry.
	ReasonNoProgress = "NoProgress"
	// ReasonDeadlineExceeded is a job that was active for too long.
	ReasonDeadlineExceeded = "DeadlineExceeded"
	// ReasonStartupDeadlineExceeded is a job that did not become Running in time.
	ReasonStartupDeadlineExceeded = "StartupDeadlineExceeded"
)

// The reasons of a Reconciling condition. Plugins add their own.
const (
	// ReasonStarting is children that are on their way.
	ReasonStarting = "Starting"
	// ReasonChildWaiting is a child that cannot be scheduled or cannot start.
	ReasonChildWaiting = "ChildWaiting"
	// ReasonStartOrder is a role that waits for another.
	ReasonStartOrder = "StartOrder"
	// ReasonBackingOff is a replacement that waits after repeated incidents.
	ReasonBackingOff = "BackingOff"
	// ReasonDraining is a new attempt or a suspension that waits for the old children to go.
	ReasonDraining = "Draining"
	// ReasonSuspensionHeld is a suspension that a plugin holds up, as for a checkpoint.
	ReasonSuspensionHeld = "SuspensionHeld"
	// ReasonTerminating is an object that must go before another of its name can be made.
	ReasonTerminating = "Terminating"
	// ReasonRefused is a write that the API server refused, as for a quota. The
	// condition is Stalled if the refusal is not one that passes.
	ReasonRefused = "Refused"
)

// The reasons of a Stalled condition. Plugins add their own.
const (
	// ReasonInvalidSpec is a spec with errors, which the message lists.
	ReasonInvalidSpec = "InvalidSpec"
	// ReasonPluginFailed is an error or a panic of a plugin's, an override's or the kind of
	// child's. The fault is the operator's, and not in the spec.
	ReasonPluginFailed = "PluginFailed"
	// ReasonGenerateFailed is an error or a panic of a supporting object's Generate function.
	ReasonGenerateFailed = "GenerateFailed"
	// ReasonUnresolved is a job that refers to something that cannot be had, such as a shared template.
	ReasonUnresolved = "Unresolved"
	// ReasonUnreadable is a kind of object that the controller cannot read, as for want of a permission.
	ReasonUnreadable = "Unreadable"
	// ReasonNameTaken is an object that has a name we need and is not ours.
	ReasonNameTaken = "NameTaken"
	// ReasonResourceLost is an object that is made only once, and has been deleted.
	ReasonResourceLost = "ResourceLost"
	// ReasonSupervisorUnheard is a pod whose supervisor does not reach the operator. The job runs on.
	ReasonSupervisorUnheard = "SupervisorUnheard"
	// ReasonDamagedChild is a child whose labels cannot be read.
	ReasonDamagedChild = "DamagedChild"
	// ReasonDamagedStatus is a stored status that cannot be read.
	ReasonDamagedStatus = "DamagedStatus"
	// ReasonStatusFieldsDropped is a CRD whose schema lacks some of this package's fields.
	ReasonStatusFieldsDropped = "StatusFieldsDropped"
	// ReasonUnknownState is an operator that has entered a state which its [Machine] lacks.
	ReasonUnknownState = "UnknownState"
)
