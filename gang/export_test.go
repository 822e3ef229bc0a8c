package gang

import "github.com/jobkit/jobkit/jobs"

// ByStage returns a job's gangs as the plugin keeps them for a job that has one for each stage.
func ByStage(job jobs.Job, priorities map[string]int32) []Group {
	var groups []Group
	for _, stage := range stages(job) {
		if stage.hasReplicas() {
			groups = append(groups, groupOf(job, stage, sizing{priorities: priorities}))
		}
	}
	return groups
}
