package osc

import (
	"image"
	"maps"
	"slices"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/output/skeleton"
)

// Port is the default UDP port.
const Port = 9000

// maxLandmarksPerMessage keeps a message within one datagram, and divides the 468 face landmarks.
const maxLandmarksPerMessage = 52

// Sender describes each frame in messages under /stance, as docs/installations.md lists them.
type Sender struct {
	conn            *Conn
	bundle, message Bundle
	filterParams    oneEuroParams
	floor           *homography
	tracer          contourTracer
	values          []float32

	filters        map[filterKey]*filterBank
	size           geom.Point // of the frame
	time, dt       float64
	sentFrameCount int
}

type filterKey struct {
	personID int
	name     string
}

// filterBank has a filter for each coordinate of a list of points.
type filterBank struct {
	filters   []oneEuroFilter
	lastFrame int
}

// NewSender sends to an address, in any form that Address takes.
func NewSender(address string, options Options) (*Sender, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	floor, _ := newHomography(options.Floor) // Check has validated it
	conn, err := Dial(address, Port)
	return &Sender{conn: conn, filterParams: options.filterParams(), floor: floor, filters: map[filterKey]*filterBank{}}, err
}

// Send describes one frame.
func (s *Sender) Send(r *stance.Result) {
	s.sentFrameCount++
	s.size, s.time, s.dt = geom.Point{X: float64(r.Size.X), Y: float64(r.Size.Y)}, r.Time, r.Time-s.time
	s.add("/stance/frame", r.Frame, r.Time)
	s.add("/stance/count", len(r.People))
	for i := range r.People {
		p := &r.People[i]
		s.addPerson(p)
		s.addFloorPosition(p)
		s.addKeypoints(p)
		s.addContour(p, stance.WorkingSize(r.Size))
		for _, component := range skeleton.ListComponents(&p.Landmarks) {
			s.addLandmarks(p.ID, component)
		}
	}
	for _, e := range r.Events {
		s.add("/stance/event", e.Person, string(e.Type))
	}
	s.conn.Send(&s.bundle)
	// Points that reappear start unfiltered, instead of sliding in from their last position.
	maps.DeleteFunc(s.filters, func(_ filterKey, bank *filterBank) bool { return bank.lastFrame != s.sentFrameCount })
}

func (s *Sender) addPerson(p *stance.Person) {
	w, h := float64(p.Box[2])/s.size.X, float64(p.Box[3])/s.size.Y
	fallen := 0
	if p.Fallen || p.Down {
		fallen = 1
	}
	s.add("/stance/person", p.ID, float64(p.Box[0])/s.size.X+w/2, float64(p.Box[1])/s.size.Y+h/2, w, h, string(p.Posture), fallen)
	for _, part := range skeleton.ListParts(&p.Parts) {
		if part.Found() {
			s.add("/stance/"+part.Name, p.ID, float64(part.X)/s.size.X, float64(part.Y)/s.size.Y, float64(part.Z)/1000)
		}
	}
	for _, zone := range p.Zones {
		s.add("/stance/zone", p.ID, zone)
	}
	if p.Pose != "" {
		s.add("/stance/pose", p.ID, p.Pose)
	}
}

// addFloorPosition projects the bottom of the box, between the ankles if both are visible.
func (s *Sender) addFloorPosition(p *stance.Person) {
	foot := geom.BoxOf(p.Box.Rect()).Foot()
	if s.floor == nil || foot.Y >= s.size.Y { // the feet are outside the frame
		return
	}
	if len(p.Keypoints) > 0 {
		if left, right := p.Keypoints[skeleton.LeftAnkle], p.Keypoints[skeleton.RightAnkle]; min(left.Score, right.Score) >= skeleton.MinKeypointScore {
			foot.X = (left.X + right.X) / 2
		}
	}
	if meters, ok := s.floor.project(s.smoothPoint(s.findFilters(p.ID, "floor", 2), foot.X, foot.Y)); ok {
		s.add("/stance/floor", p.ID, meters.X, meters.Y)
	}
}

func (s *Sender) addKeypoints(p *stance.Person) {
	if len(p.Keypoints) == 0 {
		return
	}
	filters := s.findFilters(p.ID, "keypoints", 2*len(p.Keypoints))
	s.values = s.values[:0]
	for i, k := range p.Keypoints {
		point := s.smoothPoint(filters[2*i:], k.X, k.Y)
		s.values = append(s.values, float32(point.X), float32(point.Y), float32(k.Score))
	}
	s.add("/stance/keypoints", p.ID, s.values)
}

func (s *Sender) addLandmarks(personID int, component skeleton.Component) {
	if len(component.Points) == 0 {
		return
	}
	filters, index := s.findFilters(personID, component.Name, 3*len(component.Points)), 0
	for points := range slices.Chunk(component.Points, maxLandmarksPerMessage) {
		s.values = s.values[:0]
		for _, l := range points {
			point, z := s.smoothPoint(filters[3*index:], l.X, l.Y), filters[3*index+2].update(s.filterParams, l.Z/s.size.X, s.dt)
			s.values = append(s.values, float32(point.X), float32(point.Y), float32(z), float32(l.Score))
			index++
		}
		s.add("/stance/landmarks/"+component.Name, personID, index-len(points), s.values)
	}
}

func (s *Sender) addContour(p *stance.Person, maskSize image.Point) {
	if p.Silhouette.Empty() {
		return
	}
	s.values = s.values[:0]
	for _, point := range s.tracer.extract(p.Silhouette.Rects(maskSize), maskSize) {
		s.values = append(s.values, float32(point.X)/float32(maskSize.X), float32(point.Y)/float32(maskSize.Y))
	}
	s.add("/stance/contour", p.ID, len(s.values)/2, s.values)
}

// findFilters returns the filters of one list of points, and keeps them until the next frame.
func (s *Sender) findFilters(personID int, name string, count int) []oneEuroFilter {
	key := filterKey{personID, name}
	if s.filters[key] == nil {
		s.filters[key] = &filterBank{filters: make([]oneEuroFilter, count)}
	}
	s.filters[key].lastFrame = s.sentFrameCount
	return s.filters[key].filters
}

// smoothPoint converts pixels to fractions of the frame size, and filters them with the first two filters.
func (s *Sender) smoothPoint(filters []oneEuroFilter, x, y float64) geom.Point {
	return geom.Point{X: filters[0].update(s.filterParams, x/s.size.X, s.dt), Y: filters[1].update(s.filterParams, y/s.size.Y, s.dt)}
}

// add appends a message, after sending the bundle if the message would overflow it.
func (s *Sender) add(address string, args ...any) {
	s.message.elements = s.message.elements[:0]
	s.message.Add(address, args...)
	if s.bundle.Size()+len(s.message.elements) > MaxBundle {
		s.conn.Send(&s.bundle)
	}
	s.bundle.elements = append(s.bundle.elements, s.message.elements...)
}

// Close sends a count of 0 and closes the socket.
func (s *Sender) Close() error {
	s.add("/stance/count", 0)
	s.conn.Send(&s.bundle)
	return s.conn.Close()
}
