package arms

// Params holds the tunable values of the hand tracker. Costs are negative log probabilities.
type Params struct {
	// AbsentCost is added for an absent hand, because the network scores real hands lower than synthetic ones.
	AbsentCost float64
	// CrossCost is added for crossed hands.
	CrossCost float64
	// OverlapCost is added for two hands at one position.
	OverlapCost float64
	// VisibilityChangeCost is the cost of a hand that appears or disappears.
	VisibilityChangeCost float64
	// MotionCost is twice the cost of a move at the typical speed.
	MotionCost float64
	// MaxMotionCost caps the cost of a move.
	MaxMotionCost float64
	// MinProbability is added to each candidate's probability, which bounds its cost.
	MinProbability float64
	// SideEvidenceWeight is the weight of each frame's evidence on left and right. It is low because crossed arms repeat one error.
	SideEvidenceWeight float64
}

var params = Params{
	AbsentCost:           0.6,
	CrossCost:            0.3,
	OverlapCost:          0.5,
	VisibilityChangeCost: 2,
	MotionCost:           3,
	MaxMotionCost:        5,
	MinProbability:       0.005,
	SideEvidenceWeight:   0.05,
}
