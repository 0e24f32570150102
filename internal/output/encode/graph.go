package encode

import (
	"bytes"
	"fmt"
	"math"
	"strings"
)

// ffmpeg's addroi filter marks one fixed rectangle. To move it, each track splits the stream, marks
// each copy with one rectangle of a codebook, and lets streamselect pass one copy. Copies share their pixels.
// A side branch counts frames, and sends streamselect its commands.

// rectangleLimit keeps the cost of the graph, which grows with about the cube of its size, well below that of encoding.
func (p *Plan) rectangleLimit() int {
	return min(int(0.9*math.Cbrt(float64(p.size.X*p.size.Y))), 160)
}

// buildFilterGraph returns the filter graph, given the file that will hold the commands, and those commands.
// Regions are coded with a quantizer lower by steps.
func (p *Plan) buildFilterGraph(commandFile string, steps float64) (graph string, commands []byte) {
	const quantizerRange = 51
	var g strings.Builder
	// Players require square pixels and even dimensions.
	fmt.Fprintf(&g, "scale=%d:%d,setsar=1,format=yuv420p,crop=trunc(iw/2)*2:trunc(ih/2)*2", p.size.X, p.size.Y)
	if p.Empty() {
		return g.String(), nil
	}
	fmt.Fprintf(&g, ",split[clock][in];[clock]settb=1,setpts=N,sendcmd=f=%s,nullsink;[in]null", escapeFilterValue(commandFile))
	codebook := p.buildROICodebook(p.rectangleLimit())
	for track, rectangles := range codebook {
		if len(rectangles) == 0 {
			continue
		}
		gain := steps
		if track%3 == 0 && track < trackCount-1 { // a face moves little, so its quality is cheap
			gain *= 1.15
		}
		var copies, marks, marked strings.Builder
		for i, r := range rectangles {
			fmt.Fprintf(&copies, "[c%d_%d]", track, i)
			fmt.Fprintf(&marks, "[c%d_%d]addroi=%d:%d:%d:%d:%.3f[m%[1]d_%[2]d];", track, i,
				int(r[0])*blockSize, int(r[1])*blockSize, int(r[2]-r[0])*blockSize, int(r[3]-r[1])*blockSize, -gain/quantizerRange)
			fmt.Fprintf(&marked, "[m%d_%d]", track, i)
		}
		fmt.Fprintf(&g, ",split=%d[plain%d]%s;%s[plain%[2]d]%[5]sstreamselect@t%[2]d=%[1]d:0", len(rectangles)+1, track, &copies, &marks, &marked)
	}
	return g.String(), p.buildCommands(&codebook)
}

// buildCommands has a line for each run of spans, with an expression for each track's rectangle in frame T.
// A command for each change would be simpler, but ffmpeg spends pages of memory on each.
func (p *Plan) buildCommands(codebook *[trackCount][]region) []byte {
	const spansPerCommand = 64
	var text bytes.Buffer
	for first := 0; first < len(p.spans); first += spansPerCommand {
		end := min(first+spansPerCommand, len(p.spans))
		var formulas []string
		for track, rectangles := range codebook {
			if len(rectangles) > 0 {
				formulas = append(formulas, fmt.Sprintf("[expr] streamselect@t%d map '%s'", track, p.buildSelectExpression(track, rectangles, first, end)))
			}
		}
		fmt.Fprintf(&text, "%d-%d %s;\n", first<<p.spanShift, end<<p.spanShift, strings.Join(formulas, ","))
	}
	return text.Bytes()
}

// buildSelectExpression returns the initial rectangle index plus a step function for each change.
func (p *Plan) buildSelectExpression(track int, rectangles []region, first, end int) string {
	current := findBestRectangle(rectangles, p.spans[first][track])
	text := fmt.Append(nil, current)
	for i := first + 1; i < end; i++ {
		if choice := findBestRectangle(rectangles, p.spans[i][track]); choice != current {
			text, current = fmt.Appendf(text, "%+d*gte(T,%d)", choice-current, i<<p.spanShift), choice
		}
	}
	return string(text)
}

// escapeFilterValue protects an option's value from the filter's parser, and then from the graph's.
func escapeFilterValue(value string) string {
	quote := func(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
	return quote(quote(value))
}
