package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/stance/stance"
)

// printTraining shows how each method did, and the confusion table of the one that was kept.
func printTraining(out io.Writer, model *stance.PoseModel, trials []stance.PoseTrial, path string) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	best, labels := model.Method(), model.Labels()
	if len(trials) == 0 {
		fmt.Fprintln(w, "Nothing was tested, since no pose has a second clip.")
	} else {
		fmt.Fprint(w, "On clips that were held out of training:\n\nfeatures\tclassifier\tclips right\tframes right\tframes unnamed\n")
	}
	for _, t := range trials {
		mark := ""
		if t.PoseMethod == best {
			mark = "  (kept)"
		}
		fmt.Fprintf(w, "%s\t%s\t%d of %d\t%.0f%%\t%.0f%%%s\n", t.Features, t.Classifier, t.Right, t.Clips, 100*t.Accuracy, 100*t.Unnamed, mark)
	}
	if i := slices.IndexFunc(trials, func(t stance.PoseTrial) bool { return t.PoseMethod == best }); i >= 0 {
		printConfusion(w, labels, trials[i].Confusion)
	}
	needs := "with depth or without"
	if model.NeedsDepth() {
		needs = "with depth"
	} else if model.UsesKeypoints() {
		needs += ", by keypoints when the detector runs"
	}
	fmt.Fprintf(w, "\nWrote %s: %d poses by %s on %s features, for use %s.\n", path, len(labels), best.Classifier, best.Features, needs)
	return w.Flush()
}

func printConfusion(w io.Writer, labels []string, confusion [][]int) {
	fmt.Fprint(w, "\nClips of each pose (rows), by the pose that they were classified as (columns):\n\n\t")
	for i := range labels {
		fmt.Fprintf(w, "\t%d", i+1)
	}
	fmt.Fprintln(w, "\tnone")
	for i, label := range labels {
		cells := make([]string, len(confusion[i]))
		for j, count := range confusion[i] {
			if cells[j] = "."; count > 0 {
				cells[j] = fmt.Sprint(count)
			}
		}
		note := ""
		if slices.Max(confusion[i]) == 0 {
			note = "  (one clip, so not tested)"
		}
		fmt.Fprintf(w, "%d\t%s\t%s%s\n", i+1, label, strings.Join(cells, "\t"), note)
	}
}
