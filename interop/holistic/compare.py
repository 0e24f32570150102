# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = ["mediapipe==0.10.21"]  # the last release with solutions.holistic, which has no build for a later Python
# ///
"""Compare the landmarks and the CPU time of stance with MediaPipe Holistic's, on videos of one person.

    uv run interop/holistic/compare.py --stance ./stance CLIP... [-- STANCE_FLAGS]

The exit status is 1 if a part is found in under 97% of Holistic's frames, or its median distance is 5% or more.
"""

import argparse
import hashlib
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

# The name of each part in stance's JSON, and its attribute and landmark count in Holistic's result.
PARTS = {
    "body": ("pose_landmarks", 33),
    "left_hand": ("left_hand_landmarks", 21),
    "right_hand": ("right_hand_landmarks", 21),
    "face": ("face_landmarks", 468),
}
MIN_FOUND_FRACTION, MAX_DISTANCE, MIN_VISIBILITY = 0.97, 0.05, 0.5

# For each part, [frame][landmark][x, y, z, score] in pixels, with NaN where it is missing; and "cpu_time" in seconds.
Recording = dict[str, NDArray[np.float64]]


def decode_frames(clip: Path) -> Iterator[NDArray[np.uint8]]:
    command = ["ffmpeg", "-v", "error", "-i", clip, "-fps_mode", "passthrough", "-c:v", "ppm", "-f", "image2pipe", "-"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as ffmpeg:
        assert ffmpeg.stdout
        while ffmpeg.stdout.readline():
            width, height = map(int, ffmpeg.stdout.readline().split())
            ffmpeg.stdout.readline()
            yield np.frombuffer(ffmpeg.stdout.read(3 * width * height), np.uint8).reshape(height, width, 3)


def stack_frames(frames: list[dict[str, list[list[float]]]], cpu_time: float) -> Recording:
    missing = {part: np.full((count, 4), np.nan) for part, (_, count) in PARTS.items()}
    parts = {part: np.array([frame.get(part, missing[part]) for frame in frames]) for part in PARTS}
    return parts | {"cpu_time": np.array(cpu_time)}


def run_holistic(clip: Path) -> Recording:
    """Use the default settings. The CPU time excludes decoding, and the first frame, which loads the models."""
    from mediapipe.python.solutions.holistic import Holistic

    frames, cpu_time = [], 0.0
    with Holistic() as holistic:
        for image in decode_frames(clip):
            start_time = time.process_time()
            result = holistic.process(image)
            cpu_time += time.process_time() - start_time if frames else 0
            height, width, _ = image.shape
            frames.append({
                part: [[p.x * width, p.y * height, p.z * width, p.visibility if part == "body" else 1] for p in found.landmark]
                for part, (attribute, _) in PARTS.items()
                if (found := getattr(result, attribute))
            })
    return stack_frames(frames, cpu_time)


def load_reference(clip: Path, cache_directory: Path | None) -> Recording:
    if cache_directory is None:
        return run_holistic(clip)
    path = cache_directory / f"{hashlib.sha256(clip.read_bytes()).hexdigest()[:16]}.npz"
    if not path.exists():
        cache_directory.mkdir(parents=True, exist_ok=True)
        np.savez(path, **run_holistic(clip))
    return dict(np.load(path))


def run_stance(program: str, clip: Path, flags: list[str]) -> Recording:
    """The CPU time is that of the whole command: start-up, decoding and JSON included."""
    start_time = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [program, "analyze", clip, "--landmarks", "--json", "-", *flags]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    cpu_time = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start_time
    people = [max(json.loads(line)["people"], key=lambda p: p["box"][2] * p["box"][3], default={}) for line in lines]
    return stack_frames([person.get("landmarks", {}) for person in people], cpu_time)


def measure_distances(expected: NDArray[np.float64], actual: NDArray[np.float64]) -> list[float]:
    """For each frame in which Holistic has the part, return the mean distance of its visible landmarks as a fraction
    of the longer side of their bounding box, or NaN if stance does not have it."""
    distances = []
    for expected_points, actual_points in zip(expected, actual, strict=True):
        visible = expected_points[:, 3] >= MIN_VISIBILITY
        if visible.sum() >= 2:
            reference, points = expected_points[visible, :2], actual_points[visible, :2]
            distances.append(np.linalg.norm(points - reference, axis=1).mean() / np.ptp(reference, axis=0).max())
    return distances


def print_summary(title: str, pairs: list[tuple[Recording, Recording]]) -> bool:
    """Print one line for pairs of Holistic's and stance's recordings, and return whether all parts are within the limits."""
    columns, is_within_limits = [], True
    for part in PARTS:
        distances = np.array([d for expected, actual in pairs for d in measure_distances(expected[part], actual[part])])
        found = distances[~np.isnan(distances)]
        median = np.median(found) if len(found) else np.nan
        extra_count = sum(int((np.isnan(e[part][:, 0, 0]) & ~np.isnan(a[part][:, 0, 0])).sum()) for e, a in pairs)
        columns.append(f"{part} {len(found)}/{len(distances)} +{extra_count} {median:.1%}")
        if len(distances):
            is_within_limits &= bool(len(found) >= MIN_FOUND_FRACTION * len(distances) and median < MAX_DISTANCE)
    frame_count = sum(len(expected["body"]) for expected, _ in pairs)
    holistic_time, stance_time = (1000 * sum(pair[i]["cpu_time"] for pair in pairs) / frame_count for i in range(2))
    print(title, *columns, f"ms/frame {stance_time:.1f} against {holistic_time:.1f}", sep=" | ", flush=True)
    return is_within_limits


def main() -> int:
    separator = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clips", nargs="+", type=Path)
    parser.add_argument("--stance", default="stance", help="the program")
    parser.add_argument("--cache", type=Path, help="directory that keeps Holistic's results and times between runs")
    arguments = parser.parse_args(sys.argv[1:separator])
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # one core for both programs

    print("part: frames found / Holistic's, + frames that only stance has, median distance")
    pairs = []
    for clip in arguments.clips:
        pairs.append((load_reference(clip, arguments.cache), run_stance(arguments.stance, clip, sys.argv[separator + 1 :])))
        print_summary(str(clip), pairs[-1:])
    return 0 if print_summary("all", pairs) else 1


if __name__ == "__main__":
    sys.exit(main())
