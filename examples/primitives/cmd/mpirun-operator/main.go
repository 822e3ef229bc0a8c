// Command mpirun-operator runs the controller of package primitives against the cluster of
// your kubeconfig. Run only one at a time, or give its manager leader election.
package main

import (
	"context"
	"flag"
	"log"
	"net"

	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/jobkit/jobkit/examples/primitives"
	"github.com/jobkit/jobkit/jobs/supervisor"
)

func main() {
	var options supervisor.Options
	flag.StringVar(&options.Image, "supervisor-image", "", "`image` with /supervisor, to restart in place (default none)")
	flag.StringVar(&options.URL, "supervisor-url", "", "`URL` at which pods reach this program")
	address := flag.String("supervisor-bind-address", ":8082", "`address` at which it listens for them")
	flag.Parse()
	if (options.Image == "") != (options.URL == "") {
		log.Fatal("give both --supervisor-image and --supervisor-url, or neither")
	}
	if err := run(options, *address); err != nil {
		log.Fatal(err)
	}
}

func run(options supervisor.Options, address string) error {
	ctrl.SetLogger(klog.Background())
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{Metrics: server.Options{BindAddress: "0"}})
	if err != nil {
		return err
	}
	primitives.AddToScheme(mgr.GetScheme())
	reconciler := primitives.NewReconciler(mgr.GetClient(), mgr.GetAPIReader())
	if options.Image != "" {
		reconciler.Runner.Hub = supervisor.NewHub(nil)
		reconciler.Runner.Supervisor = options
		if err := mgr.Add(serve(reconciler.Runner.Hub, address)); err != nil {
			return err
		}
	}
	if err := reconciler.Register(mgr); err != nil {
		return err
	}
	return mgr.Start(ctrl.SetupSignalHandler())
}

func serve(hub *supervisor.Hub, address string) manager.RunnableFunc {
	return func(ctx context.Context) error {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
		if err != nil {
			return err
		}
		return hub.Serve(ctx, listener)
	}
}
