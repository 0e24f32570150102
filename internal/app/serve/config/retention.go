package config

import (
	"errors"
	"strings"
	"time"

	"github.com/stance/stance/internal/fileio/yamlfile"
)

const minRetention = 24 * time.Hour

// Retention is how long history is kept. A misread value deletes data, so it is stricter than other durations.
type Retention time.Duration

// UnmarshalText rejects less than minRetention, and the unit M, which may mean months or minutes.
func (r *Retention) UnmarshalText(text []byte) error {
	if strings.Contains(string(text), "M") {
		return errors.New("the unit M is ambiguous; give days, such as 180d for six months")
	}
	var duration yamlfile.Duration
	if duration.UnmarshalText(text) != nil || time.Duration(duration) < minRetention {
		return errors.New("expected at least one day, with the unit d or h, such as 30d (m is minutes, and no unit is seconds)")
	}
	*r = Retention(duration)
	return nil
}
