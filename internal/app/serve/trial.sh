#!/bin/sh
# The load and fault trial of stance serve. It needs Linux, two idle cores, the tests' dependencies, and about
# fifteen minutes. Arguments go to the load benchmark: -footage /path/to/video plays real footage.
set -e
cd "$(dirname "$0")"
go test -count 1 -timeout 1h -v -run 'Fault|Broken' -parallel 8 -full
# stance gets core 0, so the cameras and the broker keep off it.
taskset -c 1 go test -timeout 1h -run '^$' -bench Load -benchtime 1x "$@"
