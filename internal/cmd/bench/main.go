//go:build linux

// Bench measures every feature of stance through each of its interfaces, and prints tables in Markdown.
// Run it from the project's root, on an idle Linux machine with what the tests need:
//
//	go run ./internal/cmd/bench [flags] [scenes] [features] [depth] [once] [decoding] [memory] [archive] [cores]
//
// Times are CPU, user and system, of stance and its ffmpeg together, and the best of several rounds.
package main

import (
	"flag"
	"fmt"
	"image"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// bench is the program under test and its footage.
type bench struct {
	dir, program string
	rounds       int
	// footage is a video by the name of its scene. A scene without one is synthetic.
	footage map[string]*string
	// depthSize is that of depth.raw.
	depthSize image.Point
}

func main() {
	b := bench{footage: map[string]*string{}}
	for _, name := range scenes() {
		b.footage[name] = flag.String(name, "", "real footage of the scene \""+name+"\", instead of the synthetic one")
	}
	flag.IntVar(&b.rounds, "rounds", 3, "how often each value is measured")
	flag.Parse()
	b.dir = mustGet(os.MkdirTemp("", "stance-bench-"))
	defer os.RemoveAll(b.dir)
	b.program = filepath.Join(b.dir, "stance")
	run(newCommand(".", "go build -o", b.program, "./cmd/stance"))
	for _, table := range []struct {
		name  string
		print func()
	}{
		{"scenes", b.printScenes}, {"features", b.printFeatures}, {"depth", b.printDepth}, {"once", b.printCommands},
		{"decoding", b.printDecoding}, {"memory", b.printMemory}, {"archive", b.printBatch}, {"cores", b.printCores},
	} {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), table.name) {
			table.print()
		}
	}
}

// must panics on an error, so that deferred calls remove the files and stop the processes.
func must(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func mustGet[T any](v T, err error) T {
	must(err)
	return v
}

func printHeading(title string, columns ...string) {
	fmt.Printf("\n%s\n\n", title)
	printRow(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

func printRow(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

// formatNumber keeps at least two significant digits.
func formatNumber(v float64) string {
	if v >= 9.95 {
		return fmt.Sprintf("%.0f", v)
	}
	return fmt.Sprintf("%#.2g", v)
}
