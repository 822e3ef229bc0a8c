package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/jobkit/jobkit/jobs/supervisor"
)

// SupervisorOptions configure [NewSupervisors].
type SupervisorOptions struct {
	// Image holds a static build of examples/supervisor as /supervisor.
	Image string
	// BindAddress is where the operator listens for supervisors. The default is ":8082".
	BindAddress string
	// URL is where pods reach that address, such as "http://operator.platform.svc:8082". Pods keep
	// the one that they were made with, so in a cluster give a Service's. The default is this
	// machine's address toward the API server, which suits an operator that runs outside one.
	URL string
}

// Supervisors hears the supervisors of the jobs of any number of drivers.
type Supervisors struct {
	hub     *supervisor.Hub
	options supervisor.Options
}

// NewSupervisors adds a server for supervisors to a manager. It listens only while the manager
// is the leader, so that a Service can stand for all of an operator's replicas.
func NewSupervisors(mgr manager.Manager, opts SupervisorOptions) (*Supervisors, error) {
	if opts.Image == "" {
		return nil, errors.New("driver.SupervisorOptions needs the supervisor's Image")
	}
	address := cmp.Or(opts.BindAddress, ":8082")
	if opts.URL == "" {
		var err error
		if opts.URL, err = ownURL(address, mgr.GetConfig().Host); err != nil {
			return nil, fmt.Errorf("finding the address at which pods reach the operator, for want of a URL: %w", err)
		}
	}
	if parsed, err := url.Parse(opts.URL); err != nil || parsed.Scheme != "http" || parsed.Host == "" {
		return nil, fmt.Errorf("the supervisors' URL must be like http://operator.platform.svc:8082, not %q", opts.URL)
	}
	s := &Supervisors{hub: supervisor.NewHub(nil), options: supervisor.Options{Image: opts.Image, URL: opts.URL}}
	return s, mgr.Add(manager.RunnableFunc(func(ctx context.Context) error { return s.serve(ctx, address) }))
}

func (s *Supervisors) serve(ctx context.Context, address string) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("listening for supervisors: %w", err)
	}
	return s.hub.Serve(ctx, listener)
}

// ownURL is the URL of an address that this machine listens on, as the API server's network sees it.
func ownURL(address, apiServer string) (string, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return "", err
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		server, err := url.Parse(apiServer)
		if err != nil {
			return "", err
		}
		// This picks a route, and sends nothing.
		route, err := new(net.Dialer).DialContext(context.Background(), "udp", net.JoinHostPort(server.Hostname(), cmp.Or(server.Port(), "443")))
		if err != nil {
			return "", err
		}
		defer route.Close()
		host = route.LocalAddr().(*net.UDPAddr).IP.String()
	}
	return "http://" + net.JoinHostPort(host, port), nil
}
