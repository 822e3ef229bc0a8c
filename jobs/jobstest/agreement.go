package jobstest

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/jobs/pods"
)

// frameworkVariables are those of PyTorch's on which a job's pods must agree.
var frameworkVariables = []string{"MASTER_ADDR", "MASTER_PORT", "PET_MASTER_ADDR", "PET_MASTER_PORT", "PET_RDZV_ENDPOINT", "PET_RDZV_ID"}

// checkAgreement holds a new pod against those of its attempt that still run.
func (c *Cluster) checkAgreement(run *Run, made *record) {
	own := worldOf(run, made, c.chaos.shared)
	for _, peer := range run.children() {
		runs := !peer.ended() && peer.fault == nil && peer.object.GetDeletionTimestamp() == nil && !retired(run.job.Status, peer.Replica)
		if !runs || !run.isTraceable(peer) {
			continue
		}
		theirs := worldOf(run, peer, c.chaos.shared)
		for _, name := range slices.Sorted(maps.Keys(own)) {
			if value, knows := theirs[name]; knows && value != own[name] {
				c.violate("%s was made with %s %q, and its peer %s has %q", made.object.GetName(), name, own[name], peer.object.GetName(), value)
			}
		}
	}
}

// worldOf is what a child's pod has been told of its peers: some variables, and each address in TF_CONFIG.
func worldOf(run *Run, r *record, shared []string) map[string]string {
	main := pods.Main(&r.pod.Spec, run.job.Role(r.Role).MainContainer)
	world := map[string]string{}
	for _, name := range shared {
		if variable := podspec.FindEnv(main, name); variable != nil {
			world[name] = variable.Value
		}
	}

	var config struct{ Cluster map[string]json.RawMessage }
	_ = json.Unmarshal([]byte(podspec.EnvValue(main, "TF_CONFIG")), &config) // most pods have none
	for kind, tasks := range config.Cluster {
		var addresses []string
		_ = json.Unmarshal(tasks, &addresses) // a sparse worker lists only itself, in a map
		for index, address := range addresses {
			world[fmt.Sprint("the address of ", kind, " ", index)] = address
		}
	}
	return world
}
