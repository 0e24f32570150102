package depth

import "github.com/stance/stance/internal/pipeline/track/lifecycle"

// Params holds the tunable values of the depth tracker.
type Params struct {
	// Lifecycle holds the timeouts.
	Lifecycle lifecycle.Params
	// CoastTime is the seconds for which an occluded person is extrapolated and reported.
	CoastTime float64
	// VelocityTimeConstant smooths the velocity, in seconds.
	VelocityTimeConstant float64
	// GateRadius is the maximum mm between a prediction and its object.
	GateRadius float64
	// MaxSpeed widens the gate while a track is not seen, in mm/s.
	MaxSpeed float64
	// MaxCost is the association cost from which a track stays unassigned.
	MaxCost float64
	// BorderMargin is the fraction of the width that counts as the border, where many sensors have no readings.
	BorderMargin float64
	// MinPersonArea is the m² below which a track stays tentative.
	MinPersonArea float64
	// MaxPersonArea is the m² from which travel does not confirm a track.
	MaxPersonArea float64
	// MinPersonHeight is the meters above the floor below which a track stays tentative, as pets and chairs do.
	MinPersonHeight float64
	// MinTravel is the displacement in mm that confirms a tall track of any shape.
	MinTravel float64
	// ShapeTime is the seconds with a head and shoulders that confirm a track.
	ShapeTime float64
	// TentativeProtectionTime is the seconds for which a solid tentative track is kept out of the background model.
	TentativeProtectionTime float64
	// MinScore is the score of a visible person who has never shown a head and shoulders.
	MinScore float64
	// MaxScore is the score of one who has shown them for ShapeTime.
	MaxScore float64
	// GroupRadius is the maximum mm between a person without an object and the group that they join.
	GroupRadius float64
	// MinGroupGrowth is the fraction of that person's area that the group must have gained.
	MinGroupGrowth float64
	// MinMemberPixels is the size below which a member of a group counts as not visible.
	MinMemberPixels int
	// MergeOverlap is the fraction of the farther person's box that the nearer one must cover for a Merge.
	MergeOverlap float64
}

var params = Params{
	Lifecycle:               lifecycle.Params{TentativeTimeout: 0.2, BorderTimeout: 0.3, LostTimeout: 4},
	CoastTime:               1,
	VelocityTimeConstant:    0.2,
	GateRadius:              600,
	MaxSpeed:                1500,
	MaxCost:                 1.3,
	BorderMargin:            0.02,
	MinPersonArea:           0.12,
	MaxPersonArea:           1.8,
	MinPersonHeight:         0.95,
	MinTravel:               500,
	ShapeTime:               0.15,
	TentativeProtectionTime: 10,
	MinScore:                0.7,
	MaxScore:                0.95,
	GroupRadius:             800,
	MinGroupGrowth:          0.35,
	MinMemberPixels:         150,
	MergeOverlap:            0.3,
}
