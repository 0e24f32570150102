package ffmpeg

import "strings"

// WithPassthrough calls attempt with the output options that keep frames one for one, with their own times.
// Releases before 5.1 know only -vsync and those from 9.0 only -fps_mode. Asking for the version would cost
// every run a process, so attempt is called again when ffmpeg rejects the newer name, which it does
// before it touches any file.
func WithPassthrough(attempt func(options []string) error) error {
	err := attempt([]string{"-fps_mode", "passthrough"})
	if err != nil && strings.Contains(err.Error(), "'fps_mode'") {
		return attempt([]string{"-vsync", "passthrough"})
	}
	return err
}

// IsLegacy reports whether WithPassthrough's options are those for a release before 5.1.
func IsLegacy(options []string) bool { return options[0] == "-vsync" }
