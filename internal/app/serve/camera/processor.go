package camera

import (
	"image"
	"log/slog"
	"slices"
	"time"

	"github.com/stance/stance"
	"github.com/stance/stance/video"
)

const (
	// maxResumeGap is the longest outage across which the analysis keeps its background and its people.
	maxResumeGap = time.Minute
	// minMovementFraction is the fraction of a person's size by which a side of their box must shift to count as moving.
	minMovementFraction = 0.1
)

// processor is the state of a camera's analysis, which outlives connections. One goroutine uses it.
type processor struct {
	camera   *Camera
	options  stance.Options
	analyzer *stance.Analyzer // nil until the next frame starts one
	result   stance.Result
	senders  senders
	freeze   freezeDetector
	outline  outlineRenderer
	recorder recorder
	anchors  []anchor
	people   []Person // of the last frame

	size    image.Point
	arrived time.Time // of the last frame
	// Times and IDs keep increasing across connections and analyzers.
	timeBase, lastTime float64
	idBase, lastID     int
	sceneSavedAt       float64
}

// anchor is where a person was when they last moved.
type anchor struct {
	id  int
	box stance.Box
}

func newProcessor(c *Camera) *processor {
	return &processor{
		camera: c, options: c.config.Options(),
		recorder: recorder{camera: c, save: c.hooks.Replay},
		senders:  senders{config: &c.config},
	}
}

// resume prepares for the frames of a new connection, whose times start at 0.
func (p *processor) resume(info video.Info) {
	gap := min(time.Since(p.arrived), maxResumeGap)
	if !info.Live || gap == maxResumeGap || info.Size != p.size {
		p.analyzer = nil
	}
	if info.Size != p.size {
		p.outline = outlineRenderer{}
	}
	p.size, p.timeBase = info.Size, p.lastTime+gap.Seconds()
	if err := p.senders.open(); err != nil {
		p.camera.log(slog.LevelWarn, "TUIO or OSC is not sent", "reason", err)
	}
}

// interrupt saves the scene, flushes pending replays and closes the senders.
func (p *processor) interrupt() {
	p.saveScene()
	p.recorder.flush()
	p.senders.close()
}

// analyze also processes a frozen frame, without publishing it: it may be a static scene with a person on the floor.
func (p *processor) analyze(arrived time.Time, frame video.Frame, frozen bool) error {
	if err := p.prepareAnalyzer(); err != nil {
		return err
	}
	frame.Time += p.timeBase
	r := &p.result
	if err := p.analyzer.AnalyzeInto(r, frame); err != nil {
		p.analyzer = nil
		return err
	}
	seconds := frame.Time - max(p.lastTime, p.timeBase)
	p.arrived, p.lastTime = arrived, frame.Time
	p.offsetIDs(r)
	p.senders.send(r)
	replays := p.camera.hooks.Observe(arrived, r)
	p.people = describePeople(r.People, p.people, p.options.Settings.Zones)
	if view := p.recorder.add(frame, r, p.people); frozen {
		p.camera.setOffline(errFrozen)
	} else {
		p.camera.hooks.Sample(arrived, min(max(seconds, 0), stallTimeout.Seconds()), p.people)
		p.camera.publishResult(r, p.people, view, p.outline.update(arrived, frame, r))
	}
	p.recorder.startReplays(replays)
	p.publishScene()
	moved := p.detectMovement(r.People)
	p.camera.updateStatus(func(s *Status) {
		s.Frames++
		s.Detector = p.analyzer.Detector()
		s.Busy += time.Since(arrived)
		if moved {
			s.Moved = arrived
		}
	})
	return nil
}

// prepareAnalyzer starts an analyzer if there is none, and applies changed zones.
func (p *processor) prepareAnalyzer() (err error) {
	zones, changed := p.camera.takeZoneUpdate()
	p.options.Settings.Zones = zones
	if p.analyzer == nil {
		p.idBase = p.lastID
		p.analyzer, err = stance.New(p.options)
		p.restoreScene()
	} else if changed {
		err = p.analyzer.SetSettings(p.options.Settings)
	}
	return err
}

func (p *processor) offsetIDs(r *stance.Result) {
	for i := range r.People {
		r.People[i].ID += p.idBase
		p.lastID = max(p.lastID, r.People[i].ID)
	}
	for i := range r.Events {
		r.Events[i].Person += p.idBase
	}
}

// detectMovement reports whether anyone has moved. A new track does not count, because noise can create one.
func (p *processor) detectMovement(people []stance.Person) (moved bool) {
	p.anchors = slices.DeleteFunc(p.anchors, func(a anchor) bool {
		return !slices.ContainsFunc(people, func(person stance.Person) bool { return person.ID == a.id })
	})
	for i := range people {
		person := &people[i]
		index := slices.IndexFunc(p.anchors, func(a anchor) bool { return a.id == person.ID })
		if index < 0 {
			p.anchors = append(p.anchors, anchor{person.ID, person.Box})
			continue
		}
		margin := int(minMovementFraction*float64(max(person.Box[2], person.Box[3]))) + 1
		now, was := person.Box.Rect(), p.anchors[index].box.Rect()
		if !now.In(was.Inset(-margin)) || !was.In(now.Inset(-margin)) {
			p.anchors[index].box, moved = person.Box, true
		}
	}
	return moved
}
