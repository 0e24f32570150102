package yamlfile

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Version is the value of a file's "version" key, which is read before the others.
type Version struct {
	// Newest is the highest version that this program reads.
	Newest int
}

// UnmarshalText rejects a newer version.
func (v *Version) UnmarshalText(text []byte) error {
	if n, err := strconv.ParseFloat(string(text), 64); err != nil || !(n >= 1 && n <= float64(v.Newest)) {
		return fmt.Errorf("this stance reads version %d; a newer file needs a newer stance", v.Newest)
	}
	return nil
}

// Duration is a positive time, written as seconds (90) or with units (90s, 1h30m, 30d).
type Duration time.Duration

// UnmarshalText reads a duration.
func (d *Duration) UnmarshalText(text []byte) error {
	const day, century = 24 * 60 * 60, 100 * 365 * 24 * 60 * 60 // seconds
	value := strings.ToLower(strings.ReplaceAll(string(text), " ", ""))
	number, inDays := strings.CutSuffix(value, "d")
	seconds, err := strconv.ParseFloat(number, 64)
	if err != nil {
		parsed, _ := time.ParseDuration(value) // 0 if invalid
		seconds = parsed.Seconds()
	} else if inDays {
		seconds *= day
	}
	if !(seconds >= 1e-3 && seconds <= century) {
		return errors.New("expected a positive time, such as 90s, 2m, 12h or 30d")
	}
	*d = Duration(seconds * float64(time.Second))
	return nil
}
