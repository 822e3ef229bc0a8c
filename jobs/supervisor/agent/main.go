//go:build linux

package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/jobkit/jobkit/internal/protocol"
)

const usage = `Usage:
  supervisor install FILE     copy this program to FILE
  supervisor run COMMAND...   run a command, in a pod that an operator has prepared
`

// Main runs the program with its arguments, and returns its exit code.
func Main(args []string) int {
	var err error
	switch {
	case len(args) == 2 && args[0] == "install":
		err = install(args[1])
	case len(args) > 1 && args[0] == "run":
		var s *supervisor
		if s, err = prepare(args[1:]); err == nil {
			return s.run()
		}
	default:
		fmt.Fprint(os.Stderr, usage)
		return 2
	}
	if err != nil {
		say("%v", err)
		return 1
	}
	return 0
}

func say(format string, args ...any) { fmt.Fprintf(os.Stderr, "supervisor: "+format+"\n", args...) }

func install(path string) error {
	self, err := os.Open("/proc/self/exe")
	if err != nil {
		return err
	}
	defer self.Close()
	// The main container may run as any user.
	const mode = 0o755
	copied, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode) //nolint:gosec // it is a program
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, self)
	return errors.Join(err, copied.Chmod(mode), copied.Close())
}

func prepare(command []string) (*supervisor, error) {
	// A machine with many cores would otherwise cost memory for each.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(20)
	var config protocol.Config
	if err := json.Unmarshal([]byte(os.Getenv(protocol.ConfigVariable)), &config); err != nil {
		return nil, fmt.Errorf("reading the variable %s, which the operator sets: %w", protocol.ConfigVariable, err)
	}
	return newSupervisor(config, command)
}
