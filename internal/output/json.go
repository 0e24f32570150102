package output

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/output/skeleton"
)

// JSON is one line for every frame, exactly as encoding/json writes a stance.Result. With masks, each person
// also has a COCO run-length "mask". It is written out by hand because reflection would cost a tenth of the analysis.
func JSON(masks bool) Format {
	var encoder jsonEncoder
	if masks {
		encoder.rle = new(rleEncoder)
	}
	return encoder.format
}

type jsonEncoder struct {
	b   []byte
	rle *rleEncoder
}

func (e *jsonEncoder) format(b []byte, r *stance.Result) []byte {
	e.b = b
	e.b = append(e.b, '{')
	e.integer("frame", r.Frame)
	e.number("time", r.Time)
	e.key("people", "[")
	for i := range r.People {
		e.person(&r.People[i], r)
	}
	e.end(']')
	if len(r.Events) > 0 {
		events, _ := json.Marshal(r.Events) // infrequent, and strings and integers cannot fail
		e.key("events", string(events), ",")
	}
	e.end('}')
	e.b[len(e.b)-1] = '\n'
	return e.b
}

func (e *jsonEncoder) person(p *stance.Person, r *stance.Result) {
	e.b = append(e.b, '{')
	e.integer("id", p.ID)
	e.integers("box", p.Box[:]...)
	e.key("occluded", strconv.FormatBool(p.Occluded), ",")
	if p.Score != 0 {
		e.number("score", p.Score)
	}
	e.key("posture", `"`, string(p.Posture), `",`)
	e.belief(&p.Belief)
	e.optionalText("surface", string(p.Surface))
	if p.Fallen {
		e.key("fallen", "true,")
	}
	if p.Down {
		e.key("down", "true,")
	}
	if len(p.Zones) > 0 {
		e.key("zones", "[")
		for _, zone := range p.Zones {
			e.text(zone)
		}
		e.end(']')
	}
	e.parts(&p.Parts)
	e.keypoints(p.Keypoints)
	e.landmarks(&p.Landmarks)
	e.optionalText("pose", p.Pose)
	e.shape(&p.Shape)
	if e.rle != nil {
		e.key("mask", "{")
		e.integers("size", r.Size.Y, r.Size.X)
		e.integers("counts", e.rle.encode(p.Silhouette, r.Size)...)
		e.end('}')
	}
	e.end('}')
}

func (e *jsonEncoder) belief(b *stance.Belief) {
	mass := func(of stance.Posture, value float64) {
		if value != 0 {
			e.number(string(of), value)
		}
	}
	e.key("belief", "{")
	mass(stance.Standing, b.Standing)
	mass(stance.Sitting, b.Sitting)
	mass(stance.Squatting, b.Squatting)
	mass(stance.Lying, b.Lying)
	mass(stance.Unknown, b.Unknown)
	e.end('}')
}

func (e *jsonEncoder) parts(p *stance.Parts) {
	e.key("parts", "{")
	for _, part := range skeleton.ListParts(p) {
		e.part(part.Name, part.Part)
	}
	e.end('}')
}

func (e *jsonEncoder) part(name string, p *stance.Part) {
	if !p.Found() {
		return
	}
	e.key(name, "{")
	e.integer("x", p.X)
	e.integer("y", p.Y)
	if p.Z != 0 {
		e.integer("z", p.Z)
	}
	if p.Box != (stance.Box{}) {
		e.integers("box", p.Box[:]...)
	}
	e.end('}')
}

func (e *jsonEncoder) keypoints(points []stance.Keypoint) {
	if len(points) == 0 {
		return
	}
	e.key("keypoints", "[")
	for _, k := range points {
		e.tuple(k.X, k.Y, k.Score)
	}
	e.end(']')
}

func (e *jsonEncoder) landmarks(l *stance.Landmarks) {
	if l.IsZero() {
		return
	}
	e.key("landmarks", "{")
	for _, component := range skeleton.ListComponents(l) {
		if len(component.Points) == 0 {
			continue
		}
		e.key(component.Name, "[")
		for _, p := range component.Points {
			e.tuple(p.X, p.Y, p.Z, p.Score)
		}
		e.end(']')
	}
	e.end('}')
}

func (e *jsonEncoder) shape(s *stance.Shape) {
	if *s == (stance.Shape{}) {
		return
	}
	e.key("shape", "{")
	e.integer("area", s.Area)
	e.integers("centroid", s.Centroid[:]...)
	e.integers("axes", s.Axes[:]...)
	e.integer("lean", s.Lean)
	e.end('}')
}

// key starts an object member. Every value ends with a comma; end removes the last one.
func (e *jsonEncoder) key(name string, then ...string) {
	e.b = append(append(append(e.b, '"'), name...), '"', ':')
	for _, text := range then {
		e.b = append(e.b, text...)
	}
}

func (e *jsonEncoder) end(bracket byte) {
	if last := len(e.b) - 1; e.b[last] == ',' {
		e.b = e.b[:last]
	}
	e.b = append(e.b, bracket, ',')
}

func (e *jsonEncoder) integer(name string, v int) {
	e.key(name)
	e.b = append(appendInts(e.b, v), ',')
}

func (e *jsonEncoder) integers(name string, values ...int) {
	e.key(name, "[")
	e.b = append(appendInts(e.b, values...), ']', ',')
}

func (e *jsonEncoder) number(name string, v float64) {
	e.key(name)
	e.b = append(strconv.AppendFloat(e.b, v, 'f', -1, 64), ',')
}

func (e *jsonEncoder) tuple(values ...float64) {
	e.b = append(e.b, '[')
	for _, v := range values {
		e.b = append(strconv.AppendFloat(e.b, v, 'f', -1, 64), ',')
	}
	e.end(']')
}

// text appends a string value. Only one that may need escaping goes through encoding/json, which allocates.
func (e *jsonEncoder) text(s string) {
	needsEscape := func(r rune) bool {
		return !unicode.IsPrint(r) || r == utf8.RuneError || strings.ContainsRune(`"\<>&`, r)
	}
	if strings.ContainsFunc(s, needsEscape) {
		quoted, _ := json.Marshal(s) // a string cannot fail
		e.b = append(append(e.b, quoted...), ',')
	} else {
		e.b = append(append(append(e.b, '"'), s...), '"', ',')
	}
}

func (e *jsonEncoder) optionalText(name, s string) {
	if s != "" {
		e.key(name)
		e.text(s)
	}
}

// appendInts separates the values with commas.
func appendInts(b []byte, values ...int) []byte {
	for i, v := range values {
		if i > 0 {
			b = append(b, ',')
		}
		b = strconv.AppendInt(b, int64(v), 10)
	}
	return b
}
