//go:build race

package serve_test

func init() { buildFlags = append(buildFlags, "-race") }
