package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stance/stance/internal/app/serve"
	"github.com/stance/stance/internal/app/serve/access"
	"github.com/stance/stance/internal/app/serve/config"
	"github.com/stance/stance/internal/app/serve/notify"
	"github.com/stance/stance/internal/ffmpeg"
)

func init() { addCommand(serveCommand) }

// serveFlags is the command line of serve. What it sets wins over the settings file.
type serveFlags struct {
	file, listen, data, broker string
	lan, tls, check            bool
	webhooks                   []string
	camera                     config.Camera // for each input
}

func serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve [INPUT...]",
		Short: "Watch cameras: web page, MQTT, alerts",
		Long: `Watch cameras day and night, with a web page, fall alerts, MQTT and webhooks.

INPUT is a URL, a camera (/dev/video0, camera:0) or a file, which plays in a loop.
Cameras and notifications can also be set up on the page. With no input and no
settings file, it shows the demo scene until the first camera is added there.
It prints a single-use link that logs a browser in; "stance login-link" prints another.
Programs use the token in the data directory, or STANCE_TOKEN if that is set.`,
		Example: `  stance serve
  stance serve 'rtsp://user:password@camera/stream' --lan --webhook https://ntfy.sh/SECRET-TOPIC
  stance serve --config stance.yaml`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.file, "config", "", "read cameras and all else from the YAML `FILE`")
	flags.BoolVar(&f.check, "check", false, "only check the settings")
	flags.StringVar(&f.listen, "listen", "", "serve the page at `ADDRESS` (default "+config.DefaultListen+")")
	flags.BoolVar(&f.lan, "lan", false, "let phones on the home network in, by HTTP or HTTPS, and print a QR code")
	flags.BoolVar(&f.tls, "tls", false, "serve HTTPS, with a self-signed certificate unless the settings name one")
	flags.StringVar(&f.data, "data", "", "keep the events and the token in `DIR` (default: stance in the user's configuration directory)")
	flags.StringVar(&f.broker, "mqtt", "", "publish to the `BROKER` at HOST or mqtt://user:password@host:port")
	flags.StringArrayVar(&f.webhooks, "webhook", nil, "post alerts to `URL`, such as an ntfy topic; may be repeated")
	flags.BoolVar(&f.camera.Pixels, "pixels", false, "show and store the pictures of each INPUT, not only silhouettes")
	flags.StringVar(&f.camera.TUIO, "tuio", "", "send TUIO for the INPUT to `HOST:PORT`")
	flags.StringVar(&f.camera.OSC, "osc", "", "send OSC for the INPUT to `HOST:PORT`")
	return cmd
}

func (f *serveFlags) run(cmd *cobra.Command, inputs []string) (err error) {
	settings := config.Default()
	if f.file != "" {
		if settings, err = config.Read(f.file); err != nil {
			return err
		}
	} else if len(inputs) == 0 && (f.camera.Pixels || f.camera.TUIO != "" || f.camera.OSC != "") {
		inputs = []string{config.Demo}
	}
	if err := errors.Join(f.addInputs(settings, inputs), f.override(settings)); err != nil {
		return err
	}
	if f.check {
		cmd.Printf("The settings are in order. Cameras: %d.\n", len(settings.Cameras))
		if len(settings.Cameras) == 0 {
			cmd.Println("They name no camera, so only those added on the page are watched.")
		}
		return nil
	}
	if settings.Data == "" {
		if settings.Data, err = getDefaultDataDirectory(); err != nil {
			return err
		}
		if len(settings.Cameras) == 1 && settings.Cameras[0].Source == config.Demo {
			settings.Data = filepath.Join(settings.Data, demoDataDirectory)
		}
	}
	return runService(cmd, settings, f.file == "" && len(inputs) == 0)
}

func runService(cmd *cobra.Command, settings *config.Config, showDemo bool) error {
	stdout, stderr := notify.NewAsyncWriter(cmd.OutOrStdout()), notify.NewAsyncWriter(cmd.ErrOrStderr())
	defer stdout.Close()
	defer stderr.Close()
	token := access.Token(strings.TrimSpace(os.Getenv("STANCE_TOKEN")))
	service := serve.Service{Config: settings, ShowDemo: showDemo, Token: token, Version: version(), Log: slog.New(slog.NewTextHandler(stderr, nil))}
	if err := service.Initialize(cmd.Context()); err != nil {
		return err
	}
	if token != "" { // the user can log in already, so the log gets no credential
		fmt.Fprintf(stdout, "Open %s/ and log in with STANCE_TOKEN, or run \"stance login-link\".\n", service.Endpoint.PageURL())
	} else {
		fmt.Fprint(stdout, formatLoginLink(service.Endpoint, cmd.OutOrStdout()))
	}
	return service.Run(cmd.Context())
}

func (f *serveFlags) addInputs(settings *config.Config, inputs []string) error {
	switch {
	case (f.camera.TUIO != "" || f.camera.OSC != "") && len(inputs) != 1:
		return usagef("--tuio and --osc take one INPUT; for several, set them for each camera in the settings file")
	case f.camera.Pixels && len(inputs) == 0:
		return usagef("--pixels is for an INPUT; for a camera in the settings file, set pixels: true there")
	}
	for _, f.camera.Source = range inputs {
		if err := settings.AddInput(f.camera); err != nil {
			return usageError{err}
		}
		// A camera may reconnect, but a file that is not there is a typo.
		if source := f.camera.Source; f.camera.IsPath() && !strings.HasPrefix(source, "/dev/") {
			if _, err := os.Stat(source); errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("%s: there is no such file", ffmpeg.RedactURL(source))
			}
		}
	}
	return nil
}

func (f *serveFlags) override(settings *config.Config) error {
	settings.Listen, settings.Data = cmp.Or(f.listen, settings.Listen), cmp.Or(f.data, settings.Data)
	settings.LAN, settings.TLS = settings.LAN && f.listen == "" || f.lan, settings.TLS || f.tls
	if f.broker != "" {
		settings.MQTT = &config.MQTT{Broker: f.broker}
		if err := settings.MQTT.Check(); err != nil {
			return usagef("--mqtt: %w", err)
		}
	}
	for _, url := range f.webhooks {
		hook := config.Webhook{URL: url}
		if err := hook.Check(); err != nil {
			return usagef("--webhook: %w", err)
		}
		settings.Webhooks = append(settings.Webhooks, hook)
	}
	if err := settings.Check(); err != nil {
		return usageError{err}
	}
	return nil
}

// demoDataDirectory, inside the default one, keeps the demo's falls out of a real history.
const demoDataDirectory = "demo"

func getDefaultDataDirectory() (string, error) {
	directory, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("%w; name a directory with --data", err)
	}
	return filepath.Join(directory, "stance"), nil
}
