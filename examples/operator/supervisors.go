package main

import (
	"errors"
	"fmt"
	"net"
	"os"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/jobkit/jobkit/jobs/driver"
)

// newSupervisors returns nil without --supervisor-image.
func newSupervisors(mgr manager.Manager, o *options) (*driver.Supervisors, error) {
	opts := o.supervisors
	opts.Image = o.SupervisorImage
	if opts.Image == "" && opts.URL != "" {
		return nil, errors.New("--supervisor-url needs --supervisor-image")
	}
	if opts.Image == "" {
		return nil, nil
	}
	_, port, err := net.SplitHostPort(opts.BindAddress)
	if err != nil {
		return nil, fmt.Errorf("--supervisor-bind-address: %w", err)
	}
	// In a pod, the operator's own address would not outlast it.
	if namespace, err := os.ReadFile("/var/run/secrets/kubernetes.io/serviceaccount/namespace"); err == nil && opts.URL == "" {
		opts.URL = fmt.Sprintf("http://jobkit-operator.%s.svc:%s", namespace, port)
	}
	return driver.NewSupervisors(mgr, opts)
}
