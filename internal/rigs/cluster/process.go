//go:build linux

package main

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"text/template"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// output runs a command, and returns what it prints. An error has what it complained of.
func output(name string, args ...string) (string, error) {
	var complaints bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w: %s", name, strings.Join(args, " "), err, bytes.TrimSpace(complaints.Bytes()))
	}
	return strings.TrimSpace(string(out)), nil
}

// step returns a command as something to do later.
func step(name string, args ...string) func() error {
	return func() error {
		_, err := output(name, args...)
		return err
	}
}

// inOrder stops at the first step that fails.
func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// patiently returns a step that is tried again until it works, for up to three minutes.
func patiently(try func() error) func() error {
	return func() error {
		var last error
		err := wait.PollUntilContextTimeout(context.Background(), 300*time.Millisecond, 3*time.Minute, true, func(context.Context) (bool, error) {
			last = try()
			return last == nil, nil
		})
		if err != nil {
			return fmt.Errorf("gave up waiting: %w", last)
		}
		return nil
	}
}

// start starts a command in a session of its own, with its output in a log.
func (l layout) start(log string, cmd *exec.Cmd) error {
	file, err := os.OpenFile(l.logs(log), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	defer file.Close()
	cmd.Stdout, cmd.Stderr = file, file
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setsid = true
	return cmd.Start()
}

// daemon returns a step that starts a program which runs for as long as its namespace.
func (l layout) daemon(log, name string, args ...string) func() error {
	return func() error {
		cmd := exec.Command(name, args...)
		if err := l.start(log, cmd); err != nil {
			return err
		}
		go func() {
			fmt.Fprintf(os.Stderr, "cluster: %s has ended (%v): see %s\n", name, cmd.Wait(), l.logs(log))
		}()
		return nil
	}
}

// inNamespaces returns a call of this program under a first process of its own, in new
// network, mount, PID and host name namespaces.
func inNamespaces(args ...string) (*exec.Cmd, error) {
	self, err := os.Executable()
	cmd := exec.Command(self, append([]string{"init", self}, args...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID | syscall.CLONE_NEWUTS}
	return cmd, err
}

// runAsInit is process 1 of new namespaces. It cuts their mounts off from the machine's,
// reaps orphans, and ends when its command does.
func runAsInit(command []string) error {
	if os.Getpid() != 1 {
		return errors.New("init must be the first process of a new PID namespace")
	}
	// Ctrl-C is for the command, or for the process outside that cleans up.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	if err := isolateMounts(); err != nil {
		return fmt.Errorf("isolating the mounts: %w", err)
	}
	child, err := os.StartProcess(command[0], command, &os.ProcAttr{Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}})
	if err != nil {
		return err
	}
	for {
		var status syscall.WaitStatus
		if pid, _ := syscall.Wait4(-1, &status, 0, nil); pid == child.Pid {
			os.Exit(status.ExitStatus())
		}
	}
}

// isolateMounts gives the namespace its own /proc and /run, and makes the machine-wide
// kernel settings read-only in it.
func isolateMounts() error {
	steps := []func() error{
		mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, ""),
		mount("proc", "/proc", "proc", 0, ""),
		mount("tmpfs", "/run", "tmpfs", 0, ""),
	}
	for _, folder := range []string{"/proc/sys/vm", "/proc/sys/kernel", "/proc/sys/fs"} {
		steps = append(steps, bind(folder, folder), mount("", folder, "", syscall.MS_BIND|syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
	}
	return inOrder(steps...)
}

func mount(source, target, kind string, flags uintptr, options string) func() error {
	return func() error {
		return os.NewSyscallError("mount "+target, syscall.Mount(source, target, kind, flags, options))
	}
}

func bind(source, target string) func() error { return mount(source, target, "", syscall.MS_BIND, "") }

func makeFolder(path string) func() error { return func() error { return os.MkdirAll(path, 0o755) } }

func writeFile(path string, content []byte) func() error {
	return func() error {
		return inOrder(makeFolder(filepath.Dir(path)), func() error { return os.WriteFile(path, content, 0o600) })
	}
}

//go:embed config
var configs embed.FS

// render returns a step that writes one of the files in config, filled in with values.
func render(name, path string, values map[string]string) func() error {
	return func() error {
		var text bytes.Buffer
		config, err := template.ParseFS(configs, "config/"+name)
		if err != nil {
			return err
		}
		if err := config.Option("missingkey=error").Execute(&text, values); err != nil {
			return err
		}
		return writeFile(path, text.Bytes())()
	}
}
