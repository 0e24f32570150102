// Package tuio sends people as TUIO 1.1 blobs and cursors.
package tuio

import (
	"errors"
	"math"
	"time"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/output/osc"
)

// Port is TUIO's usual port.
const Port = 3333

// Cursor says which point of a person is sent as a cursor.
type Cursor string

// The cursors. Empty means Center.
const (
	Center Cursor = "centre"
	Feet   Cursor = "feet"
	Hands  Cursor = "hands"
)

// UnmarshalText accepts the name of a cursor.
func (c *Cursor) UnmarshalText(text []byte) error {
	switch *c = Cursor(text); *c {
	case "center":
		*c = Center
	case Center, Feet, Hands:
	default:
		return errors.New("expected centre, feet or hands")
	}
	return nil
}

// firstHandID separates the session IDs of hands from those of people.
const firstHandID = 1 << 30

// Sender sends one camera's people. Use it from one goroutine at a time.
type Sender struct {
	conn           *osc.Conn
	cursor         Cursor
	blobs, cursors profile
	sequence       int
}

// NewSender sends to an address, in any form that osc.Address takes.
func NewSender(address string, cursor Cursor) (*Sender, error) {
	conn, err := osc.Dial(address, Port)
	return &Sender{
		conn: conn, cursor: cursor,
		blobs: profile{address: "/tuio/2Dblb", blobs: true}, cursors: profile{address: "/tuio/2Dcur"},
		// Clients ignore a sequence number just below the last one. Starting from a clock that
		// runs faster than any camera keeps it rising across a restart.
		sequence: int(time.Now().UnixMilli() / 10 % (1 << 30)),
	}, err
}

// Send sends one frame.
func (s *Sender) Send(r *stance.Result) {
	width, height := float64(r.Size.X), float64(r.Size.Y)
	for i := range r.People {
		p := &r.People[i]
		body := newBlob(p, width, height)
		s.blobs.add(body)
		switch s.cursor {
		case Hands:
			for side, hand := range [...]stance.Part{p.Parts.LeftHand, p.Parts.RightHand} {
				if hand.Found() {
					s.cursors.add(object{id: firstHandID + 2*p.ID + side, x: float64(hand.X) / width, y: float64(hand.Y) / height})
				}
			}
		case Feet:
			s.cursors.add(object{id: p.ID, x: body.x, y: float64(p.Box[1]+p.Box[3]) / height})
		default:
			s.cursors.add(body)
		}
	}
	s.sequence = s.sequence%math.MaxInt32 + 1
	s.cursors.send(s.conn, r.Time, s.sequence)
	s.blobs.send(s.conn, r.Time, s.sequence)
}

// newBlob is the ellipse of the silhouette, upright at angle 0; for someone hidden, that of the estimated box.
func newBlob(p *stance.Person, width, height float64) object {
	if shape := p.Shape; shape.Area > 0 {
		return object{
			id: p.ID, x: float64(shape.Centroid[0]) / width, y: float64(shape.Centroid[1]) / height,
			angle: float64((shape.Lean+360)%360) * math.Pi / 180,
			width: float64(shape.Axes[1]) / width, height: float64(shape.Axes[0]) / height, area: float64(shape.Area) / (width * height),
		}
	}
	w, h := float64(p.Box[2])/width, float64(p.Box[3])/height
	return object{id: p.ID, x: float64(p.Box[0])/width + w/2, y: float64(p.Box[1])/height + h/2, width: w, height: h, area: w * h * math.Pi / 4}
}

// Close sends an empty frame and closes the socket.
func (s *Sender) Close() error {
	s.Send(&stance.Result{})
	return s.conn.Close()
}
