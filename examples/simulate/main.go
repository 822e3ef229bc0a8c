// Command simulate runs job manifests through jobkit's real controller logic on an
// in-memory cluster, and prints what happens. It needs no cluster.
//
//	simulate [FLAG...] [FILE...]
package main

import (
	"cmp"
	"embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/jobkit/jobkit/examples/internal/kinds"
	"github.com/jobkit/jobkit/examples/internal/settings"
)

//go:embed builtin
var builtin embed.FS

const usage = `Usage: simulate [FLAG...] [FILE...]

Runs the Kubeflow jobs and JobSets in the files, and prints a timeline.
"-" is standard input. With no file, it runs a built-in job that recovers from faults.

`

type options struct {
	settings.Settings
	files             []string
	output            string
	injections        []injection
	duration, arrival time.Duration
}

func main() {
	switch err := run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr); {
	case errors.Is(err, flag.ErrHelp):
	case errors.Is(err, errUsage):
		os.Exit(2)
	case err != nil:
		fmt.Fprintln(os.Stderr, "simulate:", err)
		os.Exit(1)
	}
}

// errUsage is a mistake in the flags, which has been printed.
var errUsage = errors.New("bad flags")

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	o, err := parse(args, stderr)
	if err != nil {
		return err
	}
	in := &input{settings: &o.Settings, notes: stderr}
	if err := o.read(in, stdin); err != nil {
		return err
	}

	for _, i := range o.injections {
		if i.job != "" && !slices.ContainsFunc(in.jobs, func(m *manifest) bool { return m.job.Owner.Name == i.job }) {
			return fmt.Errorf("--inject %s: no job is named %q", i.text, i.job)
		}
	}

	// Without a queue, jobs have no bearing on each other, and each gets its own cluster.
	groups := [][]*manifest{in.jobs}
	if !o.Queued {
		groups = slices.Collect(slices.Chunk(in.jobs, 1))
	}
	for i, group := range groups {
		s, err := simulate(o, group, in.nodes)
		if err != nil {
			return err
		}
		if o.output == "yaml" {
			err = s.printObjects(stdout)
		} else {
			err = s.printTimeline(stdout, i > 0)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func parse(args []string, stderr io.Writer) (*options, error) {
	o := &options{}
	flags := flag.NewFlagSet("simulate", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		fmt.Fprint(stderr, usage)
		flags.PrintDefaults()
	}
	o.Bind(flags)
	flags.Lookup("supervisor-image").Usage = "`image` with /supervisor, for the pods that are printed. The timeline plays a supervisor without it too."
	flags.StringVar(&o.output, "o", "timeline", "what to print: timeline, or yaml for the objects that each job gets")
	flags.Func("inject", injectUsage, o.inject)
	flags.DurationVar(&o.duration, "duration", 0, "how long a job works at its requested size (default 1m, or 5m with --queue)")
	flags.DurationVar(&o.arrival, "arrival", 20*time.Second, "time between the arrivals of jobs, with --queue")

	// Flags may come after files.
	for rest := args; ; rest = flags.Args()[1:] {
		if err := flags.Parse(rest); errors.Is(err, flag.ErrHelp) {
			return nil, err
		} else if err != nil {
			return nil, errUsage
		}
		if flags.NArg() == 0 {
			break
		}
		o.files = append(o.files, flags.Arg(0))
	}

	if err := o.Check(); err != nil {
		return nil, err
	}
	if o.Queued {
		o.duration = cmp.Or(o.duration, 5*time.Minute)
	}
	switch o.duration = cmp.Or(o.duration, time.Minute); {
	case o.output != "timeline" && o.output != "yaml":
		return nil, fmt.Errorf("-o %s: choose timeline or yaml", o.output)
	case min(o.duration, o.arrival) < 0 || max(o.duration, o.arrival) > longest:
		return nil, fmt.Errorf("--duration and --arrival must be between 0 and %s", longest)
	}
	return o, nil
}

func (o *options) read(in *input, stdin io.Reader) error {
	for _, file := range o.files {
		if err := in.readFile(file, stdin); err != nil {
			return err
		}
	}
	switch {
	case len(o.files) > 0 && len(in.jobs) == 0:
		return errors.New("found no job to run: the kinds are " + kinds.Names())
	case len(o.files) == 0 && o.Queued:
		if err := in.readBuiltin("queue.yaml"); err != nil {
			return err
		}
	case len(o.files) == 0:
		if err := in.readBuiltin("pytorch.yaml"); err != nil {
			return err
		}
		if len(o.injections) == 0 {
			return o.inject("20s:exit:worker-1:137,40s:preempt:worker-0")
		}
	}
	if o.Queued && len(in.nodes) == 0 {
		return in.readBuiltin("nodes.yaml")
	}
	return nil
}
