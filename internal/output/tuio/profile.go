package tuio

import (
	"math"
	"slices"

	"github.com/stance/stance/internal/output/osc"
)

// object is a cursor or a blob. Lengths are fractions of the frame size, and times are seconds.
type object struct {
	id                         int
	x, y                       float64
	angle, width, height, area float64 // radians, clockwise

	vx, vy, acceleration                float64
	rotationSpeed, rotationAcceleration float64 // turns a second, and its change
}

// updateRates derives velocity and acceleration from the object's state dt seconds earlier.
func (o *object) updateRates(previous *object, dt float64) {
	o.vx, o.vy = (o.x-previous.x)/dt, (o.y-previous.y)/dt
	o.acceleration = (math.Hypot(o.vx, o.vy) - math.Hypot(previous.vx, previous.vy)) / dt
	o.rotationSpeed = math.Remainder(o.angle-previous.angle, math.Pi) / (2 * math.Pi) / dt // an axis is the same after half a turn
	o.rotationAcceleration = (o.rotationSpeed - previous.rotationSpeed) / dt
}

// profile is the objects under one OSC address.
type profile struct {
	address           string
	blobs             bool
	current, previous []object
	time              float64 // of previous
	alive             []any
	bundle            osc.Bundle
}

func (p *profile) add(o object) { p.current = append(p.current, o) }

// reservedBytes is the bytes that one more set message and the closing fseq may need.
const reservedBytes = 128

// send sends what was added, in as many bundles as it takes, each with the whole alive list.
func (p *profile) send(conn *osc.Conn, time float64, sequence int) {
	p.alive = append(p.alive[:0], "alive")
	for i := range p.current {
		o := &p.current[i]
		p.alive = append(p.alive, o.id)
		if previous := slices.IndexFunc(p.previous, func(b object) bool { return b.id == o.id }); previous >= 0 && time > p.time {
			o.updateRates(&p.previous[previous], time-p.time)
		}
	}
	for next, first := 0, true; first || next < len(p.current); first = false {
		p.bundle.Add(p.address, "source", "stance")
		p.bundle.Add(p.address, p.alive...)
		for start := next; next < len(p.current) && (next == start || p.bundle.Size()+reservedBytes <= osc.MaxBundle); next++ {
			p.set(&p.current[next])
		}
		p.bundle.Add(p.address, "fseq", sequence)
		conn.Send(&p.bundle)
	}
	p.current, p.previous, p.time = p.previous[:0], p.current, time
}

func (p *profile) set(o *object) {
	if p.blobs {
		p.bundle.Add(p.address, "set", o.id, o.x, o.y, o.angle, o.width, o.height, o.area, o.vx, o.vy, o.rotationSpeed, o.acceleration, o.rotationAcceleration)
	} else {
		p.bundle.Add(p.address, "set", o.id, o.x, o.y, o.vx, o.vy, o.acceleration)
	}
}
