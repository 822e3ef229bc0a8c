package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/jobkit/jobkit/status"
)

func (p plugin) historyCommand() *cobra.Command {
	output := genericclioptions.NewPrintFlags("")
	command := &cobra.Command{
		Use:     "history " + jobUsage,
		Short:   "Show a job's incidents, its timeline and its goodput",
		Example: "  kubectl jobkit history train\n  kubectl jobkit history train -o jsonpath='{.incidents[*].replica}'",
		Args:    takesOneJob,
		RunE: func(command *cobra.Command, args []string) error {
			printer, err := output.ToPrinter()
			if err != nil && output.OutputFlagSpecified() {
				return err
			}
			found, err := p.find(command.Context(), args)
			if err != nil {
				return err
			}
			if output.OutputFlagSpecified() {
				return p.printObject(printer, found)
			}
			return p.printHistory(found)
		},
	}
	output.AddFlags(command)
	return command
}

// printObject prints the job's identity, with its incidents, its lostSeconds and its goodput.
func (p plugin) printObject(printer printers.ResourcePrinter, j job) error {
	history := struct {
		Incidents   []status.Incident `json:"incidents"`
		LostSeconds int64             `json:"lostSeconds"`
		Goodput     *float64          `json:"goodput,omitempty"`
	}{Incidents: append([]status.Incident{}, j.status.Incidents...), LostSeconds: j.status.LostSeconds}
	if share, known := j.status.Goodput(p.now()); known {
		history.Goodput = &share
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&history)
	if err != nil {
		return err
	}
	object := &unstructured.Unstructured{Object: fields}
	object.SetGroupVersionKind(j.GroupVersionKind())
	object.SetNamespace(j.GetNamespace())
	object.SetName(j.GetName())
	return printer.PrintObj(object, p.streams.Out)
}

func (p plugin) printHistory(j job) error {
	s := j.status
	var text strings.Builder
	if len(s.Incidents) == 0 {
		fmt.Fprintf(&text, "%s has no incident on record.\n", j)
	} else if err := p.writeTable(&text, s.Incidents); err != nil {
		return err
	}
	if len(s.Incidents) == status.MaxIncidents {
		fmt.Fprintf(&text, "Only the latest %d incidents are kept. The goodput counts all.\n", status.MaxIncidents)
	}
	if share, known := s.Goodput(p.now()); known {
		end := p.now()
		if s.CompletionTime != nil {
			end = s.CompletionTime.Time
		}
		fmt.Fprintf(&text, "\n%s |%s| %s\n", clock(s.StartTime.Time), timeline(s.Incidents, s.StartTime.Time, end), clock(end))
		fmt.Fprintf(&text, "Goodput: %.1f%% of %s. An x marks lost time.\n", 100*share, duration.HumanDuration(max(end.Sub(s.StartTime.Time), 0)))
	}
	return printers.WriteEscaped(p.streams.Out, text.String())
}

func (p plugin) writeTable(to io.Writer, incidents []status.Incident) error {
	const none = "<none>"
	table := printers.GetNewTabWriter(to)
	fmt.Fprintln(table, "AGE\tCULPRIT\tNODE\tOUTCOME\tCAUSE\tSTEP\tACTION\tCOUNTED\tLOST")
	for _, incident := range incidents {
		step, lost := none, "ongoing"
		if incident.Step > 0 {
			step = strconv.FormatInt(incident.Step, 10)
		}
		if incident.LostSeconds != nil {
			lost = duration.HumanDuration(time.Duration(*incident.LostSeconds) * time.Second)
		}
		cells := []string{
			p.since(incident.Time.Time), culpritOf(incident), cmp.Or(incident.Node, none), incident.Outcome, causeOf(incident),
			step, incident.Action, strconv.FormatBool(incident.Counted), lost,
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

// timeline has an x wherever an incident has cost any time.
func timeline(incidents []status.Incident, start, end time.Time) string {
	const width = 60
	marks := []byte(strings.Repeat("=", width))
	column := func(t time.Time) int {
		return min(max(int(width*t.Sub(start).Seconds()/max(end.Sub(start).Seconds(), 1)), 0), width-1)
	}
	for _, incident := range incidents {
		over := end
		if incident.LostSeconds != nil {
			over = incident.Time.Add(time.Duration(*incident.LostSeconds) * time.Second)
		}
		for i := column(incident.Time.Time); !over.Before(start) && i <= column(over); i++ {
			marks[i] = 'x'
		}
	}
	return string(marks)
}

func clock(t time.Time) string { return t.UTC().Format(time.RFC3339) }
