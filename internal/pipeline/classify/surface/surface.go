// Package surface estimates whether a person who sits or lies is on the floor or on furniture. In order of precedence,
// its evidence is the rest zones, a depth camera, how the person got there, and a map that it learns from earlier people.
package surface

import (
	"slices"

	"github.com/stance/stance/internal/pipeline/classify/skeleton"
	"github.com/stance/stance/internal/pipeline/classify/zone"
	"github.com/stance/stance/internal/pipeline/state"
)

// Params holds the tunable values of the Estimator.
type Params struct {
	// SmoothingTime is the time constant of the filter on TemporalEstimate.OnFloor, in seconds.
	SmoothingTime float64
	// MinUprightTime is the time standing or on a seat after which a person counts as seen lying down, in seconds.
	MinUprightTime float64
	// That time counts while the probabilities of lying and of being on the floor are below these.
	MaxUprightLying, MaxUprightOnFloor float64
	// ArrivalTime is the time after lying down during which the networks decide the surface, in seconds.
	// Later their state has decayed, so the surface changes only when the body moves to another level.
	ArrivalTime float64
	// A probability above FloorProbability means floor, and one below FurnitureProbability furniture.
	FloorProbability, FurnitureProbability float64
	// SeatedFloorProbability replaces FloorProbability for someone who does not lie, since most of those are on a seat.
	SeatedFloorProbability float64
	// MapWeight is what a silhouette that is entirely over known floor adds to the probability.
	MapWeight float64
	// Someone who sat on furniture for MinSeatedTime seconds, and whose center has since sunk by less than MaxSeatDescent of
	// their seated height, is still at the level of that seat. That subtracts SeatWeight from the probability.
	// It applies while TemporalEstimate.Fell is below MaxSeatFell.
	MinSeatedTime, MaxSeatDescent, SeatWeight, MaxSeatFell float64
	// MinMapOverlap is the fraction of a silhouette over known floor or furniture that decides by itself.
	MinMapOverlap float64
	// LevelChange is the vertical displacement between a bed and the floor, in body lengths.
	LevelChange float64
	// With depth, someone on the floor has their center below MaxFloorElevation and their top below MaxFloorStature, in meters.
	MaxFloorElevation, MaxFloorStature float64
}

// DefaultParams returns the values that the pipeline uses.
func DefaultParams() Params {
	return Params{
		SmoothingTime: 0.6, MinUprightTime: 1, MaxUprightLying: 0.3, MaxUprightOnFloor: 0.15, ArrivalTime: 3,
		FloorProbability: 0.6, FurnitureProbability: 0.4, SeatedFloorProbability: 0.7,
		MinSeatedTime: 0.6, MaxSeatDescent: 0.25, SeatWeight: 0.7, MaxSeatFell: 0.2,
		MapWeight: 0.3, MinMapOverlap: 0.5, LevelChange: 0.12, MaxFloorElevation: 0.38, MaxFloorStature: 1,
	}
}

// Estimator is the stage that estimates each person's surface.
type Estimator struct {
	Params    Params
	RestZones []zone.Polygon
	Map       Map

	people state.PerTrack[personState]
	output []state.Support
}

// observation is one person in one frame.
type observation struct {
	*state.Track
	frame    *state.Frame
	estimate *state.TemporalEstimate
	posture  state.Posture
}

// isFragment reports whether neither the silhouette nor the keypoints show most of the body.
func (o *observation) isFragment() bool {
	if o.estimate.Coverage >= state.FragmentCoverage || !o.HasKeypoints {
		return false
	}
	return !skeleton.IsCurrent(o.Track) || skeleton.Reliability(skeleton.New(&o.Keypoints).MeanScore) < 1
}

// Estimate returns what supports each person.
func (e *Estimator) Estimate(frame *state.Frame, tracks *state.Tracks, bodies []state.Body, estimates []state.TemporalEstimate, postures []state.PostureEstimate) []state.Support {
	e.people.RemoveEnded(tracks)
	e.output = state.Resize(e.output, tracks)
	for i, track := range tracks.People {
		person, o := e.people.Get(track.ID), observation{track, frame, &estimates[i], postures[i].Posture}
		if track.Silhouette.Area > 0 {
			person.InRestZone = slices.ContainsFunc(e.RestZones, func(z zone.Polygon) bool { return z.ContainsPerson(frame.Size(), track, o.posture) })
		}
		if bodies[i].Elevation > 0 {
			person.Surface = e.measureSurface(&bodies[i], o.posture)
		} else if o.estimate.Updated {
			e.update(person, o)
		}
		if e.output[i] = person.Support; person.InRestZone && o.posture != state.Standing {
			e.output[i].Surface = state.Furniture
		}
	}
	return e.output
}

