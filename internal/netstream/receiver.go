package netstream

import (
	"sync"
	"time"

	"github.com/pion/rtp"
)

const (
	// clockRate is the RTP timestamp rate of every video format, in Hz.
	clockRate = 90_000
	// queueLength frames are buffered while ffmpeg starts. A full queue blocks the connection.
	queueLength = 64
	// A timestamp that goes back by more than maxReorderTicks, or runs ahead of the arrival
	// time by more than maxLeadTicks, is a discontinuity.
	maxReorderTicks = clockRate
	maxLeadTicks    = 10 * clockRate
)

// frame is one encoded frame.
type frame struct {
	data      []byte
	timestamp uint32 // RTP
	isKey     bool   // a key frame with no part missing
	pts       int64  // in ticks of clockRate, set by the receiver
}

// receiver turns the RTP packets of one track into frames, starting at a key frame.
type receiver struct {
	codec      *codec
	frames     chan frame
	done       <-chan struct{}
	corruption *corruptionLog

	hasSequence  bool
	nextSequence uint16
	corrupt      bool // a packet was lost since the last key frame
	previous     frame
	arrivalTime  time.Time // of previous; zero before the first key frame
}

func newReceiver(done <-chan struct{}, corruption *corruptionLog) *receiver {
	return &receiver{frames: make(chan frame, queueLength), done: done, corruption: corruption}
}

func (r *receiver) handlePacket(packet *rtp.Packet) {
	afterLoss := r.hasSequence && packet.SequenceNumber != r.nextSequence
	r.hasSequence, r.nextSequence = true, packet.SequenceNumber+1
	r.corrupt = r.corrupt || afterLoss
	if len(packet.Payload) > 0 || afterLoss { // padding packets have no payload
		r.codec.depacketize(packet, afterLoss, r.enqueue)
	}
}

func (r *receiver) enqueue(f frame) {
	isFirst, now := r.arrivalTime.IsZero(), time.Now()
	switch {
	case isFirst && !f.isKey:
		return
	case isFirst:
		f.pts = maxReorderTicks // keeps the timestamps of leading frames positive
	default:
		delta := int64(int32(f.timestamp - r.previous.timestamp)) // correct across a wraparound
		if elapsed := int64(now.Sub(r.arrivalTime).Seconds() * clockRate); delta < -maxReorderTicks || delta > elapsed+maxLeadTicks {
			delta = elapsed + 1
		}
		f.pts = r.previous.pts + delta
	}
	r.previous, r.arrivalTime = frame{timestamp: f.timestamp, pts: f.pts}, now
	r.corrupt = r.corrupt && !f.isKey
	r.corruption.record(f.pts, r.corrupt)
	select {
	case r.frames <- f:
	case <-r.done:
	}
}

// corruptionLog carries the corruption state of frames past ffmpeg, by timestamp. It is safe for concurrent use.
type corruptionLog struct {
	mu       sync.Mutex
	toggles  []int64 // the pts at which the state changes, not yet reached by lookUp
	recorded bool    // the state of the latest recorded frame
	current  bool    // the state of the latest frame looked up
}

func (l *corruptionLog) record(pts int64, corrupt bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if corrupt != l.recorded {
		l.toggles, l.recorded = append(l.toggles, pts), corrupt
	}
}

func (l *corruptionLog) lookUp(seconds float64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.toggles) > 0 && float64(l.toggles[0]) <= seconds*clockRate+0.5 {
		l.toggles, l.current = l.toggles[1:], !l.current
	}
	return l.current
}
