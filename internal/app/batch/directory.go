package batch

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/stance/stance"
)

// OutputDirectory holds a batch's results. Its records and unfinished files are in the subdirectory .stance.
type OutputDirectory struct {
	dir      string
	settings string
	suffixes []string
	lock     *flock.Flock
}

// OpenOutputDirectory locks dir for one batch. settings identifies everything that determines the results,
// and suffixes names the results that each video must have.
func OpenOutputDirectory(dir, settings string, suffixes []string) (*OutputDirectory, error) {
	d := &OutputDirectory{dir: dir, settings: settings, suffixes: suffixes}
	if err := checkReportsReplaceable(dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(d.internalPath(), 0o777); err != nil {
		return nil, err
	}
	d.lock = flock.New(d.internalPath("lock"))
	if locked, err := d.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	} else if !locked {
		return nil, fmt.Errorf("%s: another batch is writing there", dir)
	}
	if err := errors.Join(os.RemoveAll(d.scratchPath()), os.Mkdir(d.scratchPath(), 0o777)); err != nil {
		return nil, errors.Join(err, d.lock.Close())
	}
	return d, nil
}

// Close removes the unfinished files and releases the lock.
func (d *OutputDirectory) Close() error {
	return errors.Join(os.RemoveAll(d.scratchPath()), d.lock.Close())
}

func (d *OutputDirectory) internalPath(names ...string) string {
	return filepath.Join(d.dir, ".stance", filepath.Join(names...))
}

func (d *OutputDirectory) scratchPath() string { return d.internalPath("scratch") }

func (d *OutputDirectory) resultPath(v *Video, suffix string) string {
	return filepath.Join(d.dir, v.Name+suffix)
}

// hasCurrentResults reports whether every requested result of v exists and matches the video and the settings.
func (d *OutputDirectory) hasCurrentResults(v *Video, needsDetector bool) bool {
	r := d.readRecord(v)
	if needsDetector && r.Summary.Detector == stance.NoDetector {
		return false
	}
	return r.matches(v, d.settings) && !slices.ContainsFunc(d.suffixes, func(suffix string) bool {
		recordedSize, recorded := r.Results[suffix]
		size, err := measureResult(d.resultPath(v, suffix), false)
		return !recorded || err != nil || size != recordedSize
	})
}

// commit moves the results of an Analysis from dir into place, and returns warnings about the files that it kept.
func (d *OutputDirectory) commit(v *Video, dir string, summary Summary) (warnings []string, err error) {
	previous := d.readRecord(v)
	r := previous.carryOver(v, d.settings)
	if previous.Summary.Detector != summary.Detector { // the same flags, but the model's availability changed
		maps.Copy(r.Outdated, r.Results)
		clear(r.Results)
	}
	r.Summary = summary
	for _, suffix := range d.suffixes {
		if r.Results[suffix], err = measureResult(ResultPath(dir, suffix), true); err != nil {
			return nil, err
		}
	}
	err = errors.Join(os.MkdirAll(filepath.Dir(d.resultPath(v, "")), 0o777), os.MkdirAll(filepath.Dir(d.recordPath(v)), 0o777))
	if err == nil && previous.Version != 0 && !previous.matches(v, d.settings) {
		// After a crash between the renames, no file may pass for a result of the previous record.
		err = d.writeRecord(v, previous.carryOver(v, d.settings))
	}
	if err != nil {
		return nil, err
	}
	for _, suffix := range d.suffixes {
		path := d.resultPath(v, suffix)
		backup, err := replaceResult(ResultPath(dir, suffix), path, append(previous.listSizes(suffix), r.Results[suffix]))
		if err != nil {
			return warnings, err
		}
		if backup != "" {
			warnings = append(warnings, fmt.Sprintf("%s was not as the batch wrote it, and is kept as %s", path, filepath.Base(backup)))
		}
		delete(r.Outdated, suffix)
	}
	for _, suffix := range slices.Sorted(maps.Keys(r.Outdated)) {
		if _, err := os.Stat(d.resultPath(v, suffix)); err == nil {
			warnings = append(warnings, d.resultPath(v, suffix)+" is outdated, and was not requested in this run")
		}
	}
	return warnings, d.writeRecord(v, r)
}

// replaceResult renames from to path. An existing result whose size is not in knownSizes has been edited,
// or is not stance's, so it is renamed to backup instead of being replaced.
func replaceResult(from, path string, knownSizes []int64) (backup string, err error) {
	stat, err := os.Stat(path)
	if err != nil {
		return "", os.Rename(from, path)
	}
	if size, sizeErr := measureResult(path, false); sizeErr != nil || !slices.Contains(knownSizes, size) {
		backup = findBackupPath(path)
		err = os.Rename(path, backup)
	} else if stat.IsDir() { // a rename cannot replace a directory
		err = os.Rename(path, from+".replaced")
	}
	if err != nil {
		return "", err
	}
	return backup, os.Rename(from, path)
}

func findBackupPath(path string) string {
	for n := 1; ; n++ {
		backup := fmt.Sprintf("%s.%d.bak", path, n)
		if _, err := os.Lstat(backup); err != nil {
			return backup
		}
	}
}

// measureResult returns the size of a file, or of all files in a directory. With flush, it also syncs them to the disk.
func measureResult(path string, flush bool) (size int64, err error) {
	err = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		stat, err := os.Stat(path)
		if err != nil {
			return err
		}
		if size += stat.Size(); !flush {
			return nil
		}
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(file.Sync(), file.Close())
	})
	return size, err
}
