package video

import (
	"math"
	"time"
)

// maxJitter is how many seconds a timestamp may go backwards before it counts as a discontinuity.
const maxJitter = 1.0

// clock turns a video's timestamps into seconds since its first frame, which never decrease.
type clock struct {
	frameInterval  float64 // nominal seconds between frames
	useArrivalTime bool    // the stream has no real timestamps

	startTime    time.Time
	origin, last float64
}

// advance takes a frame's timestamp, or NaN if it has none.
func (c *clock) advance(timestamp float64) float64 {
	first := c.startTime.IsZero()
	if first {
		c.startTime = time.Now()
	}
	switch {
	case first && !math.IsNaN(timestamp):
		c.origin = timestamp
	case first:
	case c.useArrivalTime:
		c.last = time.Since(c.startTime).Seconds()
	case math.IsNaN(timestamp):
		c.last += c.frameInterval
	case timestamp-c.origin < c.last-maxJitter:
		c.last += c.frameInterval
		c.origin = timestamp - c.last
	default:
		c.last = max(c.last, timestamp-c.origin)
	}
	return c.last
}
