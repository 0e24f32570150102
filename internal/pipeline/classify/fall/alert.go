package fall

import (
	"github.com/stance/stance/internal/geom"
	"github.com/stance/stance/internal/imgproc/mask"
	"github.com/stance/stance/internal/pipeline/state"
)

// alertSite is when an alert was opened, and where the person is on the floor.
type alertSite struct {
	openedAt    float64
	box         geom.Box
	runs        []mask.Run // the silhouette there
	area        int        // of runs
	initialArea int
}

// updateSite stores the person's position, unless their silhouette has grown by that of a helper.
func (p *personState) updateSite() {
	if !p.isVisible {
		return
	}
	site := &p.site
	if site.initialArea == 0 {
		site.initialArea = p.Silhouette.Area
	}
	if 5*p.Silhouette.Area <= 6*site.initialArea {
		site.box, site.area, site.runs = p.Box, p.Silhouette.Area, append(site.runs[:0], p.Silhouette.Runs...)
	}
}

// hasLeftSite distinguishes getting up from a helper who stands over the body, which still covers the floor.
func (p *personState) hasLeftSite(foreground *mask.Mask) bool {
	return 10*foreground.CountIn(p.site.runs...) <= 7*p.site.area || p.site.box.IoA(p.Box) < 0.5 && !p.Occluded
}

// updateOpenAlert ends an alert when the person is up. If the tracker has lost the person or swapped them with a helper,
// the alert passes to the track at its site, so that it is neither lost nor raised twice.
func (d *Detector) updateOpenAlert(frame *state.Frame, p *personState) {
	isUp, isLost := hasReached(p.upTime, d.Params.RecoveryDelay), frame.Time-p.seenAt > d.Params.LostTimeout
	if p.cues.isLow && !p.Occluded {
		p.updateSite()
	}
	for _, other := range d.people {
		isCandidate := (isUp || isLost) && other != p && other.isVisible && !other.Active()
		if isCandidate && (other.cues.isLow && isSamePosition(other.Box, p.site.box) || isLost && other.appearedAt(&p.site)) {
			other.AlertState, other.lowTime, other.site, p.site = p.AlertState, p.lowTime, p.site, other.site
			p.closeAlert()
			p.cues = cues{}
			return
		}
	}
	if isUp {
		p.closeAlert()
		d.events = append(d.events, state.Event{Type: state.Recovered, Person: p.ID})
	}
}

func (p *personState) closeAlert() { p.AlertState, p.fallTime, p.lowTime = state.AlertState{}, 0, 0 }

// appearedAt reports whether the track began at the site of an open alert, so that it is nobody who walked in.
func (p *personState) appearedAt(site *alertSite) bool {
	return p.createdAt > site.openedAt && site.box.Expand(0, site.box.Height()/4).Contains(p.firstBox.Foot())
}

// duplicatesAlert reports whether p is a second track on a body that has an open alert, or a helper who bends over it.
func (p *personState) duplicatesAlert(other *personState) bool {
	const maxDelay = 3 // seconds between the alerts of two tracks on one body
	switch {
	case !other.Active():
		return false
	case p.Occluded:
		return p.Box.IoU(other.site.box) > 0
	}
	lowSince := p.seenAt - max(p.fallTime, p.lowTime)
	isSimultaneous := lowSince < other.site.openedAt+maxDelay && p.Box.IoU(other.site.box) > 0
	isSwapped := other.cues.isUp && !isSamePosition(other.Box, other.site.box) // the alert is about to pass to p
	return isSimultaneous || isSamePosition(p.Box, other.site.box) && (isSwapped || p.appearedAt(&other.site))
}

func isSamePosition(a, b geom.Box) bool { return max(a.IoA(b), b.IoA(a)) > 0.4 }
