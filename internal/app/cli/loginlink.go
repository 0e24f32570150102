package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/stance/stance/internal/app/serve/access"
	"github.com/stance/stance/internal/app/serve/config"
)

func init() { addCommand(newLoginLinkCommand) }

func newLoginLinkCommand() *cobra.Command {
	var settingsPath, dataDirectory string
	cmd := &cobra.Command{
		Use:   "login-link",
		Short: "Print a new link that logs a browser in to a running service",
		Long: `Print a link that logs one browser in to a running "stance serve". It works once, within 15 minutes.

Give the same --data or --config as the service, and run it as a user who can read the data directory.`,
		Example: `  stance login-link
  sudo stance login-link --data /var/lib/stance`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			endpoint, err := findEndpoint(settingsPath, dataDirectory)
			if err != nil {
				return err
			}
			_, err = io.WriteString(cmd.OutOrStdout(), formatLoginLink(endpoint, cmd.OutOrStdout()))
			return err
		},
	}
	cmd.Flags().StringVar(&settingsPath, "config", "", "the service's YAML `FILE`")
	cmd.Flags().StringVar(&dataDirectory, "data", "", "the service's data `DIR`")
	return cmd
}

// findEndpoint selects the data directory as serve does.
func findEndpoint(settingsPath, dataDirectory string) (*access.Endpoint, error) {
	if dataDirectory == "" && settingsPath != "" {
		settings, err := config.Read(settingsPath)
		if err != nil {
			return nil, err
		}
		dataDirectory = settings.Data
	}
	if dataDirectory != "" {
		return access.LoadEndpoint(dataDirectory)
	}
	dataDirectory, err := getDefaultDataDirectory()
	if err != nil {
		return nil, err
	}
	endpoint, err := access.LoadEndpoint(dataDirectory)
	if err == nil {
		return endpoint, nil
	}
	if demo, demoErr := access.LoadEndpoint(filepath.Join(dataDirectory, demoDataDirectory)); demoErr == nil {
		return demo, nil
	}
	return nil, fmt.Errorf("%w; name another with --data", err)
}

// formatLoginLink returns the text for a new link, with a QR code if out is a terminal and phones can connect.
func formatLoginLink(endpoint *access.Endpoint, out io.Writer) string {
	link := endpoint.NewLink()
	text := fmt.Sprintf("Open %s\n", link)
	if file, ok := out.(*os.File); ok && endpoint.IsPublic() && term.IsTerminal(int(file.Fd())) {
		if code, err := access.EncodeQRText(link); err == nil {
			text += "or point a phone's camera at this:\n" + code
		}
	}
	return text + fmt.Sprintf("The link works once, within %.0f minutes. \"stance login-link\" prints a new one.\n", access.LinkLifetime.Minutes())
}
