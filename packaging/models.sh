#!/bin/sh
# Usage: models.sh DIRECTORY
# Fills DIRECTORY with the detector that releases include, and its license and notice.
# The detector is copied from this machine's cache if it is there, and downloaded otherwise.
set -eu
packaging=$(cd "$(dirname "$0")" && pwd)
go run "$packaging/../cmd/stance" models download movenet --models "$1"
cp "$packaging/MODELS-LICENSE" "$1/LICENSE"
cp "$packaging/MODELS-NOTICE" "$1/NOTICE"
chmod -R a+rX "$1"
