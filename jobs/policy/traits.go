package policy

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/reasons"
	"github.com/jobkit/jobkit/jobs/pods"
)

// Traits are what follows from the reason of a result, or of a job's failure.
type Traits struct {
	// StopsPods is set if a job that fails for this reason has its pods stopped, whatever its clean-up policy.
	StopsPods bool
	// NoIncident is set for a job's failure that no replica's failure or disruption has caused.
	NoIncident bool
	// SparesNode is set if a result with this reason says nothing about its node.
	SparesNode bool
}

// TraitsOf is the one table of the reasons' traits. A reason that it does not list has none.
func TraitsOf(reason string) Traits {
	switch reason {
	case reasons.BackoffLimitExceeded, reasons.DisruptionLimitExceeded:
		return Traits{StopsPods: true}
	case reasons.DeadlineExceeded, reasons.StartupDeadlineExceeded:
		return Traits{StopsPods: true, NoIncident: true}
	case reasons.InvalidSpec:
		return Traits{NoIncident: true}
	case reasons.NoProgress:
		return Traits{StopsPods: true, SparesNode: true}
	case corev1.PodReasonPreemptionByScheduler, pods.ReasonDeleted:
		return Traits{SparesNode: true}
	}
	return Traits{}
}
