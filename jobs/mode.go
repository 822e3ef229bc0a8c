package jobs

// A mode is the condition that a job is in, as far as it limits what a pass may do.
type mode int

const (
	// modeRunning is a valid job that is not suspended, whether or not its children run yet.
	modeRunning mode = iota
	// modeSuspended is a valid job whose spec asks for suspension.
	modeSuspended
	// modeHolding is such a job while a plugin may hold its suspension up.
	modeHolding
	// modeInvalid is a job whose spec has a mistake.
	modeInvalid
	// modeFaulty is a job that could not be described, or on which an override has failed.
	modeFaulty
	// modeBlind is an unfinished job whose children cannot be read.
	modeBlind
	// modeFinished is a job that has succeeded or failed.
	modeFinished
	// modeUnreadable is an unfinished job whose stored status cannot be trusted.
	modeUnreadable
)

// permissions are what a pass may do in one mode.
type permissions struct {
	// followSpec lets the spec say which indexes, children and supporting objects should exist.
	followSpec bool
	// judge lets incidents be counted, and restart or fail the job.
	judge bool
	// finish lets success or a deadline end the job.
	finish bool
	// suspend stops the children, if the spec asks for that.
	suspend bool
	// start lets roles take their turn, and the job become Running.
	start bool
	// deleteRetired deletes the children that status has retired.
	deleteRetired bool
	// forceDelete removes the children that are stuck on a dead node, or half deleted.
	forceDelete bool
	// cleanUp applies the clean-up policy and the TTL.
	cleanUp bool
}

// may is the one table of what each mode allows. A plugin's error changes no mode: it
// holds back only the writes that plugins have a say in.
func (m mode) may() permissions {
	return [...]permissions{
		modeRunning:    {followSpec: true, judge: true, finish: true, start: true, deleteRetired: true, forceDelete: true},
		modeSuspended:  {followSpec: true, judge: true, finish: true, suspend: true, deleteRetired: true, forceDelete: true},
		modeHolding:    {followSpec: true, judge: true, finish: true, deleteRetired: true, forceDelete: true},
		modeInvalid:    {finish: true, suspend: true, deleteRetired: true, forceDelete: true},
		modeFaulty:     {finish: true, suspend: true, deleteRetired: true, forceDelete: true},
		modeBlind:      {finish: true, suspend: true},
		modeFinished:   {cleanUp: true, forceDelete: true},
		modeUnreadable: {},
	}[m]
}
