package synth

// Demo is the scene of the demo: two people walk in and cross; one waves and sits on the sofa,
// and the other squats, falls and gets up again.
func Demo() *Scene {
	s := New().AddFurniture(Sofa(1.5, 5.75), Cabinet(-1.7, 6.2))
	s.Camera = Camera{Height: 2.2, Tilt: 17, FieldOfView: 58}
	s.Shadow = 0.18
	s.AddPerson(PresetAppearance(0)).Wait(0.5).Enter(Left, 4.7).WalkTo(1.1, 4.7).Turn(FacingCamera).Wave(1.5).
		WalkTo(1.5, 5.25).Turn(FacingCamera).Sit().WaitUntil(18).Stand().WalkTo(1.5, 4.7).Leave(Right)
	s.AddPerson(PresetAppearance(2)).Wait(1).Enter(Right, 3.9).WalkTo(-1.2, 3.9).Turn(FacingCamera-40).Squat().Wait(1.5).Stand().
		WalkTo(-1.5, 4.4).WalkTo(-1.1, 4.4).Wait(0.5).Fall(Forward).Wait(5).GetUp().Wait(1).Leave(Right).Wait(1.5)
	return s
}
