package policy

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/status"
)

// Traits are what follows from the reason of a result, or of a job's failure.
type Traits struct {
	// StopsPods is set if a job that fails for this reason has its pods stopped, whatever its clean-up policy.
	StopsPods bool
	// NoIncident is set for a job's failure that no replica's failure or disruption has caused.
	NoIncident bool
	// SparesNode is set if a disruption with this reason says nothing about its node.
	SparesNode bool
}

// TraitsOf is the one table of the reasons' traits. A reason that it does not list has none.
func TraitsOf(reason string) Traits {
	switch reason {
	case status.ReasonBackoffLimitExceeded, status.ReasonDisruptionLimitExceeded:
		return Traits{StopsPods: true}
	case status.ReasonDeadlineExceeded, status.ReasonStartupDeadlineExceeded:
		return Traits{StopsPods: true, NoIncident: true}
	case status.ReasonInvalidSpec:
		return Traits{NoIncident: true}
	case status.ReasonNoProgress:
		// A hang is a disruption only if its supervisor has fallen silent, and a node can cause that.
		return Traits{StopsPods: true}
	case corev1.PodReasonPreemptionByScheduler, pods.ReasonDeleted, "EvictionByEvictionAPI", "Preempting", "NodeAffinity", "StoppedByKueue", "NotAdmitted":
		return Traits{SparesNode: true}
	}
	// A kubelet refuses a pod as OutOfcpu and the like when another has taken its room. Kueue's reasons begin with Workload.
	return Traits{SparesNode: strings.HasPrefix(reason, "OutOf") || strings.HasPrefix(reason, "Workload")}
}