func (e *Estimator) measureSurface(body *state.Body, posture state.Posture) state.Surface {
	switch {
	case body.Elevation < e.Params.MaxFloorElevation && body.Stature < e.Params.MaxFloorStature:
		return state.Floor
	case posture == state.Sitting || posture == state.Lying:
		return state.Furniture
	}
	return state.UnknownSurface
}

func (e *Estimator) update(p *personState, o observation) {
	p.updateHistory(&e.Params, o)
	if o.posture == state.Standing && o.estimate.HeadHeight > state.UprightHeadHeight {
		p.Surface, p.lyingTime, p.seat = state.UnknownSurface, 0, seat{}
		e.learnFloor(p, o)
		return
	}
	if p.Surface == state.Furniture && o.isFragment() {
		return // a fragment of the body says nothing about its level
	}
	floorOverlap, furnitureOverlap := e.Map.measureOverlap(&o.Silhouette, o.frame.Size())
	probability := p.floorProbability + float64(e.Params.MapWeight*(floorOverlap-furnitureOverlap))
	if p.seat.isAtLevel(&e.Params, o) {
		probability -= e.Params.SeatWeight
	}
	switch {
	case p.uprightTime < e.Params.MinUprightTime:
		e.updateWithoutArrival(p, o, probability, floorOverlap, furnitureOverlap)
	case p.lyingTime == 0:
		p.setSurface(e.classify(probability, e.Params.SeatedFloorProbability), o)
	case p.lyingTime < e.Params.ArrivalTime:
		p.setSurface(e.classify(probability, e.Params.FloorProbability), o)
	default:
		e.followLevelChange(p, o, probability)
	}
	isSettled := o.posture == state.Lying && p.lyingTime >= e.Params.ArrivalTime && p.measureDescent(o) < e.Params.LevelChange/2
	if p.Surface == state.Furniture && isSettled {
		e.Map.addFurniture(&o.Silhouette, o.frame.Size())
	}
}

// updateWithoutArrival handles someone who has been low since their track began, as after a restart. One view of a lying
// body does not show its height, so only the map can say furniture.
func (e *Estimator) updateWithoutArrival(p *personState, o observation, probability, floorOverlap, furnitureOverlap float64) {
	switch {
	case p.Surface == state.Furniture:
		e.followLevelChange(p, o, probability)
	case furnitureOverlap > e.Params.MinMapOverlap:
		p.setSurface(state.Furniture, o)
	case floorOverlap > e.Params.MinMapOverlap && o.posture == state.Lying,
		probability > e.Params.SeatedFloorProbability && o.posture != state.Lying:
		p.setSurface(state.Floor, o)
	default:
		p.setSurface(state.UnknownSurface, o)
	}
}

func (e *Estimator) classify(probability, floorThreshold float64) state.Surface {
	switch {
	case probability > floorThreshold:
		return state.Floor
	case probability < e.Params.FurnitureProbability:
		return state.Furniture
	}
	return state.UnknownSurface
}

// followLevelChange changes the surface of someone who has slid off a bed, or climbed onto one, without standing.
func (e *Estimator) followLevelChange(p *personState, o observation, probability float64) {
	descent, surface := p.measureDescent(o), e.classify(probability, e.Params.FloorProbability)
	switch {
	case p.Surface == state.Furniture && surface != state.Furniture && descent > e.Params.LevelChange,
		p.Surface != state.Furniture && surface == state.Furniture && descent < -e.Params.LevelChange,
		p.Surface == state.UnknownSurface && surface == state.Floor:
		p.setSurface(surface, o)
	}
}

// learnFloor marks the floor under someone who walks with their feet in view.
func (e *Estimator) learnFloor(p *personState, o observation) {
	const minStride = 0.03 // body heights
	hasFeet := o.estimate.Coverage > state.FullCoverage
	if o.HasKeypoints {
		hasFeet = skeleton.HasReliableAnkles(o.Track)
	}
	if feet := o.Box.Foot(); hasFeet && !o.Occluded && o.frame.IsAboveBottom(feet.Y) && feet.Dist(p.lastFeet) > minStride*o.Box.Height() {
		p.lastFeet = feet
		e.Map.addFloor(o.Box, o.frame.Size())
	}
}
