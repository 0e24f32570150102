package export

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/output"
	"github.com/stance/stance/internal/output/timeline"
	"github.com/stance/stance/video"
)

// A hand is still while it stays within a radius of one position for at least minStillMillis, and moving otherwise.
// The radius is stillRadiusFraction of the square root of the person's box area, which is about 4 cm.
const (
	stillRadiusFraction = 0.05
	minStillRadius      = 2 // pixels
	minStillMillis      = 200
)

type elanWriter struct {
	document    *eafDocument
	people      []*personTiers // in order of appearance
	now         int64          // milliseconds
	frameMillis int64
}

type personTiers struct {
	id                      int
	presence, posture, pose intervalTier
	leftHand, rightHand     handTier
}

// NewELAN returns a Writer of an ELAN annotation file with five tiers for each person. mediaPath is the absolute
// path of the video to link, or empty. It keeps a temporary file in spoolDir until Close.
func NewELAN(out io.WriteCloser, fps float64, mediaPath, spoolDir string) (output.Writer, error) {
	document, err := newEAFDocument(out, mediaPath, spoolDir)
	return &elanWriter{document: document, frameMillis: int64(math.Ceil(1000 / fps))}, err
}

func (w *elanWriter) Write(_ video.Frame, r *stance.Result) error {
	previousTime := w.now
	w.now = int64(math.Round(1000 * r.Time))
	for _, tiers := range w.people {
		if tiers.presence.value != "" && !slices.ContainsFunc(r.People, func(p stance.Person) bool { return p.ID == tiers.id }) {
			tiers.endAll(w.now)
		}
	}
	for i := range r.People {
		p := &r.People[i]
		tiers, posture := w.findOrAddPerson(p.ID), timeline.StateOf(p)
		if posture == timeline.State(stance.Unknown) {
			posture = ""
		}
		tiers.presence.setValue("present", w.now)
		tiers.posture.setValue(string(posture), w.now)
		tiers.pose.setValue(p.Pose, w.now)
		radius := max(stillRadiusFraction*math.Sqrt(float64(p.Box[2]*p.Box[3])), minStillRadius)
		tiers.leftHand.update(p.Parts.LeftHand, radius, previousTime, w.now)
		tiers.rightHand.update(p.Parts.RightHand, radius, previousTime, w.now)
	}
	return w.document.err
}

func (w *elanWriter) findOrAddPerson(id int) *personTiers {
	for _, tiers := range slices.Backward(w.people) {
		if tiers.id == id {
			return tiers
		}
	}
	participant := fmt.Sprint("person ", id)
	addTier := func(name string) intervalTier {
		return intervalTier{document: w.document, tier: w.document.addTier(participant+" "+name, participant)}
	}
	tiers := &personTiers{
		id: id, presence: addTier("presence"), posture: addTier("posture"), pose: addTier("pose"),
		leftHand: handTier{intervalTier: addTier("left hand")}, rightHand: handTier{intervalTier: addTier("right hand")},
	}
	w.people = append(w.people, tiers)
	return tiers
}

func (w *elanWriter) Close() error {
	for _, tiers := range w.people {
		tiers.endAll(w.now + w.frameMillis)
	}
	return w.document.close()
}

func (p *personTiers) endAll(time int64) {
	for _, tier := range [...]*intervalTier{&p.presence, &p.posture, &p.pose, &p.leftHand.intervalTier, &p.rightHand.intervalTier} {
		tier.setValue("", time)
	}
}

// intervalTier turns a value that changes over time into annotations. The empty value has none.
type intervalTier struct {
	document *eafDocument
	tier     *eafTier
	value    string
	start    int64
}

func (t *intervalTier) setValue(value string, time int64) {
	if value == t.value {
		return
	}
	if t.value != "" && time > t.start {
		t.document.addAnnotation(t.tier, t.start, time, t.value)
	}
	t.value, t.start = value, time
}

// handTier segments a hand's trajectory into "moving" and "still".
type handTier struct {
	intervalTier
	anchor     geom.Point
	anchorTime int64
}

func (t *handTier) update(hand stance.Part, radius float64, previousTime, now int64) {
	position := geom.Point{X: float64(hand.X), Y: float64(hand.Y)}
	switch {
	case !hand.Found():
		t.setValue("", now)
	case t.value == "":
		t.setValue("moving", now)
		t.anchor, t.anchorTime = position, now
	case position.Dist(t.anchor) > radius:
		t.setValue("moving", previousTime)
		t.anchor, t.anchorTime = position, now
	case now-t.anchorTime >= minStillMillis:
		t.setValue("still", t.anchorTime)
	}
}
