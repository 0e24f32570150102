package cli

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// target is an output that the command line asks for.
type target struct {
	outputKind
	path string
}

type targets []target

// parseTargets reads the output flags.
func parseTargets(flags *pflag.FlagSet) (targets, error) {
	var selected targets
	for _, kind := range outputKinds {
		if flag := flags.Lookup(kind.flag); flag.Changed {
			selected = append(selected, target{kind, flag.Value.String()})
		}
	}
	if len(selected) == 0 {
		selected = targets{{outputKind{flag: "summary", open: openSummary}, "-"}}
	}
	for i, t := range selected {
		if err := t.checkConflicts(selected[:i]); err != nil {
			return nil, err
		}
	}
	return selected, nil
}

func (t target) checkConflicts(others targets) error {
	if t.path == "" || strings.HasPrefix(t.path, "--") { // as in "--json --mot x"
		return usagef("--%s needs a value", t.flag)
	}
	if t.validate != nil {
		if err := t.validate(t.path); err != nil {
			return usagef("--%s %s: %w", t.flag, t.path, err)
		}
	}
	for _, other := range others {
		if !t.network && t.path != os.DevNull && samePath(t.path, other.path) {
			return usagef("--%s and --%s both write to %s", other.flag, t.flag, t.path)
		}
	}
	return nil
}

func (ts targets) needFullFrames() bool {
	return slices.ContainsFunc(ts, func(t target) bool { return t.needsFullFrames })
}

// checkInputsUntouched rejects a target that would overwrite an input, or add an image to an input directory.
func (ts targets) checkInputsUntouched(stdin io.Reader, inputs ...string) error {
	for _, input := range inputs {
		read := statInput(input, stdin)
		for _, t := range ts {
			if t.network || isStream(t.path) {
				continue
			}
			isImage := lowerExtension(t.path) == ".png" || lowerExtension(t.path) == ".gif"
			if isFile(t.path, read) || isImage && isFile(filepath.Dir(t.path), read) {
				return usagef("--%s %s would change the input %s", t.flag, t.path, input)
			}
		}
	}
	return nil
}

// statInput returns nil if input is not a file.
func statInput(input string, stdin io.Reader) fs.FileInfo {
	if file, ok := stdin.(*os.File); ok && input == "-" {
		stat, _ := file.Stat()
		return stat
	}
	stat, _ := os.Stat(strings.TrimPrefix(input, "file://"))
	return stat
}

func isFile(path string, file fs.FileInfo) bool {
	stat, err := os.Stat(path)
	return err == nil && os.SameFile(stat, file)
}

// samePath reports whether two paths name one file, which need not exist yet.
func samePath(a, b string) bool {
	fullA, _ := filepath.Abs(a)
	fullB, _ := filepath.Abs(b)
	return fullA == fullB || isFile(a, statInput(b, nil))
}

// isFileFlag reports whether a flag was marked with cobra.MarkFlagFilename.
func isFileFlag(flag *pflag.Flag) bool {
	_, marked := flag.Annotations[cobra.BashCompFilenameExt]
	return marked
}

// listInputFiles lists the files that the given flags name.
func listInputFiles(flags *pflag.FlagSet) (paths []string) {
	flags.Visit(func(flag *pflag.Flag) {
		if isFileFlag(flag) {
			paths = append(paths, flag.Value.String())
		}
	})
	return paths
}
