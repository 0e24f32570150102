package stance

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/stance/stance/internal/fileio/yamlfile"
)

const (
	settingsVersion  = 1
	maxSettingsBytes = 1 << 20
)

// ReadSettings reads a settings file, which is YAML. An error names the file and the line.
func ReadSettings(path string) (Settings, error) {
	file, err := os.Open(path)
	if err != nil {
		return Settings{}, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxSettingsBytes+1))
	if err != nil {
		return Settings{}, err
	}
	s, err := parseSettings(text)
	if err != nil {
		return Settings{}, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

func parseSettings(text []byte) (Settings, error) {
	if len(text) > maxSettingsBytes {
		return Settings{}, errors.New("a settings file is at most 1 MB")
	}
	file := settingsFile{Version: yamlfile.Version{Newest: settingsVersion}}
	err := yamlfile.Read(text, &file)
	return Settings{Zones: file.Zones, DownAfter: time.Duration(file.DownAfter).Seconds(), FallThreshold: file.FallThreshold}, err
}

type settingsFile struct {
	Version       yamlfile.Version  `yaml:"version"`
	DownAfter     yamlfile.Duration `yaml:"down_after"`
	FallThreshold float64           `yaml:"fall_threshold"`
	Zones         []Zone            `yaml:"zones"`
}

// Check implements yamlfile.Checker.
func (f *settingsFile) Check() error {
	if err := checkFallThreshold(f.FallThreshold); err != nil {
		return fmt.Errorf("fall_threshold: %w", err)
	}
	for i := range f.Zones {
		f.Zones[i].Kind = ZoneKind(strings.ToLower(string(f.Zones[i].Kind)))
		if err := checkZone(f.Zones, i); err != nil {
			return yamlfile.ItemError("zones", i, err)
		}
	}
	return nil
}
