#!/bin/sh
# Writes the shell completions that releases carry.
set -eu
cd "$(dirname "$0")"
mkdir -p completions
for shell in bash zsh fish powershell; do
	go run ../cmd/stance completion $shell >completions/stance.$shell
done
