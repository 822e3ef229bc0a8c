// Command custom is a whole operator for a platform's own CRD, which runs JAX.
package main

import (
	"log"

	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/jobkit/jobkit/jobs/driver"
	"github.com/jobkit/jobkit/status"
)

func main() {
	ctrl.SetLogger(klog.Background())
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{})
	if err == nil {
		addToScheme(mgr.GetScheme())
		err = register(mgr)
	}
	if err == nil {
		err = mgr.Start(ctrl.SetupSignalHandler())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func register(mgr ctrl.Manager) error {
	return driver.Register(mgr, driver.Config[*TrainRun]{
		Name:      "ml.example.com/trainrun",
		Describe:  describe,
		SetStatus: func(run *TrainRun, s status.Job) { run.Status = s },
	})
}
