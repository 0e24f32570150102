package config

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// readDocumentedExamples is the settings in the manual.
func readDocumentedExamples(t testing.TB) (examples []string) {
	for _, page := range []string{"serve", "home-care", "installations"} {
		text, err := os.ReadFile("../../../../docs/" + page + ".md")
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range regexp.MustCompile("(?s)```yaml\n(# stance.yaml\n.*?)```").FindAllSubmatch(text, -1) {
			examples = append(examples, string(block[1]))
		}
	}
	return examples
}

func TestDocumentedExamplesParse(t *testing.T) {
	examples := readDocumentedExamples(t)
	if len(examples) < 3 {
		t.Errorf("found %d examples", len(examples))
	}
	for _, text := range examples {
		if _, err := Parse([]byte(text)); err != nil {
			t.Errorf("%v in\n%s", err, text)
		}
	}
}

func TestReadAcceptsBOMAndCRLF(t *testing.T) {
	dir := t.TempDir()
	text := "\ufefflisten: 9000\r\nkeep: 7d\r\ncameras:\r\n- name: 101\r\n  source: rtsp://cam/a\r\n  username: me\r\n  password: 0123@/\r\n" +
		"  pixels: yes\r\n- {name: Porch, source: clips/a.mp4, down_after: 1m 30s}\r\nmqtt:\r\n  broker: mqtt://u:p@ss@hub\r\nwebhooks:\r\n"
	if err := os.WriteFile(dir+"/stance.yaml", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := Read(dir + "/stance.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, pair := range [][2]any{
		{c.Listen, "127.0.0.1:9000"}, {c.Keep, Retention(7 * 24 * time.Hour)},
		{c.Cameras[0].Name, "101"}, {c.Cameras[0].Input(), "rtsp://me:0123%40%2F@cam/a"}, {c.Cameras[0].Pixels, true},
		{c.Cameras[1].Source, filepath.Join(dir, "clips", "a.mp4")}, {c.Cameras[1].Options().Settings.DownAfter, 90.0},
		{c.MQTT.Broker, "mqtt://hub:1883"}, {c.MQTT.Password, "p@ss"},
	} {
		if pair[0] != pair[1] {
			t.Errorf("got %v, expected %v", pair[0], pair[1])
		}
	}
}

func TestErrorsNameLineAndOmitPassword(t *testing.T) {
	const camera = "cameras:\n- name: Hall\n  source: rtsp://cam\n"
	for text, expected := range map[string]string{
		camera + "  pixel: true":                       "line 4: pixel: unknown key",
		camera + "  osc_options: {beta: -1}":           "line 4: osc_options: the minimum cutoff and beta",
		camera + "  pixels: maybe":                     "line 4: pixels: ",
		camera + "  down_after: soon":                  "line 4: down_after: ",
		camera + "  name: Again":                       "line 4: name: it is already set on line 2",
		camera + "  password: SECRET":                  "line 4: password: give a username",
		camera + "  password: #SECRET":                 "line 4: password: the value is missing",
		camera + "  password: !SECRET":                 "line 4: password: the value is missing",
		camera + "  password: *SECRET":                 "single quotes",
		camera + "  password: @SECRET":                 "line 4",
		camera + "  password:SECRET\n  view: scene":    "line 4",
		camera + "  tuio: host:port":                   "line 4: tuio: ",
		camera + "- name: HALL\n  source: demo":        "line 4: cameras: the name \"HALL\" has the same ID",
		camera + "  zones:\n  - name: Bed":             "line 5: zones: zone \"Bed\": it has 0 points",
		"cameras:\n- name: Hall":                       "line 2: source: give a URL",
		"cameras:\n- {name: A, source: me:SECRET@cam}": "line 2: source: a URL starts with",
		"cameras:\n  name: Hall":                       "line 2: cameras: ",
		"webhooks:\n- url: ntfy.sh/SECRET":             "line 2: url: expected a URL",
		"webhooks:\n- url: http://a\n  events: [trip]": "line 3: events: expected a type of event",
		"mqtt:\n  broker: hub\n  topic: a/+":           "line 3: topic",
		"future: 1\nversion: 2":                        "line 2: version: this stance reads version 1",
		"keep:\u00a07d\nlan: true":                     "line 1 has a no-break space",
		camera + "  fall_threshold: 20":                "line 4: fall_threshold: expected a probability",
		"lan: true\nkeep: 6M":                          "line 2: keep: the unit M is ambiguous",
		"keep: 2000M":                                  "line 1: keep: the unit M is ambiguous",
		"keep: 6m":                                     "line 1: keep: expected at least one day",
		"keep: 30":                                     "line 1: keep: expected at least one day",
		"keep: 23h":                                    "line 1: keep: expected at least one day",
		"keep: 1y":                                     "line 1: keep: expected at least one day",
		"listen: localhost":                            "line 1: listen: expected HOST:PORT",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), expected) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q: got %v, expected %s", text, err, expected)
		}
	}
}

func TestInputsAreNamedWithoutTheirPasswords(t *testing.T) {
	c := Default()
	for _, input := range [][2]string{{"rtsp://me:a@b/c@10.0.0.7/x", "10.0.0.7"}, {"rtsp://10.0.0.7/y", "10.0.0.7 2"}, {"clips/porch.mp4", "porch"}} {
		if err := c.AddInput(Camera{Source: input[0]}); err != nil || c.Cameras[len(c.Cameras)-1].Name != input[1] {
			t.Errorf("%s: %v, %+v", input[0], err, c.Cameras)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range readDocumentedExamples(f) {
		f.Add(text)
	}
	f.Add("cameras: &a [*a]")
	word := regexp.MustCompile(`^[a-z0-9-]+$`)
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Parse([]byte(text))
		if err != nil {
			return
		}
		for _, camera := range c.Cameras {
			if !word.MatchString(ID(camera.Name)) || camera.Options().Settings.Check() != nil {
				t.Errorf("accepted %+v", camera)
			}
		}
		for _, hook := range c.Webhooks {
			if hook.Host() == "" {
				t.Errorf("accepted %+v", hook)
			}
		}
	})
}
