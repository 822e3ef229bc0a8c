package status

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// InPlace is a job's record of its restarts in place.
type InPlace struct {
	// Restarts counts the restarts that have kept at least one child. It never falls.
	Restarts int32 `json:"restarts,omitempty"`
	// Fruitless counts the latest of them in a row that followed no progress.
	Fruitless int32 `json:"fruitless,omitempty"`
	// Step is the furthest that the job had come at its last restart. An attempt must pass it to have made progress.
	Step int64 `json:"step,omitempty"`
	// Rendezvous counts those that needed a fresh rendezvous, whose id ends in this number.
	Rendezvous int32 `json:"rendezvous,omitempty"`
	// Kept has, for each role, the indexes whose retired child stays, and is to run the next attempt.
	Kept map[string]Indexes `json:"kept,omitempty"`
}

// Progress is how far a job's program says that it has come.
type Progress struct {
	// Step is the latest step that any replica has reported.
	Step int64 `json:"step"`
	// Total is the number of steps in all, if the program has given it.
	Total int64 `json:"total,omitempty"`
	// Time is when the job was seen at that step.
	Time metav1.Time `json:"time"`
}

// BadNode is a node on which the job has had incidents.
type BadNode struct {
	// Name is the node's.
	Name string `json:"name"`
	// Incidents is how many the job has had there.
	Incidents int32 `json:"incidents"`
	// LastTime is the time of the last of them.
	LastTime metav1.Time `json:"lastTime"`
	// Unhealthy is set if the node has had one of the policy's conditions or taints.
	Unhealthy bool `json:"unhealthy,omitempty"`
	// Needed is set once a pod could not be placed without the node. It is then only taken last.
	Needed bool `json:"needed,omitempty"`
}
