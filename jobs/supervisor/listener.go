package supervisor

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	// maxStrangers bounds the connections that have yet to deliver a report that is accepted.
	maxStrangers = 256
	// strangerPatience is how long such a connection is safe from being closed for a newer one. A
	// supervisor sends its whole report at once.
	strangerPatience = 250 * time.Millisecond
	readLimit        = 10 * time.Second
)

// Serve hears supervisors on a listener until the context ends, and then closes it. Anybody
// may connect, so at most 256 connections are open that have not yet proved to have a job's key.
// Further ones wait for the oldest of those to be closed.
func (h *Hub) Serve(ctx context.Context, listener net.Listener) error {
	door := &door{Listener: listener, left: make(chan struct{}, 1)}
	server := &http.Server{Handler: h, ReadHeaderTimeout: readLimit, ReadTimeout: readLimit, MaxHeaderBytes: 4 << 10}
	server.SetKeepAlivesEnabled(false)
	server.ConnContext = func(ctx context.Context, connection net.Conn) context.Context {
		return context.WithValue(ctx, admitKey{}, func() { door.forget(connection) })
	}
	server.ConnState = func(connection net.Conn, state http.ConnState) {
		if state == http.StateClosed {
			door.forget(connection)
		}
	}
	// Every report waits for its answer, so there is nothing to let finish.
	stop := context.AfterFunc(ctx, func() { _ = server.Close() })
	defer stop()
	if err := server.Serve(door); !errors.Is(err, http.ErrServerClosed) {
		return fmt.Errorf("listening for supervisors: %w", err)
	}
	return nil
}

type admitKey struct{}

// admit stops counting a request's connection as a stranger's.
func admit(ctx context.Context) {
	if forget, served := ctx.Value(admitKey{}).(func()); served {
		forget()
	}
}

// A door is a listener that bounds the strangers. A plain limit on connections would let them shut supervisors out.
type door struct {
	net.Listener
	// left is signalled when a stranger has been admitted or has gone.
	left chan struct{}

	mu sync.Mutex
	// strangers are in their order of arrival.
	strangers []stranger
}

type stranger struct {
	connection net.Conn
	arrived    time.Time
}

func (d *door) Accept() (net.Conn, error) {
	connection, err := d.Listener.Accept()
	if err != nil {
		return nil, err
	}
	for {
		oldest, entered := d.enter(connection)
		if entered {
			return connection, nil
		}
		select {
		case <-d.left:
		case <-time.After(time.Until(oldest.arrived.Add(strangerPatience))):
			_ = oldest.connection.Close() // it may just have closed itself
			d.forget(oldest.connection)
		}
	}
}

// enter counts a connection as a stranger's, or returns the oldest stranger if there are too many.
func (d *door) enter(connection net.Conn) (oldest stranger, entered bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.strangers) >= maxStrangers {
		return d.strangers[0], false
	}
	d.strangers = append(d.strangers, stranger{connection: connection, arrived: time.Now()})
	return stranger{}, true
}

func (d *door) forget(connection net.Conn) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.strangers = slices.DeleteFunc(d.strangers, func(s stranger) bool { return s.connection == connection })
	select {
	case d.left <- struct{}{}:
	default:
	}
}
