package render

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/output/timeline"
)

const (
	// timelineSeconds is the duration shown. The current time is at the right edge.
	timelineSeconds = 30.0
	// timelineHeightFraction is the maximum fraction of the image height that the timeline covers.
	timelineHeightFraction = 0.16
)

// drawTimeline draws the timestamp, and each person's recent postures as a bar at the bottom of the image.
func (r *Renderer) drawTimeline(result *stance.Result) {
	canvas := &r.canvas
	clock := timeline.FormatTimestamp(result.Time)
	canvas.drawLabel(clock, canvas.layoutLabel(clock, r.size.X, 0), withOpacity(nearBlack, 0.6))

	rowHeight := math.Round(1.2 * canvas.em)
	people := r.selectRecentPeople(max(int(timelineHeightFraction*float64(r.size.Y)/rowHeight), 1))
	for i, p := range people {
		r.drawBar(p, float64(r.size.Y)-rowHeight*float64(len(people)-i)-canvas.lineWidth, rowHeight-canvas.lineWidth)
	}
}

// selectRecentPeople returns the n most recently seen people, sorted by ID. Fallen people take priority.
func (r *Renderer) selectRecentPeople(n int) []timeline.Person {
	rank := func(p timeline.Person) float64 {
		if p.Spans[len(p.Spans)-1].State == timeline.Fallen {
			return p.Last() + timelineSeconds
		}
		return p.Last()
	}
	people := slices.Clone(r.history.People)
	slices.SortStableFunc(people, func(a, b timeline.Person) int { return cmp.Compare(rank(b), rank(a)) })
	people = people[:min(n, len(people))]
	slices.SortFunc(people, func(a, b timeline.Person) int { return a.ID - b.ID })
	return people
}

func (r *Renderer) drawBar(p timeline.Person, top, height float64) {
	canvas := &r.canvas
	top, height = math.Round(top), math.Round(height)
	id := strconv.Itoa(p.ID)
	right := float64(r.size.X) - math.Round(max(2*canvas.em, canvas.textWidth(id)+canvas.em/2))
	at := func(t float64) float64 { return math.Round(max(right*(1-(r.history.Seconds-t)/timelineSeconds), 0)) }
	for _, span := range p.Spans {
		from, to, c := at(span.Start), at(span.End), StateColor(span.State)
		canvas.DrawRectangle(from, top, to-from, height)
		canvas.fill(withOpacity(c, 0.85))
		if name := string(span.State); canvas.textWidth(name)+canvas.em/2 <= to-from {
			canvas.drawText(name, from+canvas.em/4, top+height/2, contrastingTextColor(c))
		}
	}
	canvas.DrawRectangle(right+canvas.lineWidth, top, float64(r.size.X), height)
	canvas.fill(idColor(p.ID))
	canvas.drawText(id, (right+canvas.lineWidth+float64(r.size.X)-canvas.textWidth(id))/2, top+height/2, nearBlack)
}
