// Package reasons has the reasons that package policy gives and package status exports.
// Neither of those may import the other.
package reasons

// The reasons for which a job fails.
const (
	ReplicaFailed           = "ReplicaFailed"
	FailureRuleMatched      = "FailureRuleMatched"
	BackoffLimitExceeded    = "BackoffLimitExceeded"
	DisruptionLimitExceeded = "DisruptionLimitExceeded"
	NoProgress              = "NoProgress"
	DeadlineExceeded        = "DeadlineExceeded"
	StartupDeadlineExceeded = "StartupDeadlineExceeded"
	InvalidSpec             = "InvalidSpec"
)
