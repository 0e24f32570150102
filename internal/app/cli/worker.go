package cli

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/app/batch"
	"github.com/stance/stance/internal/app/batch/queue"
	"github.com/stance/stance/internal/ffmpeg"
)

func init() { addCommand(workerCommand) }

func workerCommand() *cobra.Command {
	w := queue.Worker{Build: version()}
	var decoder string
	cmd := &cobra.Command{
		Use:   "worker --nats URL",
		Short: "Analyze the videos that batches queue, until stopped",
		Long: `Analyze the videos that "stance batch --nats" queues, until stopped.

It takes jobs of its own version of stance. It reads none of this machine's videos but those under --allow.`,
		Args: cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	defineServerFlags(cmd, &w.Server, "take jobs from the NATS server at `URL` (default $NATS_URL)")
	flags.StringArrayVar(&w.Allow, "allow", nil, "let jobs name videos under `DIR` by path; may be repeated")
	_ = cmd.MarkFlagDirname("allow")
	defineExecutionFlags(flags, &w.Jobs, &decoder)
	w.Prepare = func(spec queue.JobSpec, dir string) (batch.Analysis, error) {
		f := newJobSpecFlags()
		f.video.HWAccel, f.video.Threads = decoder, decoderThreads(w.Jobs)
		if err := f.applySpec(spec, dir); err != nil {
			return nil, err
		}
		return f.newAnalysis(spec.Suffixes)
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if w.Server.URL = cmp.Or(w.Server.URL, os.Getenv("NATS_URL")); w.Server.URL == "" {
			return usagef("--nats needs a URL")
		}
		if w.Jobs < 1 {
			return usagef("--jobs must be at least 1")
		}
		if _, err := ffmpeg.Find(); err != nil { // or it would take jobs only to fail them
			return err
		}
		if err := stance.LoadDetector(cmd.Context(), stance.Options{}); err != nil { // or its results would differ from other workers'
			return fmt.Errorf("a worker needs the detector: %w", err)
		}
		var mu sync.Mutex
		w.Server.Logf = func(format string, args ...any) {
			mu.Lock()
			defer mu.Unlock()
			logLine(cmd.ErrOrStderr(), format, args...)
		}
		return w.Run(cmd.Context())
	}
	return cmd
}

// defineExecutionFlags defines the flags for local parallelism and hardware decoding.
func defineExecutionFlags(flags *pflag.FlagSet, jobs *int, decoder *string) {
	flags.IntVarP(jobs, "jobs", "j", runtime.GOMAXPROCS(0), "analyze `N` videos at once on this machine")
	defineHWAccelFlag(flags, decoder)
}

func defineServerFlags(cmd *cobra.Command, server *queue.Server, usage string) {
	flags := cmd.Flags()
	flags.StringVar(&server.URL, "nats", "", usage)
	flags.StringVar(&server.Creds, "nats-creds", "", "authenticate with this NATS credentials `FILE`")
	flags.StringVar(&server.CA, "nats-ca", "", "use TLS, and trust the certificates in this `FILE`")
	flags.StringVar(&server.Cert, "nats-cert", "", "use the client certificate in this `FILE`")
	flags.StringVar(&server.Key, "nats-key", "", "the `FILE` with that certificate's key")
	cmd.MarkFlagsRequiredTogether("nats-cert", "nats-key")
	server.User, server.Password, server.Token = os.Getenv("NATS_USER"), os.Getenv("NATS_PASSWORD"), os.Getenv("NATS_TOKEN")
}
