// Package parts locates body parts in color video. The face and hands are skin patches, chosen by the weighted rank
// lists of Girondel et al., and the head comes from the silhouette. Reliable keypoints verify these, and give the rest.
package parts

import (
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/detect/face"
	"github.com/stance/stance/internal/pipeline/detect/skin"
	"github.com/stance/stance/internal/pipeline/state"
)

// Locator locates parts by skin color.
type Locator struct {
	kind     skin.Kind
	mirrored bool
	states   state.PerTrack[personState]
	sampler  sampler
	detector face.Detector
	output   []state.Parts
	bodies   []state.Body
}

// New returns a Locator that has seen no frame.
func New(kind skin.Kind, mirrored bool) *Locator {
	return &Locator{kind: kind, mirrored: mirrored, sampler: sampler{grid: mask.New(gridSide, gridSide)}}
}

// personState is the state of one track.
type personState struct {
	bodyModel
	personSkinModel  *personSkinModel // nil until it is needed
	face             partHistory
	hands            [2]partHistory    // left, right
	crossedArmsState *crossedArmsState // nil until bare arms have been in contact
	// facesAway is set in a back view.
	facesAway bool

	// parts holds the latest result, and centroid the silhouette's centroid at that time.
	parts        [state.PartCount]state.Part
	centroid     geom.Point
	nextUpdateAt float64
}

// partHistory is a part's latest position relative to the head, so that it moves with the body.
type partHistory struct {
	offset, velocity geom.Point
	time             float64
	known            bool
}

func (t *partHistory) isRecent(now float64) bool {
	return t.known && now < t.time+params.HistoryTimeout
}

// predict extrapolates the offset to now, for at most 0.2 s.
func (t *partHistory) predict(now float64) geom.Point {
	return t.offset.Add(t.velocity.Mul(min(now-t.time, 0.2)))
}

func (t *partHistory) update(offset geom.Point, now float64) {
	var velocity geom.Point
	if t.isRecent(now) && now > t.time {
		velocity = offset.Sub(t.offset).Mul(1 / (now - t.time)).Mul(0.7).Add(t.velocity.Mul(0.3))
	}
	*t = partHistory{offset, velocity, now, true}
}

// Locate returns each person's head, face and hands.
func (l *Locator) Locate(frame *state.Frame, masks *state.Masks, tracks *state.Tracks) []state.Parts {
	l.states.RemoveEnded(tracks)
	l.output = state.Resize(l.output, tracks)
	for i, track := range tracks.People {
		l.output[i] = l.locateBySkin(frame, masks.Foreground, track)
	}
	return l.output
}

func (l *Locator) locateBySkin(frame *state.Frame, foreground *mask.Mask, track *state.Track) (found state.Parts) {
	if track.Silhouette.Area == 0 || frame.Depth != nil && !frame.HasColor {
		return found
	}
	person := l.states.Get(track.ID)
	if frame.Time >= person.nextUpdateAt {
		l.updatePerson(frame, foreground, track, person)
	}
	shift := track.Silhouette.Centroid.Sub(person.centroid)
	for name, part := range &person.parts {
		if part.Found && (frame.HasColor || state.PartName(name) == state.Head) {
			found[name] = state.Part{Found: true, Center: part.Center.Add(shift), Box: part.Box.Translate(shift)}
		}
	}
	return found
}

func (l *Locator) updatePerson(frame *state.Frame, foreground *mask.Mask, track *state.Track, person *personState) {
	person.bodyModel, person.centroid, person.nextUpdateAt = fitBodyModel(&track.Silhouette, person.up), track.Silhouette.Centroid, frame.Time+params.UpdatePeriod
	person.parts = [state.PartCount]state.Part{state.Head: {Found: true, Center: person.head, Box: person.headBox()}}
	if !frame.HasColor || person.height < params.MinHeight {
		return
	}
	if person.personSkinModel == nil {
		person.personSkinModel = newPersonSkinModel(l.kind, frame.Time)
	}
	if !person.face.isRecent(frame.Time) {
		person.personSkinModel.detectFace(frame, &l.detector, person.head, headWidth*person.height)
	}
	person.personSkinModel.learnBackground(frame, foreground, track.Silhouette.Box())
	const minHandArea = 0.25 * handLength * wristWidth
	patches := l.sampler.findPatches(frame.Image, &track.Silhouette, &person.personSkinModel.odds.Table, minHandArea*person.height*person.height)
	c := assignment{personState: person, frame: frame, foreground: foreground, sampler: &l.sampler, patches: patches, unassigned: 1<<len(patches) - 1}
	c.hasKeypoints = HasReliableKeypoints(track)
	if chosen := c.selectFace(); chosen != nil {
		person.personSkinModel.adapt(l.sampler.meanColor(frame.Image, chosen), frame.Time)
	}
	person.personSkinModel.resetIfStale(len(patches) > 0, frame.Time)
	// A person who bends or lies may hide their face without facing away.
	facesAway := !person.face.isRecent(frame.Time) && (person.facesAway || !person.face.known || float64(track.Silhouette.Bounds.Dy()) > 0.85*person.height)
	if facesAway != person.facesAway {
		person.facesAway, person.hands[0], person.hands[1] = facesAway, person.hands[1], person.hands[0]
	}
	if !person.face.isRecent(frame.Time) {
		c.excludeHair()
	}
	// A person who faces the camera has their left hand on the image's right.
	leftSide := 1.0
	if person.facesAway != l.mirrored {
		leftSide = -1
	}
	c.selectHands(leftSide)
}
