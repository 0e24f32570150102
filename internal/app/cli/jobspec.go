package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/app/batch"
	"github.com/stance/stance/internal/app/batch/queue"
	"github.com/stance/stance/internal/output"
	"github.com/stance/stance/internal/output/timeline"
)

// jobSpecFlags are the flags that determine the results of a batch. Workers accept no others from a job.
type jobSpecFlags struct {
	runFlags
	set     *pflag.FlagSet
	isDepth bool
}

func newJobSpecFlags() *jobSpecFlags {
	f := &jobSpecFlags{set: pflag.NewFlagSet("", pflag.ContinueOnError)}
	f.set.SortFlags = false
	f.define(f.set)
	f.set.BoolVar(&f.isDepth, "depth", false, "the videos are 16-bit depth")
	f.depth.defineFormatFlags(f.set)
	return f
}

// buildSpec reads the flags, and the files that they name.
func (f *jobSpecFlags) buildSpec(suffixes []string) (queue.JobSpec, error) {
	r := queue.JobSpec{Flags: map[string]string{}, Files: map[string][]byte{}, Suffixes: suffixes}
	var firstErr error
	f.set.VisitAll(func(flag *pflag.Flag) {
		value := flag.Value.String()
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			value = strings.Join(list.GetSlice(), ",")
		}
		switch {
		case value == flag.DefValue && (flag.Name != "fps" || !flag.Changed || !f.isDepth): // depth has a default rate of its own
		case isFileFlag(flag):
			contents, err := os.ReadFile(value)
			r.Files[flag.Name], firstErr = contents, cmp.Or(firstErr, err)
		default:
			r.Flags[flag.Name] = value
		}
	})
	return r, firstErr
}

// applySpec sets the flags from r, and stores its files in dir. No value in r can reference a local file.
func (f *jobSpecFlags) applySpec(r queue.JobSpec, dir string) error {
	for name, value := range r.Flags {
		if flag := f.set.Lookup(name); flag == nil || isFileFlag(flag) {
			return fmt.Errorf("a job cannot set %q", name)
		}
		if err := f.set.Set(name, value); err != nil {
			return err
		}
	}
	for name, contents := range r.Files {
		if flag := f.set.Lookup(name); flag == nil || !isFileFlag(flag) {
			return fmt.Errorf("a job cannot have a file for %q", name)
		}
		path := filepath.Join(dir, name)
		if err := errors.Join(os.WriteFile(path, contents, 0o600), f.set.Set(name, path)); err != nil {
			return err
		}
	}
	return nil
}

// hashJobSpec identifies everything that determines results. The set of outputs is not part of it.
func hashJobSpec(r queue.JobSpec) string {
	r.Suffixes = nil
	text, _ := json.Marshal(r) // text and bytes cannot fail; keys are sorted
	return fmt.Sprintf("%s %x", version(), sha256.Sum256(text))
}

// willUseDetector reports whether an analysis with these flags runs the pose network. Every worker has its model.
func (f *jobSpecFlags) willUseDetector(ctx context.Context, onWorkers bool) bool {
	options, err := f.options()
	if err != nil || f.isDepth || options.Detector == stance.NoDetector {
		return false
	}
	return onWorkers || stance.LoadDetector(ctx, options) == nil
}

// newAnalysis makes the outputs with the given suffixes.
func (f *jobSpecFlags) newAnalysis(suffixes []string) (batch.Analysis, error) {
	f.video.SelfContained = true
	template, err := f.parse()
	if err != nil {
		return nil, err
	}
	for _, suffix := range suffixes {
		i := slices.IndexFunc(outputKinds, func(kind outputKind) bool { return kind.suffix == suffix })
		if i < 0 || suffix == "" {
			return nil, fmt.Errorf("no output ends in %q", suffix)
		}
		if err := template.addOutput(target{outputKind: outputKinds[i]}, f.isDepth); err != nil {
			return nil, err
		}
	}
	return func(ctx context.Context, task batch.Task) (batch.Summary, error) {
		r := template
		if r.input, r.mediaPath = task.Input, task.MediaPath; f.isDepth {
			r.input, r.depth.source = "", task.Input
		}
		r.outputs = slices.Clone(r.outputs)
		for i, t := range r.outputs {
			r.outputs[i].path = batch.ResultPath(task.Dir, t.suffix)
		}
		return summarizeVideo(ctx, r, task.Input)
	}, nil
}

func summarizeVideo(ctx context.Context, r analysisRun, name string) (batch.Summary, error) {
	var history timeline.Timeline
	var analyzer *stance.Analyzer
	r.newObserver = func(env *outputEnv) output.Writer {
		analyzer = env.analyzer
		return output.Each(history.Add)
	}
	damage, err := r.execute(ctx)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return batch.Summary{}, errors.New(strings.TrimPrefix(err.Error(), name+": "))
	}
	d := batch.NewSummary(&history)
	d.Detector = analyzer.Detector()
	if damage != nil {
		d.Warning = strings.TrimPrefix(damage.Error(), name+": ")
	}
	return d, nil
}
