package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stance/stance/internal/model"
	"github.com/stance/stance/internal/model/modeltest"
)

func TestModelsCommandCopiesVerifiesAndRepairs(t *testing.T) {
	modeltest.Load(t, model.MoveNet)
	t.Setenv("STANCE_OFFLINE", "1")
	dir := t.TempDir()
	stance(t, dir, "models download movenet --models usb").expect(0, "movenet: installed in usb")
	weights := filepath.Join("usb", model.MoveNet.Files[model.MoveNetWeights].Name)
	must(t, os.Truncate(filepath.Join(dir, weights), 1000))
	stance(t, dir, "models verify --models usb").expect(1, weights+" is corrupt: truncated to 1000 of")
	stance(t, dir, "models download movenet --models usb").expect(0)

	modeltest.Hide(t)
	stance(t, dir, "models verify --models usb").expect(0, weights+": OK")
	stance(t, dir, "models").expect(0, "movenet", "Apache-2.0", "not installed")
	stance(t, dir, "models verify").expect(1, "model movenet is not available")
	stance(t, dir, "models download").expect(1, "STANCE_OFFLINE")
	stance(t, dir, "models verify yolo").expect(2, `unknown model "yolo"`)
}
