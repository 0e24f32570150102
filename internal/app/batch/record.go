package batch

import (
	"encoding/json"
	"io"
	"maps"
	"os"

	"github.com/stance/stance/internal/fileio/atomicfile"
)

// recordVersion is the format of records. A video whose record has another version is analyzed again.
const recordVersion = 1

// record is the provenance of a video's results. It is written after them, so it also marks them as complete.
type record struct {
	Version  int    `json:"version"`
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"`
	Settings string `json:"settings"`
	// Results has the size of each current result, by suffix.
	Results map[string]int64 `json:"results"`
	// Outdated is the same for results of another version of the video or of other settings, until they are replaced.
	Outdated map[string]int64 `json:"outdated,omitempty"`
	Summary  Summary          `json:"digest"`
}

func (r record) matches(v *Video, settings string) bool {
	return r.Size == v.Size && r.Modified == v.Modified && r.Settings == settings
}

// carryOver returns a record for v and settings that lists the results of r as current or outdated.
func (r record) carryOver(v *Video, settings string) record {
	next := record{
		Version: recordVersion, Size: v.Size, Modified: v.Modified, Settings: settings,
		Results: map[string]int64{}, Outdated: map[string]int64{},
	}
	maps.Copy(next.Outdated, r.Outdated)
	if r.matches(v, settings) {
		maps.Copy(next.Results, r.Results)
	} else {
		maps.Copy(next.Outdated, r.Results)
	}
	return next
}

// listSizes returns the recorded sizes of the result with the given suffix.
func (r record) listSizes(suffix string) (sizes []int64) {
	for _, results := range []map[string]int64{r.Results, r.Outdated} {
		if size, found := results[suffix]; found {
			sizes = append(sizes, size)
		}
	}
	return sizes
}

func (d *OutputDirectory) recordPath(v *Video) string {
	return d.internalPath("records", v.Name+".json")
}

// readRecord returns the zero value if v has no valid record.
func (d *OutputDirectory) readRecord(v *Video) (r record) {
	text, err := os.ReadFile(d.recordPath(v))
	if err != nil || json.Unmarshal(text, &r) != nil || r.Version != recordVersion {
		return record{}
	}
	return r
}

func (d *OutputDirectory) writeRecord(v *Video, r record) error {
	return atomicfile.Write(d.recordPath(v), func(w io.Writer) error { return json.NewEncoder(w).Encode(r) })
}
