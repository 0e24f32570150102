"""Fixtures that export one analysis in every format, with its JSON lines as the reference."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).parent.parent
SUFFIXES = {
    "json": ".jsonl",
    "mot": ".mot.txt",
    "csv": ".csv",
    "coco": ".coco.json",
    "openpose": ".openpose",
    "pose-file": ".pose",
    "elan": ".eaf",
}

type JSONObject = dict[str, Any]


@dataclass
class Exports:
    directory: Path

    def get_path(self, flag: str) -> str:
        return str(self.directory / f"result{SUFFIXES[flag]}")

    def read_frames(self) -> list[JSONObject]:
        return [json.loads(line) for line in Path(self.get_path("json")).read_text(encoding="utf-8").splitlines()]

    def list_people(self) -> list[tuple[JSONObject, JSONObject]]:
        """Return (frame, person) for each person in each frame."""
        people = [(frame, person) for frame in self.read_frames() for person in frame["people"]]
        assert people, "the reference has no people, so nothing would be compared"
        return people


@pytest.fixture(scope="session")
def stance_program(tmp_path_factory: pytest.TempPathFactory) -> Path:
    program = tmp_path_factory.mktemp("bin") / "stance"
    subprocess.run(["go", "build", "-o", program, "./cmd/stance"], cwd=ROOT, check=True)
    return program


@pytest.fixture(scope="session")
def constructed(tmp_path_factory: pytest.TempPathFactory) -> Exports:
    directory = tmp_path_factory.mktemp("constructed")
    subprocess.run(["go", "run", "./interop/fixture", directory], cwd=ROOT, check=True)
    return Exports(directory)


@pytest.fixture(scope="session")
def analyzed(tmp_path_factory: pytest.TempPathFactory, stance_program: Path, constructed: Exports) -> Exports:
    """Analyze the synthetic walk, or the video that STANCE_INTEROP_VIDEO names."""
    result = Exports(tmp_path_factory.mktemp("analyzed"))
    video = os.environ.get("STANCE_INTEROP_VIDEO", constructed.directory / "walk.y4m")
    flags = [f"--{flag}={result.get_path(flag)}" for flag in SUFFIXES]
    subprocess.run([stance_program, "analyze", video, *flags], check=True)
    return result


@pytest.fixture(params=["constructed", "analyzed"])
def exports(request: pytest.FixtureRequest) -> Exports:
    return request.getfixturevalue(request.param)
