package camera

import "time"

const (
	// Frames later than dropThreshold are decimated to one per minFrameInterval seconds of video, which still suffices for tracking.
	dropThreshold    = 500 * time.Millisecond
	minFrameInterval = 0.19
	// A stream that stays later than maxLatency for latencyTimeout is reopened: that drops the frames queued in ffmpeg
	// and the network, which cannot be skipped without decoding them.
	maxLatency     = 3 * time.Second
	latencyTimeout = 5 * time.Second
	// maxClockDrift is the fraction by which a camera's clock may be slower than ours without its frames counting as late.
	maxClockDrift = 0.02
)

type frameAction int

const (
	keep frameAction = iota
	drop
	restart
)

// pacer compares a video's time with the clock. The zero value is ready.
type pacer struct {
	origin       time.Time // when a frame of time 0 would have come, estimated from the frame with the lowest latency
	last         time.Time // when the last frame came
	lastOnTime   time.Time // when a frame last had a latency below maxLatency
	lastKeptTime float64   // the time of the last frame kept
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// waitDuration returns the time until a file's frame with timestamp at is due, capped to skip gaps in the recording.
func (p *pacer) waitDuration(now time.Time, at float64) time.Duration {
	if p.origin.IsZero() {
		return 0
	}
	return min(p.origin.Add(seconds(at)).Sub(now), 2*time.Second)
}

// selectAction returns the action for a frame with timestamp at that arrived at now.
func (p *pacer) selectAction(now time.Time, at float64) frameAction {
	late := now.Sub(p.origin.Add(seconds(at)))
	if p.origin.IsZero() || late < 0 {
		p.origin, late = now.Add(-seconds(at)), 0
	} else if late > dropThreshold/2 {
		p.origin = p.origin.Add(seconds(maxClockDrift * now.Sub(p.last).Seconds()))
	}
	p.last = now
	if late < maxLatency {
		p.lastOnTime = now
	}
	switch {
	case now.Sub(p.lastOnTime) > latencyTimeout && late > maxLatency:
		return restart
	case late > dropThreshold && at-p.lastKeptTime < minFrameInterval:
		return drop
	}
	p.lastKeptTime = at
	return keep
}
