package policy_test

import (
	"testing"
	"time"

	"github.com/jobkit/jobkit/jobs/policy"
)

func TestHung(t *testing.T) {
	start := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	at := func(seconds int) time.Time { return start.Add(time.Duration(seconds) * time.Second) }
	type all = []policy.Activity
	silent := func(heard int) policy.Activity { return policy.Activity{Started: start, Heard: at(heard)} }
	printed := func(output, heard int) policy.Activity {
		return policy.Activity{Started: start, Output: at(output), Heard: at(heard)}
	}
	for name, c := range map[string]struct {
		activities all
		now        int
		want       *policy.Hang
	}{
		"only rank 0 prints":                   {all{printed(990, 1000), silent(1000)}, 1000, nil},
		"and then stops":                       {all{silent(1000), printed(940, 1000)}, 1000, &policy.Hang{Replica: 1, Since: at(940)}},
		"the first output may take long":       {all{silent(599)}, 599, nil},
		"but not for ever":                     {all{silent(600)}, 600, &policy.Hang{Since: start}},
		"a late replica starts the clock anew": {all{printed(5, 1000), {Started: at(900), Heard: at(1000)}}, 1000, nil},
		"an outage is no hang":                 {all{printed(5, 10), silent(10)}, 1000, nil},
		"the one that prints may be unheard":   {all{printed(5, 10), silent(80)}, 80, nil},
		"until it is taken for lost":           {all{silent(95), printed(5, 10)}, 95, &policy.Hang{Replica: 1, Unheard: true, Since: at(5)}},
	} {
		hang, hung, wait := policy.Hung(c.activities, policy.ProgressLimits{Deadline: time.Minute}, at(c.now))
		if hung != (c.want != nil) || (hung && hang != *c.want) || (!hung && wait <= 0) {
			t.Errorf("%s: got %+v, %t, %s", name, hang, hung, wait)
		}
	}
}
