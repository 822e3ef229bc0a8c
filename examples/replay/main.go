// Command replay plays a trace of training jobs through package queue, and through first-fit for comparison.
//
//	replay -durations FILE -mode rigid|elastic|progress WORKLOAD...
//
// docs/queue.md describes the files and the rules.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"text/tabwriter"

	"golang.org/x/sync/errgroup"

	"github.com/jobkit/jobkit/jobs/queue"
)

// A mode says what the queue may do and see.
type mode string

const (
	// rigid jobs run at the size that they ask for.
	rigid mode = "rigid"
	// elastic jobs run on anything from 1 GPU to their model's most.
	elastic mode = "elastic"
	// progress is elastic, and each job reports its steps once a minute.
	progress mode = "progress"
)

type options struct {
	durations, svg     string
	mode               mode
	nodes, gpusPerNode int
	preemptible        bool
	workloads          []string
}

func main() {
	switch err := run(os.Args[1:], os.Stdout, os.Stderr); {
	case errors.Is(err, flag.ErrHelp):
	case err != nil:
		fmt.Fprintln(os.Stderr, "replay:", err)
		os.Exit(1)
	}
}

func parse(args []string, stderr io.Writer) (options, error) {
	var o options
	flags := flag.NewFlagSet("replay", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.StringVar(&o.durations, "durations", "", "CSV `file` with the columns application, batch_size, gpus, nodes and seconds")
	flags.StringVar((*string)(&o.mode), "mode", string(rigid), "rigid, elastic or progress")
	flags.StringVar(&o.svg, "svg", "", "`file` in which to draw the GPUs over time, for the first workload")
	flags.IntVar(&o.nodes, "nodes", 16, "nodes in the cluster")
	flags.IntVar(&o.gpusPerNode, "gpus-per-node", 4, "GPUs on each")
	flags.BoolVar(&o.preemptible, "preemptible", true, "whether the jobs allow preemption")
	// Flags may come after files.
	for rest := args; ; rest = flags.Args()[1:] {
		if err := flags.Parse(rest); err != nil {
			return o, err
		}
		if flags.NArg() == 0 {
			break
		}
		o.workloads = append(o.workloads, flags.Arg(0))
	}
	switch {
	case o.durations == "" || len(o.workloads) == 0:
		return o, errors.New("usage: replay -durations FILE -mode rigid|elastic|progress WORKLOAD...") //nolint:revive,staticcheck // the dots are part of the usage
	case !slices.Contains([]mode{rigid, elastic, progress}, o.mode):
		return o, fmt.Errorf("-mode %s: choose rigid, elastic or progress", o.mode)
	case o.nodes < 1 || o.gpusPerNode < 1 || o.nodes > 5000 || o.gpusPerNode > 64:
		return o, errors.New("-nodes must be from 1 to 5000, and -gpus-per-node from 1 to 64")
	}
	return o, nil
}

// A contender is one row of the table.
type contender struct {
	name string
	new  func() scheduler
}

func run(args []string, stdout, stderr io.Writer) error {
	o, err := parse(args, stderr)
	if err != nil {
		return err
	}
	models, err := readDurations(o.durations)
	if err != nil {
		return err
	}
	workloads := make([][]arrival, len(o.workloads))
	for i, file := range o.workloads {
		if workloads[i], err = readWorkload(file, models, o.nodes*o.gpusPerNode); err != nil {
			return err
		}
	}
	contenders := []contender{
		{"first-fit", func() scheduler { return firstFit{o} }},
		{"queue, FirstCome", func() scheduler { return newQueued(o, queue.FirstCome) }},
		{"queue, ShortestFirst", func() scheduler { return newQueued(o, queue.ShortestFirst) }},
	}
	results, err := replayAll(o, contenders, workloads)
	if err != nil {
		return err
	}
	if o.svg != "" {
		if err := os.WriteFile(o.svg, draw(o, contenders, results), 0o644); err != nil { //nolint:gosec // it is a picture
			return err
		}
	}
	return printTable(stdout, contenders, results)
}

// replayAll returns the results by contender, and then by workload.
func replayAll(o options, contenders []contender, workloads [][]arrival) ([][]result, error) {
	var group errgroup.Group
	results := make([][]result, len(contenders))
	for i, c := range contenders {
		results[i] = make([]result, len(workloads))
		for j, workload := range workloads {
			group.Go(func() (err error) {
				if results[i][j], err = replay(workload, c.new(), o.nodes*o.gpusPerNode); err != nil {
					return fmt.Errorf("%s under %s: %w", o.workloads[j], c.name, err)
				}
				return nil
			})
		}
	}
	return results, group.Wait()
}

func printTable(stdout io.Writer, contenders []contender, results [][]result) error {
	table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "policy\tmean completion\t99th percentile\tlongest wait\tutilisation\tresizes\tpreemptions")
	var f figures
	for i, c := range contenders {
		f = figuresOf(results[i])
		fmt.Fprintf(table, "%s\t%.0f s\t%.0f s\t%.0f s\t%.1f%%\t%d\t%d\n", c.name, f.mean, f.percentile99, f.longestWait, 100*f.utilisation, f.resizes, f.preemptions)
	}
	fmt.Fprintf(table, "mean completion time: %.0f s\n", f.mean)
	return table.Flush()
}
