//go:build linux

// Command supervisor runs a container's command, and runs it again when its job restarts in place.
// Build it with CGO_ENABLED=0, and put it in an image as /supervisor.
package main

import (
	"os"

	"github.com/jobkit/jobkit/jobs/supervisor/agent"
)

func main() { os.Exit(agent.Main(os.Args[1:])) }
