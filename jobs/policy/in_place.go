package policy

import "time"

const (
	// maxFruitless is how many restarts in place may follow each other with no progress between them.
	maxFruitless = 3
	// StopLimit is how long a restart in place waits for a pod's processes to go, once their grace
	// period is over. A pod that has not confirmed that by then is replaced.
	StopLimit = 30 * time.Second
)

// InPlace reports whether a restart may keep the pods that are sound. Give it the count that it
// returned at the last restart, and whether the job has made progress since. After three restarts
// in place with none, the pods may be what is wrong: the fourth replaces them, and the count begins again.
func InPlace(fruitless int32, progressed bool) (inPlace bool, next int32) {
	switch {
	case progressed:
		return true, 0
	case fruitless >= maxFruitless:
		return false, 0
	}
	return true, max(fruitless, 0) + 1
}
