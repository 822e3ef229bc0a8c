package queue

import (
	"math"

	"github.com/jobkit/jobkit/status"
)

// A curve is a role's speed at each size, as measured or else as guessed.
type curve struct {
	// asked is the size that the spec asks for, and perNode how many of its pods fit on a node.
	asked, perNode float64
	// measured is in order of size.
	measured []status.Speed
	// awaited is set if a first measurement is soon to come.
	awaited bool
}

// Speed is guessed to go by a power of the size. People ask for a size up to which their job
// scales well, so beyond that it is guessed to gain less, and beyond twice that nothing.
const (
	powerBelow = 0.9
	powerAbove = 0.4
	reach      = 2
)

// speed is 1 at the size that is asked for.
func (c curve) speed(size int32) float64 { return c.rate(float64(size)) / c.rate(c.asked) }

func (c curve) rate(size float64) float64 {
	if len(c.measured) == 0 {
		// Without a speed at the size that is asked for, nothing would show that a larger one is slower.
		if c.awaited {
			size = min(size, c.asked)
		}
		// A job that fits one node may be slower on two, and nothing would show that.
		if c.asked <= c.perNode {
			size = min(size, c.perNode)
		}
		return c.guess(min(size, reach*c.asked))
	}
	at := func(i int) (size, rate float64) {
		return float64(c.measured[i].Replicas), float64(c.measured[i].Steps) / float64(c.measured[i].Seconds)
	}
	lowSize, lowRate := at(0)
	if size <= lowSize {
		return lowRate * c.guess(size) / c.guess(lowSize)
	}
	power := 1.0
	for i := 1; i < len(c.measured); i++ {
		highSize, highRate := at(i)
		power = math.Log(highRate/lowRate) / math.Log(highSize/lowSize)
		if size <= highSize {
			return lowRate * math.Pow(size/lowSize, power)
		}
		lowSize, lowRate = highSize, highRate
	}
	// Beyond what has been tried, it gains no more than at the last step, and no more than is guessed.
	size = min(size, reach*max(lowSize, c.asked))
	if lowSize > c.asked {
		return lowRate * min(c.guess(size)/c.guess(lowSize), math.Pow(size/lowSize, power))
	}
	return lowRate * c.guess(size) / c.guess(lowSize)
}

func (c curve) guess(size float64) float64 {
	if size <= c.asked {
		return math.Pow(size/c.asked, powerBelow)
	}
	return math.Pow(size/c.asked, powerAbove)
}
