package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jobkit/jobkit/jobs/jobstest"
)

const injectUsage = "`events` to inject, separated by commas, each [JOB@]TIME:WHAT. WHAT is one of\n" +
	"exit:CHILD:CODE, oom:CHILD, preempt:CHILD, reboot:CHILD, remove:CHILD, taint:CHILD:KEY,\n" +
	"raise:CHILD[:TEXT], lose-peer:CHILD, stuck:CHILD, kill-supervisor:CHILD, silence:CHILD, step:CHILD:STEP,\n" +
	"fail-check:CHILD, break-device:CHILD, unkillable:CHILD, hang, scale:ROLE:REPLICAS, suspend, resume.\n" +
	"For example: 20s:exit:worker-1:137,30s:suspend,45s:resume"

// longest bounds the times that can be asked for, since the clock moves by seconds.
const longest = 24 * time.Hour

// An injection is a step to take at a time since a job's submission.
type injection struct {
	text string
	// job is empty for every job.
	job  string
	at   time.Duration
	step jobstest.Step
}

func (o *options) inject(list string) error {
	for text := range strings.SplitSeq(list, ",") {
		i := injection{text: strings.TrimSpace(text)}
		rest := i.text
		if job, after, named := strings.Cut(rest, "@"); named {
			i.job, rest = job, after
		}
		words := strings.Split(rest, ":")
		var err error
		if i.at, err = time.ParseDuration(words[0]); err != nil || i.at < 0 || i.at > longest {
			return fmt.Errorf("%q must start with a time between 0s and %s, such as 20s", text, longest)
		}
		if i.step, err = stepOf(words[1:]); err != nil {
			return fmt.Errorf("%q: %w", text, err)
		}
		o.injections = append(o.injections, i)
	}
	return nil
}

func stepOf(words []string) (jobstest.Step, error) {
	plain := map[string]func() jobstest.Step{"hang": jobstest.Hang, "suspend": jobstest.Suspend, "resume": jobstest.Resume}
	named := map[string]func(string) jobstest.Step{
		"oom":             jobstest.OutOfMemory,
		"preempt":         jobstest.Preempt,
		"reboot":          jobstest.Reboot,
		"remove":          jobstest.Remove,
		"unkillable":      jobstest.Unkillable,
		"stuck":           jobstest.Stuck,
		"kill-supervisor": jobstest.KillSupervisor,
		"fail-check":      jobstest.FailStartCheck,
		"break-device":    jobstest.BreakDevice,
		"silence":         jobstest.Silence,
		"raise":           func(child string) jobstest.Step { return jobstest.Raise(child, "ValueError: injected") },
		"lose-peer":       func(child string) jobstest.Step { return jobstest.LosePeer(child) },
	}
	numbered := map[string]func(string, int32) jobstest.Step{
		"exit":  jobstest.Exit,
		"scale": jobstest.Scale,
		"step":  func(child string, step int32) jobstest.Step { return jobstest.Progress(child, int64(step), 0) },
	}
	switch {
	case len(words) == 1 && plain[words[0]] != nil:
		return plain[words[0]](), nil
	case len(words) == 2 && named[words[0]] != nil:
		return named[words[0]](words[1]), nil
	case len(words) >= 3 && words[0] == "raise":
		return jobstest.Raise(words[1], strings.Join(words[2:], ":")), nil
	case len(words) == 3 && words[0] == "taint":
		return jobstest.Taint(words[1], words[2]), nil
	case len(words) == 3 && numbered[words[0]] != nil:
		number, err := strconv.ParseUint(words[2], 10, 31)
		if err != nil {
			return nil, fmt.Errorf("%q is not a whole number", words[2])
		}
		return numbered[words[0]](words[1], int32(number)), nil
	}
	return nil, errors.New("after the time, write exit:CHILD:CODE, oom:CHILD, preempt:CHILD, reboot:CHILD, remove:CHILD, " +
		"raise:CHILD[:TEXT], lose-peer:CHILD, stuck:CHILD, kill-supervisor:CHILD, silence:CHILD, step:CHILD:STEP, taint:CHILD:KEY, " +
		"fail-check:CHILD, break-device:CHILD, unkillable:CHILD, hang, scale:ROLE:REPLICAS, suspend or resume")
}
