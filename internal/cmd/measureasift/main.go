// Command measureasift reports how well and how fast package asift matches images of your own.
//
//	measureasift viewpoint img1.jpg img6.jpg H1to6p   matches within 3 pixels of a homography, given as nine numbers
//	measureasift patches a1.png b1.png a2.png ...     the time to track the center of each pair's first patch
package main

import (
	"fmt"
	"image"
	"image/draw"
	_ "image/jpeg"
	_ "image/png"
	"log"
	"os"
	"strings"
	"time"

	"github.com/stance/stance/internal/algo/asift"
	"github.com/stance/stance/internal/geom"
)

func main() {
	switch args := os.Args[1:]; {
	case len(args) == 4 && args[0] == "viewpoint":
		measureViewpoint(readGray(args[1]), readGray(args[2]), readHomography(args[3]))
	case len(args) >= 3 && len(args)%2 == 1 && args[0] == "patches":
		var images []*image.Gray
		for _, path := range args[1:] {
			images = append(images, readGray(path))
		}
		measurePatches(images)
	default:
		log.Fatal("usage: measureasift viewpoint FROM TO HOMOGRAPHY | measureasift patches FROM TO [FROM TO]...")
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func readGray(path string) *image.Gray {
	file := must(os.Open(path))
	defer file.Close()
	img, _, err := image.Decode(file)
	gray := image.NewGray(must(img, err).Bounds())
	draw.Draw(gray, gray.Rect, img, image.Point{}, draw.Src)
	return gray
}

func readHomography(path string) (h [9]float64) {
	numbers := strings.NewReader(string(must(os.ReadFile(path))))
	for i := range h {
		must(fmt.Fscan(numbers, &h[i]))
	}
	return h
}

func measureViewpoint(from, to *image.Gray, h [9]float64) {
	const tolerance, lastLevel = 3, 2
	var m asift.Matcher
	var matches []asift.Match
	start := time.Now()
	for matches = range m.Matches(from, to, lastLevel) {
		continue
	}
	correctCount, half := 0, geom.Point{X: 0.5, Y: 0.5} // a homography counts from the first pixel's center
	for _, match := range matches {
		p := match.From.Sub(half)
		expected := geom.Point{X: h[0]*p.X + h[1]*p.Y + h[2], Y: h[3]*p.X + h[4]*p.Y + h[5]}.Mul(1 / (h[6]*p.X + h[7]*p.Y + h[8]))
		if expected.Add(half).Dist(match.To) <= tolerance {
			correctCount++
		}
	}
	fmt.Printf("%d of %d matches within %d pixels, in %.1f s\n", correctCount, len(matches), tolerance, time.Since(start).Seconds())
}

// measurePatches takes each pair's minimum time over several rounds, to exclude background load.
func measurePatches(images []*image.Gray) {
	const rounds = 7
	var m asift.Matcher
	pairs := len(images) / 2
	for lastLevel := range asift.MaxLevel + 1 {
		trackedCount, total := 0, time.Duration(0)
		for i := range pairs {
			from, to, best, ok := images[2*i], images[2*i+1], time.Hour, false
			for range rounds {
				start := time.Now()
				_, ok = m.TrackPoint(from, to, geom.BoxOf(from.Rect).Center(), lastLevel)
				best = min(best, time.Since(start))
			}
			if total += best; ok {
				trackedCount++
			}
		}
		fmt.Printf("views up to level %d: %d of %d tracked, %.3f ms a pair\n", lastLevel, trackedCount, pairs, total.Seconds()*1000/float64(pairs))
	}
}
