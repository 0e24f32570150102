package encode

import (
	"image"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stance/stance"
)

func (p *Plan) addFace(box stance.Box) {
	p.add(&stance.Result{Size: p.size, People: []stance.Person{{Parts: stance.Parts{Face: stance.Part{Box: box}}}}})
	p.frames++
}

func TestCodebookRespectsLimitAndIsExactBelowIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, coordinate := Plan{size: image.Pt(640, 480)}, rapid.IntRange(0, 400)
		for range rapid.IntRange(1, 60).Draw(t, "frames") {
			p.addFace(stance.Box{coordinate.Draw(t, "x"), coordinate.Draw(t, "y"), 50, 60})
		}
		limit := rapid.IntRange(1, 40).Draw(t, "limit")
		rectangles, members := p.buildROICodebook(limit)[0], p.membersOf(0)
		if len(rectangles) > limit {
			t.Fatalf("%d rectangles", len(rectangles))
		}
		for _, m := range members {
			if len(members) <= limit && !slices.Contains(rectangles, m.region) {
				t.Fatalf("%v is missing from %v", m.region, rectangles)
			}
		}
	})
}

func TestLongPlanIsBoundedAndFrameAligned(t *testing.T) {
	const frames, moves = 3 * maxSpans, 2*maxSpans + 400
	p, before, after := Plan{size: image.Pt(640, 480)}, stance.Box{0, 0, 50, 60}, stance.Box{300, 200, 50, 60}
	for range moves {
		p.addFace(before)
	}
	for range frames - moves {
		p.addFace(after)
	}
	codebook := [trackCount][]region{{regionOf(before.Rect(), margins[0]), regionOf(after.Rect(), margins[0])}}
	const expected = "262400-262656 [expr] streamselect@t0 map '1+1*gte(T,262544)';"
	if got := string(p.buildCommands(&codebook)); len(p.spans) > maxSpans || !strings.Contains(got, expected) {
		t.Errorf("%d spans, and no command %s", len(p.spans), expected)
	}
}
