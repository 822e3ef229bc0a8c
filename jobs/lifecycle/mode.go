package lifecycle

import "github.com/jobkit/jobkit/status"

// A mode is the condition that a job is in, as far as it limits what a step may do.
type mode int

const (
	// modeRunning is a job that is not suspended, whether or not its replicas run yet.
	modeRunning mode = iota
	// modeSuspended is a job whose spec asks for suspension.
	modeSuspended
	// modeHolding is such a job while a hold may delay that.
	modeHolding
	// modeInvalid is a job whose spec is invalid or incomplete.
	modeInvalid
	// modeBlind is an unfinished job whose replicas cannot be read.
	modeBlind
	// modeFinished is a job that has succeeded or failed.
	modeFinished
)

// permissions are what a step may do in one mode.
type permissions struct {
	// followSpec lets the spec say which indexes should exist, and lets incidents be judged.
	followSpec bool
	// finish lets success or a deadline end the job.
	finish bool
	// suspend stops the replicas, if the spec asks for that.
	suspend bool
	// start lets roles take their turn, and the job become Running.
	start bool
	// deleteRetired deletes the replicas that the state has retired.
	deleteRetired bool
}

// may is the one table of what each mode allows.
func (m mode) may() permissions {
	return [...]permissions{
		modeRunning:   {followSpec: true, finish: true, start: true, deleteRetired: true},
		modeSuspended: {followSpec: true, finish: true, suspend: true, deleteRetired: true},
		modeHolding:   {followSpec: true, finish: true, deleteRetired: true},
		modeInvalid:   {finish: true, suspend: true, deleteRetired: true},
		modeBlind:     {finish: true, suspend: true},
		modeFinished:  {},
	}[m]
}

func modeOf(spec *Spec, state *State) mode {
	switch {
	case state.Finished():
		return modeFinished
	case spec.Doubts.Blind:
		return modeBlind
	case spec.Doubts.Invalid || spec.Doubts.Incomplete:
		return modeInvalid
	case !spec.Suspend:
		return modeRunning
	case spec.Hold > 0 && state.StartTime != nil && state.Phase != status.Suspended:
		return modeHolding
	}
	return modeSuspended
}
