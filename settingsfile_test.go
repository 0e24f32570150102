package stance

import (
	"reflect"
	"strings"
	"testing"
)

const bedroomSettings = `version: 1
down_after: 1m30s
zones:
  - name: bed
    kind: Rest
    points: [[0.1, 0.5], [0.4, 0.5], [0.4, 1]]
`

func TestParseSettingsAcceptsEquivalentSyntax(t *testing.T) {
	expected := Settings{DownAfter: 90, Zones: []Zone{{"bed", Rest, [][2]float64{{0.1, 0.5}, {0.4, 0.5}, {0.4, 1}}}}}
	for _, text := range []string{
		bedroomSettings, "---\n" + bedroomSettings + "---\n",
		"\ufeff" + strings.ReplaceAll(bedroomSettings, "\n", "\r\n"),
		`{"down_after": 90, "zones": [{"name": "bed", "kind": "rest", "points": [[0.1, 0.5], [0.4, 0.5], [0.4, 1]]}]}`,
	} {
		if got, err := parseSettings([]byte(text)); err != nil || !reflect.DeepEqual(got, expected) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "# nothing yet\n", "zones:\n"} {
		if got, err := parseSettings([]byte(text)); err != nil || !reflect.DeepEqual(got, Settings{}) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestSettingsErrorsNameTheLine(t *testing.T) {
	for _, c := range []struct{ old, replacement, expected string }{
		{"version: 1", "novel: 1\nversion: 2", "line 2: version: this stance reads version 1"},
		{"down_after", "down-after", `line 2: down-after: unknown key`},
		{"1m30s", "0", "line 2: down_after"},
		{"1m30s", "1,5", "line 2: down_after"},
		{"zones:", "down_after: 5\nzones:", "line 3: down_after: it is already set"},
		{"zones:", "fall_threshold: 20\nzones:", "fall_threshold: 20 is no probability"},
		{"Rest", "sleep", `line 4: zones: zone "bed": kind "sleep"`},
		{"kind", "type", `line 5: type: unknown key`},
		{"[0.1, 0.5]", "[32, 120]", "not pixels"},
		{"[0.1, 0.5]", "[.nan, 0]", "0 to 1"},
		{"[0.1, 0.5]", "[0,1, 0,5]", "line 6: points"},
		{"[0.1, 0.5]", "[0.1, ~]", "line 6: points"},
		{"[0.1, 0.5], ", "", "it has 2 points"},
		{"[0.4, 1]", "[0.9, 0.5]", "one line"},
		{"  - name", "    name", "line 4: zones: expected a list"},
		{"zones:", "zones:\n  - {name: bed, points: [[0, 0], [1, 0], [1, 1]]}", "line 5: zones: two zones"},
		{"zones:", "---\nzones:", "second document"},
	} {
		_, err := parseSettings([]byte(strings.Replace(bedroomSettings, c.old, c.replacement, 1)))
		if err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%s: got %v, expected %s", c.replacement, err, c.expected)
		}
	}
}

func FuzzSettings(f *testing.F) {
	f.Add([]byte(bedroomSettings))
	f.Fuzz(func(t *testing.T, text []byte) {
		if s, err := parseSettings(text); err == nil && s.Check() != nil {
			t.Errorf("accepted settings that fail their check: %v", s.Check())
		}
	})
}
