// Command operator serves Kubeflow's six kinds of job, mpi-operator's MPIJob, and JobSet, using
// only jobkit's public API. It needs no webhook. Its manifests are in config.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/jobkit/jobkit/examples/internal/kinds"
	"github.com/jobkit/jobkit/examples/internal/settings"
	"github.com/jobkit/jobkit/jobs/driver"
)

// gcPercent is below Go's 100, since nearly all of the heap is cached objects that stay.
const gcPercent = 85

type options struct {
	settings.Settings
	metricsAddress, probeAddress string
	qps                          float64
	burst, threads               int
	leaderElect                  bool
	namespace, leaseNamespace    string
	schemes                      []string
	supervisors                  driver.SupervisorOptions
	invalidLimit                 time.Duration
}

func main() {
	var o options
	o.Bind(flag.CommandLine)
	flag.StringVar(&o.metricsAddress, "metrics-bind-address", ":8080", "`address` of the metrics endpoint, or 0 for none")
	flag.StringVar(&o.probeAddress, "health-probe-bind-address", ":8081", "`address` of the health probes, or 0 for none")
	flag.StringVar(&o.supervisors.BindAddress, "supervisor-bind-address", ":8082", "`address` at which supervisors report, with --supervisor-image")
	flag.StringVar(&o.supervisors.URL, "supervisor-url", "", "`URL` at which pods reach that address (default the Service jobkit-operator, or outside a cluster this machine)")
	flag.Float64Var(&o.qps, "kube-api-qps", 500, "calls a second to the API server, for each kind of object")
	flag.IntVar(&o.burst, "kube-api-burst", 1000, "calls that may be made at once beyond that rate")
	flag.IntVar(&o.threads, "controller-threads", 64, "jobs of each kind that are reconciled at once")
	flag.BoolVar(&o.leaderElect, "leader-elect", false, "act only while holding the lease")
	flag.StringVar(&o.leaseNamespace, "leader-election-namespace", "", "`namespace` of the lease (default the operator's own)")
	flag.StringVar(&o.namespace, "namespace", "", "serve only this `namespace` (default all)")
	flag.Func("enable-scheme", "serve these `kinds`: "+strings.ToLower(kinds.Names())+" (default those whose CRD is installed)", o.enable)
	flag.DurationVar(&o.invalidLimit, "invalid-job-limit", 10*time.Second, "time after which an invalid job fails if Kueue has admitted it or it is a TrainJob's, or 0 for never")
	flag.Parse()

	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	logger := logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, nil))
	log.SetLogger(logger)
	klog.SetLogger(logger)
	if err := run(&o); err != nil {
		fmt.Fprintln(os.Stderr, "operator:", err)
		os.Exit(1)
	}
}

func run(o *options) error {
	if flag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q: see --help", flag.Arg(0))
	}
	if o.threads < 1 || o.burst < 1 {
		return errors.New("--controller-threads and --kube-api-burst must be at least 1")
	}
	if err := o.Check(); err != nil {
		return err
	}
	mgr, err := newManager(o)
	if err != nil {
		return err
	}
	if err := errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("ping", healthz.Ping), registerAll(mgr, o)); err != nil {
		return err
	}
	return mgr.Start(signals.SetupSignalHandler())
}

func newManager(o *options) (manager.Manager, error) {
	rest, err := config.GetConfig()
	if err != nil {
		return nil, fmt.Errorf("finding the cluster: %w", err)
	}
	rest.QPS, rest.Burst = float32(o.qps), o.burst

	scheme := runtime.NewScheme()
	kinds.AddToScheme(scheme)

	caching := cache.Options{DefaultTransform: cache.TransformStripManagedFields()}
	if o.namespace != "" {
		caching.DefaultNamespaces = map[string]cache.Config{o.namespace: {}}
	}
	return manager.New(rest, manager.Options{
		Scheme: scheme, Cache: caching,
		Metrics: server.Options{BindAddress: o.metricsAddress}, HealthProbeBindAddress: o.probeAddress,
		LeaderElection: o.leaderElect, LeaderElectionID: "jobkit-operator", LeaderElectionNamespace: o.leaseNamespace,
		LeaderElectionReleaseOnCancel: true,
	})
}
