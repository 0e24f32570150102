package landmark

// Where people overlap, the crops of two tracks can give the same body, hand or face. It stays with one of them.

func forEachPair(people []*person, visit func(a, b *person)) {
	for i, a := range people {
		for _, b := range people[:i] {
			visit(a, b)
		}
	}
}

// removeSharedBody keeps the body of the person whose track is nearer to it.
func removeSharedBody(a, b *person) {
	if a.body.coincidesWith(&b.body, params.SharedBodyDistance*a.getHeight()) {
		keepCheaper(&a.body, &b.body, a.trackDistance, b.trackDistance)
	}
}

// removeSharedParts keeps the face or hand of the person whose body is nearer to it.
func removeSharedParts(a, b *person) {
	maxDistance := params.DuplicateDistance * a.getHeight()
	if a.face.coincidesWith(&b.face, faceLength*maxDistance) {
		keepCheaper(&a.face, &b.face, a.body.points[bodyNose].Dist(a.face.region.center), b.body.points[bodyNose].Dist(b.face.region.center))
	}
	for sideA := range a.hands {
		for sideB := range b.hands {
			if first, second := &a.hands[sideA], &b.hands[sideB]; first.coincidesWith(&second.part, handLength*maxDistance) {
				keepCheaper(&first.part, &second.part, a.measureSideCost(first, sideA), b.measureSideCost(second, sideB))
			}
		}
	}
}

func keepCheaper(a, b *part, costA, costB float64) {
	a.isFound, b.isFound = costA < costB, costA >= costB
}
