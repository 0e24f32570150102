package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/output"
	"github.com/stance/stance/internal/output/export"
)

func init() {
	addOutput(outputKind{flag: "csv", suffix: ".csv", usage: "write a table with a row for each person and frame to `PATH`", open: openCSV})
	addOutput(outputKind{
		flag: "coco", suffix: ".coco.json", usage: "write COCO keypoint results to `PATH`", needsKeypoints: true, open: openCOCO,
	})
	addOutput(outputKind{
		flag: "openpose", suffix: ".openpose", usage: "write an OpenPose JSON file for each frame into `DIR`",
		needsKeypoints: true, validate: validateOpenPosePath, open: openOpenPose,
	})
	addOutput(outputKind{
		flag: "pose-file", suffix: ".pose", usage: "write the landmarks to `PATH` for the pose-format library; implies --landmarks",
		needsKeypoints: true, impliesLandmarks: true, open: openPoseFile,
	})
	addOutput(outputKind{flag: "elan", suffix: ".eaf", usage: "write ELAN tiers of presence, posture, pose and hand activity to `PATH`", open: openELAN})
}

// validateJSONPath rejects a name that shows that the user expects another format.
func validateJSONPath(path string) error {
	if flag, found := map[string]string{".csv": "csv", ".pose": "pose-file", ".eaf": "elan"}[lowerExtension(path)]; found {
		return fmt.Errorf("this flag writes JSON lines; use --%s for a %s file", flag, lowerExtension(path))
	}
	return nil
}

func validateOpenPosePath(path string) error {
	if isStream(path) || lowerExtension(path) == ".json" {
		return errors.New("expected a directory, since each frame has its own file")
	}
	return nil
}

// checkKeypointsAvailable rejects an output that would be empty without the pose network.
func checkKeypointsAvailable(kind outputKind, options stance.Options, hasDepth bool) error {
	switch {
	case kind.needsKeypoints && options.Detector == stance.NoDetector:
		return usagef("--%s needs keypoints, which --detector none does not give", kind.flag)
	case kind.needsKeypoints && hasDepth:
		return usagef("--%s needs keypoints, which --depth does not give; --csv has the body parts", kind.flag)
	}
	return nil
}

func openCSV(path string, env *outputEnv) (output.Writer, error) {
	file, err := env.create(path)
	if err != nil {
		return nil, err
	}
	return export.NewCSV(file, export.CSVOptions{Landmarks: env.options.Landmarks, Pipe: isStream(path)}), nil
}

func openCOCO(path string, env *outputEnv) (output.Writer, error) {
	file, err := env.create(path)
	if err != nil {
		return nil, err
	}
	return export.NewCOCO(file), nil
}

func openOpenPose(dir string, env *outputEnv) (output.Writer, error) {
	_, name := filepath.Split(env.mediaPath)
	files, err := env.createSequence(dir, export.OpenPoseSequence(cmp.Or(strings.TrimSuffix(name, filepath.Ext(name)), "stream")))
	if err != nil {
		return nil, err
	}
	return export.NewOpenPose(files, env.options.Landmarks), nil
}

func openPoseFile(path string, env *outputEnv) (output.Writer, error) {
	file, err := env.create(path)
	if err != nil {
		return nil, err
	}
	return export.NewPoseFile(file, env.info, selectSpoolDirectory(path))
}

func openELAN(path string, env *outputEnv) (output.Writer, error) {
	file, err := env.create(path)
	if err != nil {
		return nil, err
	}
	return export.NewELAN(file, env.info.FPS, env.mediaPath, selectSpoolDirectory(path))
}

// selectSpoolDirectory prefers the output's directory, because the system's temporary directory may be in memory.
func selectSpoolDirectory(path string) string {
	if isStream(path) {
		return ""
	}
	return filepath.Dir(path)
}
