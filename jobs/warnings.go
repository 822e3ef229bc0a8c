package jobs

import (
	"fmt"

	"github.com/jobkit/jobkit/internal/check"
)

// roleKeyWarnings tells of a role whose key in the manifest is in another letter case.
func (j Job) roleKeyWarnings() []string {
	var warnings []string
	for _, role := range j.Roles {
		if check.IsMiscased(role.Path, role.Name) {
			warnings = append(warnings, fmt.Sprintf("%s: write this key as %s, or Kueue and autoscalers do not see these replicas", role.Path, role.Name))
		}
	}
	return warnings
}
