// Package guard turns a panic in a caller's code into an error, so that it stops one job at most.
package guard

import (
	"fmt"
	"path"
	"runtime"
	"runtime/debug"
	"strings"
)

// A Panic is the error of a function that panicked.
type Panic struct {
	// Value is the text of what it panicked with, and Site the function and line that did.
	Value, Site string
	Stack       string
}

// Error leaves out the stack, whose addresses would change a status on every pass.
func (p *Panic) Error() string { return "panic in " + p.Site + ": " + p.Value }

// Call returns the function's error, or a *Panic.
func Call(function func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &Panic{Value: fmt.Sprint(value), Site: site(), Stack: string(debug.Stack())}
		}
	}()
	return function()
}

// Do is Call for a function that returns nothing.
func Do(function func()) error {
	return Call(func() error {
		function()
		return nil
	})
}

// site finds the first frame below the runtime's own, while a panic is being recovered.
func site() string {
	const ownFrames = 3 // Callers, site and the deferred function
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(ownFrames, callers[:])])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf("%s (%s:%d)", path.Base(frame.Function), path.Base(frame.File), frame.Line)
		}
	}
}
