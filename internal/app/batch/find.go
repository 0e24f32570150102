package batch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Video is one file of an archive.
type Video struct {
	// Name is the path of its results in the output directory, with slashes and without their suffixes.
	Name string
	// Size and Modified, in Unix nanoseconds, tell whether it has changed.
	Size, Modified int64
	// Err is why the video could not be analyzed.
	Err error

	root *root
}

// root is an input directory, and the prefix of its videos' names.
type root struct{ dir, prefix string }

// Path is the video's file.
func (v *Video) Path() string {
	return filepath.Join(v.root.dir, filepath.FromSlash(strings.TrimPrefix(v.Name, v.root.prefix)))
}

// Extensions lists the file extensions recognized as video, case-insensitively.
const Extensions = ".mp4 .m4v .mov .mkv .webm .avi .ts .mts .m2ts .mpg .mpeg .vob .wmv .asf .flv .3gp .ogv .mxf .dv .dav " +
	".h264 .264 .h265 .265 .hevc .mjpeg .mjpg .y4m"

func isVideo(name string) bool {
	for extension := range strings.FieldsSeq(Extensions) {
		if strings.EqualFold(extension, path.Ext(name)) {
			return true
		}
	}
	return false
}

// ErrSameName is returned for two input directories with the same base name.
var ErrSameName = errors.New("two input directories have the same name, so their results would collide")

// Find lists the videos under dirs, except hidden files and the results in out.
// An unreadable entry is listed with its Err set.
func Find(dirs []string, out string) ([]Video, error) {
	f := finder{}
	f.out, _ = os.Stat(out)
	usedNames := make(map[string]string)
	for _, dir := range dirs {
		full, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		f.root = &root{dir: dir}
		if len(dirs) > 1 {
			f.root.prefix = filepath.Base(full) + "/"
		}
		name := strings.ToLower(f.root.prefix) // as macOS and Windows compare them
		if other, found := usedNames[name]; found {
			return nil, fmt.Errorf("%s and %s: %w", other, dir, ErrSameName)
		}
		usedNames[name] = dir
		stat, err := os.Stat(dir)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", dir, errors.Unwrap(err))
		}
		if !stat.IsDir() {
			return nil, fmt.Errorf("%s: not a directory; use stance analyze for one video", dir)
		}
		f.walk(f.root.prefix, []fs.FileInfo{stat})
	}
	return f.videos, nil
}

type finder struct {
	root   *root
	out    fs.FileInfo
	videos []Video
}

// walk follows symbolic links, unlike fs.WalkDir. The last element of ancestors is the directory itself.
func (f *finder) walk(prefix string, ancestors []fs.FileInfo) {
	isAncestor := func(dir fs.FileInfo) bool {
		return slices.ContainsFunc(ancestors, func(d fs.FileInfo) bool { return os.SameFile(d, dir) })
	}
	directory := Video{Name: prefix, root: f.root}
	entries, err := os.ReadDir(directory.Path())
	if directory.Err = errors.Unwrap(err); err != nil {
		f.videos = append(f.videos, directory)
	}
	for _, entry := range entries {
		v := Video{Name: prefix + entry.Name(), root: f.root}
		if isHidden(entry.Name()) || entry.Type().IsRegular() && !isVideo(v.Name) {
			continue
		}
		stat, err := os.Stat(v.Path())
		switch {
		case err == nil && stat.IsDir():
			if !isAncestor(stat) {
				f.walk(v.Name+"/", append(ancestors, stat))
			}
		case !isVideo(v.Name) || isResultName(v.Name) && isAncestor(f.out):
		case err != nil:
			v.Err = errors.Unwrap(err)
			f.videos = append(f.videos, v)
		case stat.Mode().IsRegular():
			v.Size, v.Modified = stat.Size(), stat.ModTime().UnixNano()
			f.videos = append(f.videos, v)
		}
	}
}

// isHidden also matches the trash and thumbnail directories of Windows and NAS devices.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || slices.Contains([]string{"@eaDir", "#recycle", "$RECYCLE.BIN", "System Volume Information", "lost+found"}, name)
}

// isResultName recognizes a name such as "hall.mp4.render.mp4".
func isResultName(name string) bool {
	for range 2 {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return isVideo(name)
}
