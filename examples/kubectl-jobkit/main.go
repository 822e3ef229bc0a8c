// Command kubectl-jobkit is a kubectl plugin that says what a job waits for or has died of. Put it on your PATH:
//
//	kubectl jobkit why JOB
//	kubectl jobkit history JOB
//
// It reads the job, its pods and their logs with your own permissions, and writes nothing.
package main

import (
	"os"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // kubectl's own ways to log in
)

func main() {
	streams := genericiooptions.IOStreams{In: os.Stdin, Out: os.Stdout, ErrOut: os.Stderr}
	if newCommand(streams, time.Now).Execute() != nil {
		os.Exit(1)
	}
}

// A plugin is what both commands share.
type plugin struct {
	cluster *genericclioptions.ConfigFlags
	streams genericiooptions.IOStreams
	now     func() time.Time
}

func newCommand(streams genericiooptions.IOStreams, now func() time.Time) *cobra.Command {
	p := plugin{cluster: genericclioptions.NewConfigFlags(true), streams: streams, now: now}
	root := &cobra.Command{
		Use:          "kubectl-jobkit",
		Short:        "Explain what has happened to a training job",
		SilenceUsage: true,
		Annotations:  map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl jobkit"},
	}
	root.CompletionOptions.DisableDefaultCmd = true
	root.SetOut(streams.Out)
	root.SetErr(streams.ErrOut)
	root.SetErrPrefix("error:")
	p.cluster.AddFlags(root.PersistentFlags())
	root.AddCommand(p.whyCommand(), p.historyCommand())
	return root
}
