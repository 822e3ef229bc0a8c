// Package agent is the supervisor's program, which runs as process 1 of a container, on Linux.
// It needs only the standard library. examples/supervisor is its main package.
package agent
