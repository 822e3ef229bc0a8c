// Command platform is a whole controller for reinforcement learning, on jobkit's public API.
// docs/operator.md explains each seam that it uses.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net/http"
	"time"

	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/driver"
	"github.com/jobkit/jobkit/status"
)

func main() {
	tracker := flag.String("tracker", "", "`URL` of the tracking service, which is told of each deleted experiment")
	flag.Parse()
	ctrl.SetLogger(klog.Background())
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{Metrics: server.Options{BindAddress: "0"}})
	if err == nil {
		addToScheme(mgr.GetScheme())
		err = driver.Register(mgr, configFor(*tracker))
	}
	if err == nil {
		err = mgr.Start(ctrl.SetupSignalHandler())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func configFor(tracker string) driver.Config[*Experiment] {
	return driver.Config[*Experiment]{
		Name:      "rl.example.com/experiment",
		Describe:  describe,
		Resolve:   resolve,
		SetStatus: func(e *Experiment, s status.Job) { e.Status.Job = s },
		Report:    func(e *Experiment, t jobs.Topology) { e.Status.Step = max(e.Status.Step, stepOf(t)) },
		Finalize:  func(ctx context.Context, e *Experiment) error { return untrack(ctx, tracker, e) },
	}
}

// untrack removes an experiment from the tracking service, which may have forgotten it already.
func untrack(ctx context.Context, tracker string, e *Experiment) error {
	if tracker == "" {
		return nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodDelete, tracker+"/runs/"+string(e.UID), nil)
	if err != nil {
		return err
	}
	response, err := (&http.Client{Timeout: 10 * time.Second}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices && response.StatusCode != http.StatusNotFound {
		return fmt.Errorf("the tracker answers %s", response.Status)
	}
	return nil
}
