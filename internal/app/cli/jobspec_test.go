package cli

import (
	"testing"

	"github.com/stance/stance/internal/app/batch/queue"
)

func TestJobSpecCannotReferenceWorkerFiles(t *testing.T) {
	for _, r := range []queue.JobSpec{
		{Flags: map[string]string{"settings": "zones.yaml"}},
		{Flags: map[string]string{"poses": "model"}},
		{Flags: map[string]string{"depth": "depth.mkv"}},
		{Flags: map[string]string{"render": "out.mp4"}},
		{Files: map[string][]byte{"../settings": nil}},
	} {
		if newJobSpecFlags().applySpec(r, t.TempDir()) == nil {
			t.Errorf("%v was accepted", r)
		}
	}
	for _, suffix := range []string{"", "/../x"} {
		if _, err := newJobSpecFlags().newAnalysis([]string{suffix}); err == nil {
			t.Errorf("the suffix %q was accepted", suffix)
		}
	}
}
