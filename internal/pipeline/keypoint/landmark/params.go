package landmark

// Params are the tunable values.
type Params struct {
	// MinPresence is the network's confidence from which a part is found.
	MinPresence float64
	// MinBodySize, MinHandSize and MinFaceSize are in source pixels. They apply to the sizes that the body's height implies.
	MinBodySize, MinHandSize, MinFaceSize float64

	// MaxTrackDistance is the distance of the head and trunk from the track's keypoints, in body heights, beyond which
	// the landmarks are another person's.
	MaxTrackDistance float64
	// MinKeypointScore is the score from which a track's keypoint is used.
	MinKeypointScore float64
	// MinWristVisibility is the body landmark's score from which its hand is searched for.
	MinWristVisibility float64
	// A wrist of ClearWristVisibility confirms a hand whose side cost is at most MaxConfirmedCost, which then needs
	// only MinConfirmedPresence. That keeps hands with motion blur.
	ClearWristVisibility, MaxConfirmedCost, MinConfirmedPresence float64
	// MinBorderPresence applies to a hand that is mostly outside the image, which can be a sleeve.
	MinBorderPresence float64
	// MaxWristDistance is the distance of a hand from the body's landmarks of that hand, in hand lengths, beyond which it is another hand.
	MaxWristDistance float64
	// DuplicateDistance is the mean distance between two hands or faces, in their sizes, below which they are the same one.
	DuplicateDistance float64
	// SharedBodyDistance is the same for two bodies, in body heights.
	SharedBodyDistance float64
	// HandednessWeight is the cost of a hand whose shape is that of the other side, in hand lengths of wrist distance.
	HandednessWeight float64

	// A part is unchanged while under MinChangedCount samples of its thumbnail differ by ChangeLevel, for up to MaxReuseTime seconds.
	ChangeLevel, MinChangedCount int
	MaxReuseTime                 float64

	// BodyJitter, HandJitter and FaceJitter are the displacements, in sizes of the part's region, that smoothing halves.
	BodyJitter, HandJitter, FaceJitter float64
}

var params = Params{
	MinPresence: 0.5,
	MinBodySize: 48, MinHandSize: 14, MinFaceSize: 20,
	MaxTrackDistance: 0.12, MinKeypointScore: 0.25, MinWristVisibility: 0.1,
	ClearWristVisibility: 0.8, MaxConfirmedCost: 0.7, MinConfirmedPresence: 0.25,
	MinBorderPresence: 0.7, MaxWristDistance: 1.2, DuplicateDistance: 0.2, SharedBodyDistance: 0.05, HandednessWeight: 1,
	ChangeLevel: 12, MinChangedCount: 3, MaxReuseTime: 0.3,
	BodyJitter: 0.008, HandJitter: 0.012, FaceJitter: 0.008,
}
