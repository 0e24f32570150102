package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stance/stance/internal/model"
)

func init() {
	addCommand(modelsCommand)
	// Cobra adds the flags of pflag.CommandLine to every command. This one configures the process and changes
	// no result, so it is not an analysis flag, which a batch would record and send to its workers.
	pflag.Func("models", "search `DIR` first for the pretrained models (default: $"+model.DirectoryVariable+")",
		func(directory string) error { return os.Setenv(model.DirectoryVariable, directory) })
}

func modelsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "models",
		Short: "List, download and verify the pretrained models",
		Long: `List, download and verify the pretrained models. Without a subcommand, it lists them.

stance searches --models or $STANCE_MODELS, the directory that its release installed, and the user's cache.
It downloads a missing model on first use, unless STANCE_OFFLINE=1.`,
		Example: `  stance models
  stance models download                    into the cache
  stance models download --models /mnt/usb  for a machine without a network`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return listModels(cmd, model.Manifest) },
	}
	cmd.AddCommand(
		newModelsSubcommand("list", "Show each model's size, license and location", listModels),
		newModelsSubcommand("download", "Download missing models and replace corrupt ones", downloadModels),
		newModelsSubcommand("verify", "Check the installed models' SHA-256 checksums", verifyModels),
	)
	return cmd
}

// newModelsSubcommand calls run with the named models, or with all of them.
func newModelsSubcommand(name, summary string, run func(*cobra.Command, []model.Entry) error) *cobra.Command {
	var names []string
	for _, entry := range model.Manifest {
		names = append(names, entry.Name)
	}
	return &cobra.Command{
		Use: name + " [MODEL...]", Short: summary, ValidArgs: names,
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, arg := range args {
				if !slices.Contains(names, arg) {
					return usagef("unknown model %q: use %s", arg, strings.Join(names, ", "))
				}
			}
			return run(cmd, slices.DeleteFunc(slices.Clone(model.Manifest), func(entry model.Entry) bool {
				return len(args) > 0 && !slices.Contains(args, entry.Name)
			}))
		},
	}
}

func listModels(cmd *cobra.Command, entries []model.Entry) error {
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "MODEL\tDESCRIPTION\tSIZE\tLICENSE\tLOCATION")
	for _, entry := range entries {
		location := "not installed"
		if files, err := model.Find(entry, model.Options{}); err == nil {
			location = filepath.Dir(files[0].Path)
		} else if !errors.Is(err, model.ErrUnavailable) {
			location = err.Error()
		}
		fmt.Fprintf(table, "%s\t%s\t%.1f MB\t%s\t%s\n", entry.Name, entry.Description, float64(entry.Size())/1e6, entry.License, location)
	}
	return table.Flush()
}

func downloadModels(cmd *cobra.Command, entries []model.Entry) error {
	for _, entry := range entries {
		files, err := model.Install(cmd.Context(), entry, model.Options{Progress: cmd.ErrOrStderr()})
		if err != nil {
			return err
		}
		// A corrupt file earlier in the search path would hide the installed one.
		if _, err := model.Find(entry, model.Options{}); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%s: installed in %s\n", entry.Name, filepath.Dir(files[0].Path))
	}
	return nil
}

// verifyModels fails for a corrupt model, and for a missing one that is the detector or was named.
func verifyModels(cmd *cobra.Command, entries []model.Entry) error {
	var errs []error
	for _, entry := range entries {
		files, err := model.Find(entry, model.Options{})
		required := cmd.Flags().NArg() > 0 || entry.Name == model.MoveNet.Name
		if errors.Is(err, model.ErrUnavailable) && !required {
			fmt.Fprintf(cmd.OutOrStdout(), "%s: not installed\n", entry.Name)
			continue
		}
		errs = append(errs, err)
		for _, file := range files {
			fmt.Fprintf(cmd.OutOrStdout(), "%s: OK\n", file.Path)
		}
	}
	return errors.Join(errs...)
}
