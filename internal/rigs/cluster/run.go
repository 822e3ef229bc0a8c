//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"
)

// run starts a cluster, runs a command in its hub, and removes the cluster however that ends.
func (l layout) run(command []string) (err error) {
	if os.Geteuid() != 0 {
		return errors.New("a cluster needs root")
	}
	lock, err := takeLock()
	if err != nil {
		return err
	}
	defer lock.Close()

	// A run that was killed outright has left its folder and its cgroups.
	cleanUp := func() error { return errors.Join(removeCgroups(cgroupRoot), os.RemoveAll(l.state())) }
	if err := errors.Join(cleanUp(), os.RemoveAll(l.logs(""))); err != nil {
		return err
	}
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	defer func() { err = errors.Join(err, cleanUp()) }()
	if err := inOrder(makeFolder(l.state()), makeFolder(l.logs("")), makeCgroups); err != nil {
		return err
	}

	hub, err := inNamespaces(append([]string{"hub"}, command...)...)
	if err != nil {
		return err
	}
	hub.Stdin, hub.Stdout, hub.Stderr = os.Stdin, os.Stdout, os.Stderr
	// The kernel sends this signal when the thread that started the hub ends.
	hub.SysProcAttr.Pdeathsig = syscall.SIGKILL
	runtime.LockOSThread()
	if err := hub.Start(); err != nil {
		return fmt.Errorf("making the hub's namespaces: %w", err)
	}
	context.AfterFunc(interrupted, func() {
		_ = hub.Process.Kill() // it may have ended
	})
	return hub.Wait()
}

// takeLock keeps a second cluster from using the same cgroups. Closing the file releases it.
func takeLock() (*os.File, error) {
	lock, err := os.Open(cgroupMount)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(fmt.Errorf("another cluster is running on this machine: %w", err), lock.Close())
	}
	return lock, nil
}
