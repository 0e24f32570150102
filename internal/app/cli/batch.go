package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/app/batch"
	"github.com/stance/stance/internal/app/batch/queue"
	"github.com/stance/stance/internal/output/timeline"
)

func init() { addCommand(batchCommand) }

// batchFlags is the command line of batch.
type batchFlags struct {
	spec    *jobSpecFlags
	jobs    int
	server  queue.Server
	request queue.BatchRequest
}

func batchCommand() *cobra.Command {
	f := batchFlags{spec: newJobSpecFlags()}
	cmd := &cobra.Command{
		Use:   "batch DIR... -o OUTDIR",
		Short: "Analyze every video in the given directories",
		Long: `Analyze every video in the given directories, on all cores or on workers.

DIR/a/x.mp4 gives OUTDIR/a/x.mp4.jsonl; with several directories, each one's name goes in front.
At the end come OUTDIR/summary.csv and OUTDIR/report.html.
Run again, it does only what is missing, or whose video or settings changed.`,
		Example: `  stance batch recordings -o results
  stance batch ward-a ward-b -o results --mot --settings zones.yaml
  stance batch recordings -o results --nats nats://queue:4222`,
		Args: cobra.MinimumNArgs(1),
		RunE: f.analysisRun,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.request.OutputDirectory, "output", "o", "", "write the results into `OUTDIR`")
	_ = cmd.MarkFlagRequired("output")
	_ = cmd.MarkFlagDirname("output")
	for _, kind := range outputKinds {
		if kind.suffix != "" {
			flags.Bool(kind.flag, kind.flag == "json", "write analyze's --"+kind.flag+" for each video, as NAME"+kind.suffix)
		}
	}
	flags.AddFlagSet(f.spec.set)
	defineExecutionFlags(flags, &f.jobs, &f.spec.video.HWAccel)
	defineServerFlags(cmd, &f.server, "queue the jobs for workers on the NATS server at `URL`")
	flags.BoolVar(&f.request.Shared, "shared", false, "send workers the videos' paths, not their contents; see worker --allow")
	flags.DurationVar(&f.request.AckTimeout, "patience", queue.DefaultAckTimeout, "how long a worker may be silent before its job goes to another")
	return cmd
}

func (f *batchFlags) analysisRun(cmd *cobra.Command, dirs []string) error {
	suffixes, err := f.validate(cmd)
	if err != nil {
		return err
	}
	if _, err = f.spec.newAnalysis(suffixes); err != nil {
		return err
	}
	if f.request.Spec, err = f.spec.buildSpec(suffixes); err != nil {
		return err
	}
	videos, err := batch.Find(dirs, f.request.OutputDirectory)
	switch {
	case errors.Is(err, batch.ErrSameName):
		return usageError{err}
	case err != nil:
		return err
	case len(videos) == 0:
		return fmt.Errorf("%s: no videos found; their names must end in one of %s", strings.Join(dirs, ", "), batch.Extensions)
	}
	directory, err := batch.OpenOutputDirectory(f.request.OutputDirectory, hashJobSpec(f.request.Spec), suffixes)
	if err != nil {
		return err
	}
	defer directory.Close()
	b := batch.NewBatch(videos, directory, f.spec.willUseDetector(cmd.Context(), f.server.URL != ""))
	if err := f.analyze(cmd, b); err != nil {
		return err
	}
	if err := b.WriteReports(); err != nil {
		return err
	}
	return f.printTotals(cmd, b)
}

// validate returns the suffixes of the outputs that were asked for.
func (f *batchFlags) validate(cmd *cobra.Command) (suffixes []string, err error) {
	for _, kind := range outputKinds {
		if enabled, _ := cmd.Flags().GetBool(kind.flag); enabled {
			suffixes = append(suffixes, kind.suffix)
			if kind.impliesLandmarks { // as a flag, so that it is part of the job spec's hash
				err = cmp.Or(err, f.spec.set.Set("landmarks", "true"))
			}
		}
	}
	switch {
	case f.request.OutputDirectory == "":
		return nil, usagef("--output needs a directory")
	case f.jobs < 1:
		return nil, usagef("--jobs must be at least 1")
	case f.request.AckTimeout < time.Second:
		return nil, usagef("--patience must be at least 1s")
	case f.server.URL == "" && (f.request.Shared || cmd.Flags().Changed("nats")):
		return nil, usagef("--nats needs a URL")
	}
	return suffixes, err
}

func (f *batchFlags) analyze(cmd *cobra.Command, b *batch.Batch) error {
	if len(b.Pending) == 0 {
		return nil
	}
	progress := newBatchProgress(cmd.ErrOrStderr(), b)
	defer progress.close()
	var runner batch.Runner
	if f.server.URL != "" {
		f.server.Logf, f.request.Build = progress.logf, version()
		client, err := queue.Dial(cmd.Context(), f.server, f.request)
		if err != nil {
			return err
		}
		defer client.Close()
		runner = client
	} else {
		f.spec.video.Threads = decoderThreads(min(f.jobs, len(b.Pending)))
		analysis, err := f.spec.newAnalysis(f.request.Spec.Suffixes)
		if err != nil {
			return err
		}
		options, _ := f.spec.options()                                       // newAnalysis has validated them
		if err := stance.LoadLandmarks(cmd.Context(), options); err != nil { // or every video would fail
			return err
		}
		runner = batch.Local{Analysis: analysis, Jobs: f.jobs}
	}
	if err := b.Run(cmd.Context(), runner, progress.reportFinished); err != nil {
		return errors.New("interrupted; run the same command again to resume")
	}
	return nil
}

// decoderThreads divides the cores among jobs, which is more efficient than threading within a decoder.
func decoderThreads(jobs int) int { return max(runtime.GOMAXPROCS(0)/jobs, 1) }

func (f *batchFlags) printTotals(cmd *cobra.Command, b *batch.Batch) error {
	failed := b.FailedCount()
	fmt.Fprintf(cmd.OutOrStdout(), "%s: %d analyzed, %d already done, %d failed.\nSee %s and %s.\n",
		timeline.FormatCount(len(b.Videos), "video", "videos"), len(b.Pending)-failed, len(b.Videos)-len(b.Pending), failed,
		filepath.Join(f.request.OutputDirectory, batch.ReportFile), filepath.Join(f.request.OutputDirectory, batch.SummaryFile))
	if failed > 0 {
		return errors.New(timeline.FormatCount(failed, "video", "videos") + " failed")
	}
	return nil
}
