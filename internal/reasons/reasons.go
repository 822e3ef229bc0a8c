// Package reasons has the reasons that package policy gives and package status exports.
// Neither of those may import the other.
package reasons

// The reasons for which an incident fails a job.
const (
	ReplicaFailed           = "ReplicaFailed"
	FailureRuleMatched      = "FailureRuleMatched"
	BackoffLimitExceeded    = "BackoffLimitExceeded"
	DisruptionLimitExceeded = "DisruptionLimitExceeded"
	NoProgress              = "NoProgress"
)
