package policy

// StartCheck is a command that must pass in each pod before an attempt starts, and in a spare while it waits.
// If it fails, that is a disruption which blames the node.
// +kubebuilder:object:generate=true
type StartCheck struct {
	// Command runs in the main container, with no shell. It passes by exiting with 0.
	// +listType=atomic
	Command []string `json:"command"`
	// TimeoutSeconds is how long it may take. It is 300 if unset.
	TimeoutSeconds *int64 `json:"timeoutSeconds,omitempty"`
	// PeriodSeconds is the time from one check in a spare to the next. It is 300 if unset.
	PeriodSeconds *int64 `json:"periodSeconds,omitempty"`
}
