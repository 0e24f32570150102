package eval

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/fileio/csvfile"
)

// The files of a clip's directory.
const (
	metadataFile = "clip.json"
	videoFile    = "video.mp4"
	depthFile    = "depth.mkv"
	masksFile    = "truth.mkv"
	tracksFile   = "gt.txt"
	boxesFile    = "boxes.csv"
	posturesFile = "postures.csv"
	labelsFile   = "labels.csv"
	partsFile    = "parts.csv"
	jointsFile   = "joints.csv"
)

// Clip is a directory with a video and its labels.
type Clip struct {
	dir, name string
	// shortName prefixes the metrics that are not pooled.
	shortName string
	metadata  metadata
	options   stance.Options
	night     bool
	// observed caches the analysis of the unfiltered video, which several suites use.
	observed observations
}

// metadata is clip.json. Every key is optional.
type metadata struct {
	FPS        float64 `json:"fps"`
	FrameCount float64 `json:"frames"`
	Scored     *[2]int `json:"scored"`
	Fall       *bool   `json:"fall"`
	// MaxFallSeconds shortens a fall whose label includes the time on the floor.
	MaxFallSeconds   float64     `json:"max_fall_seconds"`
	LandsOnFurniture bool        `json:"lands_on_furniture"`
	Nobody           bool        `json:"nobody"`
	View             stance.View `json:"view"`
	Mirrored         bool        `json:"mirrored"`
	Intrinsics       struct {
		FX float64 `json:"fx"`
	} `json:"intrinsics"`
}

// Find returns the clips in dirs, each of which is a clip or contains clips.
func Find(dirs []string) (clips []*Clip, err error) {
	for _, dir := range dirs {
		predicted, err := findClipsIn(dir)
		if err != nil {
			return nil, err
		}
		clips = append(clips, predicted...)
	}
	shortenNames(clips)
	return clips, nil
}

func findClipsIn(dir string) (clips []*Clip, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, errors.Unwrap(err))
	}
	if clip, err := openClip(dir); clip != nil || err != nil {
		return []*Clip{clip}, err
	}
	for _, entry := range entries {
		if clip, err := openClip(filepath.Join(dir, entry.Name())); err != nil {
			return nil, err
		} else if clip != nil {
			clips = append(clips, clip)
		}
	}
	return clips, nil
}

// openClip returns nil if dir is not a clip.
func openClip(dir string) (*Clip, error) {
	full, err := filepath.Abs(dir)
	c := &Clip{dir: dir, name: filepath.Base(full)}
	if err != nil || !slices.ContainsFunc([]string{metadataFile, videoFile, depthFile}, c.has) {
		return nil, err
	}
	text, err := c.readText(metadataFile)
	if errors.Is(err, fs.ErrNotExist) {
		return c, c.inferFall()
	}
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal([]byte(text), &c.metadata); err != nil {
		return nil, fmt.Errorf("%s: %w", c.path(metadataFile), err)
	}
	if c.metadata.View != stance.Closeup {
		c.metadata.View = ""
	}
	return c, nil
}

// shortenNames cuts each name at its first hyphen, unless it would then be that of another clip with tracks.
func shortenNames(clips []*Clip) {
	uses := make(map[string]int)
	for _, c := range clips {
		if c.shortName, _, _ = strings.Cut(c.name, "-"); c.has(tracksFile) {
			uses[c.shortName]++
		}
	}
	for _, c := range clips {
		if uses[c.shortName] > 1 {
			c.shortName = c.name
		}
	}
}

func (c *Clip) path(file string) string { return filepath.Join(c.dir, file) }

// has reports whether the clip has a file, or a key of clip.json.
func (c *Clip) has(requirement string) bool {
	switch requirement {
	case "fall":
		return c.metadata.Fall != nil
	case "nobody":
		return c.metadata.Nobody
	}
	_, err := os.Stat(c.path(requirement))
	return err == nil
}

func (c *Clip) readText(file string) (string, error) {
	f, err := os.Open(c.path(file))
	if err != nil {
		return "", err
	}
	defer f.Close()
	return csvfile.Text(f)
}

// readRows reads a CSV file that has the given columns.
func (c *Clip) readRows(file, columns string, use func(*csvfile.Row) error) error {
	text, err := c.readText(file)
	if err != nil {
		return err
	}
	table, err := csvfile.Open(text, func(names []string) bool {
		return !slices.ContainsFunc(strings.Split(columns, ","), func(column string) bool { return !slices.Contains(names, column) })
	})
	if err != nil {
		return fmt.Errorf("%s: %w with the columns %s", c.path(file), err, columns)
	}
	if err := table.Each(use); err != nil {
		return fmt.Errorf("%s: %w", c.path(file), err)
	}
	return nil
}

// parseSpan reads the columns start and end.
func parseSpan(row *csvfile.Row) (start, end float64, err error) {
	if start, end = row.Seconds("start"), row.Seconds("end"); end < start || row.Cell("end") == "" {
		err = fmt.Errorf("end must be given and not before start, got start %q and end %q", row.Cell("start"), row.Cell("end"))
	}
	return start, end, err
}
