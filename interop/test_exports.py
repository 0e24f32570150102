"""Read each export with the library that its users have, and compare the values with the JSON lines."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pympi
import pytest
import trackeval
from conftest import ROOT, Exports
from pose_format import Pose
from pose_format.utils.generic import detect_known_pose_format, pose_normalization_info, reduce_holistic
from pose_format.utils.openpose import load_openpose_directory
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

KEYPOINT_NAMES = ["nose"] + [
    f"{side}_{joint}"
    for joint in ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
    for side in ("left", "right")
]
HOLISTIC_COMPONENTS = {
    "body": ("POSE_LANDMARKS", 33),
    "face": ("FACE_LANDMARKS", 468),
    "left_hand": ("LEFT_HAND_LANDMARKS", 21),
    "right_hand": ("RIGHT_HAND_LANDMARKS", 21),
}


def test_pandas_reads_csv(exports: Exports) -> None:
    table = pd.read_csv(exports.get_path("csv"))
    assert table["occluded"].dtype == bool
    for row, (frame, person) in zip(table.to_dict("records"), exports.list_people(), strict=True):
        expected = {key: frame[key] for key in ("frame", "time")}
        expected |= {"score": 0, "fallen": False, "down": False}
        expected |= {key: value for key, value in person.items() if key in table and key != "zones"}
        expected |= dict(zip(("left", "top", "width", "height"), person["box"]))
        if "zones" in person:
            expected["zones"] = ", ".join(person["zones"])
        for name, part in person["parts"].items():
            expected |= {f"{name}_{axis}": part[axis] for axis in "xyz" if axis in part}
        for name, keypoint in zip(KEYPOINT_NAMES, person.get("keypoints", [])):
            expected |= dict(zip((f"{name}_x", f"{name}_y", f"{name}_score"), keypoint))
        for name, points in person.get("landmarks", {}).items():
            for index, point in enumerate(points):
                expected |= {f"{name}_{index}_{axis}": value for axis, value in zip(("x", "y", "z", "score"), point)}
        assert {column: value for column, value in row.items() if not pd.isna(value)} == expected


def test_pycocotools_scores_coco_results(exports: Exports) -> None:
    people = [(frame, person) for frame, person in exports.list_people() if "keypoints" in person]
    ground_truth = COCO()
    ground_truth.dataset = {
        "images": [{"id": frame["frame"]} for frame in exports.read_frames()],
        "categories": [{"id": 1, "name": "person"}],
        "annotations": [
            {
                "id": index + 1,
                "image_id": frame["frame"],
                "category_id": 1,
                "iscrowd": 0,
                "bbox": person["box"],
                "area": person["box"][2] * person["box"][3],
                "num_keypoints": 17,
                "keypoints": [value for x, y, _ in person["keypoints"] for value in (x, y, 2)],
            }
            for index, (frame, person) in enumerate(people)
        ],
    }
    ground_truth.createIndex()
    results = ground_truth.loadRes(exports.get_path("coco"))
    for entry, (_, person) in zip(results.dataset["annotations"], people, strict=True):
        assert entry["keypoints"] == np.ravel(person["keypoints"]).tolist()
        assert (entry["track_id"], entry["score"], entry["bbox"]) == (person["id"], person.get("score", 0), person["box"])
    evaluation = COCOeval(ground_truth, results, "keypoints")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    assert evaluation.stats[0] == pytest.approx(1)


def test_pose_format_reads_openpose_directory(exports: Exports) -> None:
    pose, frames = load_openpose_directory(exports.get_path("openpose")), exports.read_frames()
    assert len(pose.body.data) == len(frames)
    compared_count = 0
    for frame_index, frame in enumerate(frames):
        people = [person for person in frame["people"] if "keypoints" in person or "landmarks" in person]
        for person_index, person in enumerate(people):
            landmarks = person.get("landmarks", {})
            expected = {}
            for name, keypoint, landmark in (("Nose", 0, 0), ("LShoulder", 5, 11), ("RWrist", 10, 16), ("LAnkle", 15, 27)):
                point, min_score = (landmarks["body"][landmark], 0.5) if "body" in landmarks else (person["keypoints"][keypoint], 0.2)
                expected["pose_keypoints_2d", name] = point if point[-1] >= min_score else None
            for side in ("left", "right"):
                component = next(c for c in pose.header.components if c.name == f"hand_{side}_keypoints_2d")
                for name, point in zip(component.points, landmarks.get(f"{side}_hand", [None] * 21), strict=True):
                    expected[component.name, name] = point
            chin = pose.header.components[1].points[8]
            expected["face_keypoints_2d", chin] = landmarks["face"][152] if "face" in landmarks else None
            for (component_name, name), point in expected.items():
                index = frame_index, person_index, pose.header.get_point_index(component_name, name)
                if point is None:
                    assert pose.body.confidence[index] == 0
                else:
                    assert [*pose.body.data.data[index], pose.body.confidence[index]] == pytest.approx([*point[:2], point[-1]], abs=1e-3)
                    compared_count += 1
    assert compared_count > 0


def test_pose_format_reads_pose_file(exports: Exports) -> None:
    pose, frames = Pose.read(Path(exports.get_path("pose-file")).read_bytes()), exports.read_frames()
    assert detect_known_pose_format(pose) == "holistic"
    assert [(c.name, len(c.points)) for c in pose.header.components] == list(HOLISTIC_COMPONENTS.values())
    assert pose.body.fps == pytest.approx((len(frames) - 1) / frames[-1]["time"], rel=0.003)
    values = np.concatenate([pose.body.data.data, pose.body.confidence[..., None]], axis=-1)
    values[..., 2] *= pose.header.dimensions.width
    for slots, frame in zip(values, frames, strict=True):
        people = [person["landmarks"] for person in frame["people"] if "landmarks" in person]
        assert np.count_nonzero(slots.any(axis=(1, 2))) == len(people)
        for landmarks in people:
            expected = np.concatenate([landmarks.get(key, np.zeros((count, 4))) for key, (_, count) in HOLISTIC_COMPONENTS.items()])
            assert any(np.allclose(slot, expected, atol=1e-3) for slot in slots)


def test_pose_file_works_with_holistic_utilities(constructed: Exports) -> None:
    pose = Pose.read(Path(constructed.get_path("pose-file")).read_bytes())
    # Person 2 enters second but stays longest, so they are person 0 of the file.
    assert pose.body.confidence[:, 0].any(axis=1).tolist() == [False] * 5 + [True] * 45
    face = pose.header.components[1]
    contour_points = reduce_holistic(pose).header.components[1].points
    assert {face.points[index] for limb in face.limbs for index in limb} == set(contour_points)
    assert pose_normalization_info(pose.header).p1 in (11, 12)


def test_pympi_reads_elan(exports: Exports) -> None:
    document = pympi.Eaf(exports.get_path("elan"))
    tiers = {name: document.get_annotation_data_for_tier(name) for name in document.get_tier_names()}
    person_ids = {person["id"] for _, person in exports.list_people()}
    assert len(tiers) == 5 * len(person_ids)
    for frame in exports.read_frames():
        time = round(frame["time"] * 1000) + 1
        for person_id in person_ids:
            values = {
                name: [value for start, end, value in tiers[f"person {person_id} {name}"] if start <= time < end]
                for name in ("presence", "posture", "pose", "left hand", "right hand")
            }
            person = next((person for person in frame["people"] if person["id"] == person_id), None)
            if person is None:
                assert not any(values.values())
                continue
            posture = "fallen" if person.get("fallen") or person.get("down") else person["posture"]
            assert values["presence"] == ["present"]
            assert values["posture"] == ([] if posture == "unknown" else [posture])
            assert values["pose"] == ([person["pose"]] if "pose" in person else [])
            for side in ("left", "right"):
                assert len(values[f"{side} hand"]) == (f"{side}_hand" in person["parts"])


def test_elan_segments_hand_activity_and_links_the_video(constructed: Exports) -> None:
    document = pympi.Eaf(constructed.get_path("elan"))
    expected = [(200, 800, "still"), (800, 1200, "moving"), (1200, 2000, "still")]
    assert document.get_annotation_data_for_tier("person 2 right hand") == expected
    assert document.get_linked_files()[0]["MEDIA_URL"] == "file:///videos/a%20&%20b.mp4"


def test_trackeval_scores_mot(exports: Exports, tmp_path: Path) -> None:
    with (tmp_path / "clip.txt").open("w") as ground_truth:
        for frame, person in exports.list_people():
            left, top, width, height = person["box"]
            print(frame["frame"], person["id"], left + 1, top + 1, width, height, 1, 1, 1, sep=",", file=ground_truth)
    (tmp_path / "stance/data").mkdir(parents=True)
    shutil.copy(exports.get_path("mot"), tmp_path / "stance/data/clip.txt")
    dataset = trackeval.datasets.MotChallenge2DBox(
        {
            "GT_FOLDER": str(tmp_path),
            "GT_LOC_FORMAT": "{gt_folder}/{seq}.txt",
            "TRACKERS_FOLDER": str(tmp_path),
            "TRACKERS_TO_EVAL": ["stance"],
            "SKIP_SPLIT_FOL": True,
            "SEQ_INFO": {"clip": len(exports.read_frames())},
        }
    )
    data = dataset.get_preprocessed_seq_data(dataset.get_raw_seq_data("stance", "clip"), "pedestrian")
    scores = trackeval.metrics.CLEAR().eval_sequence(data)
    assert (scores["MOTA"], scores["MOTP"]) == pytest.approx((1, 1))


def test_manual_example_runs(constructed: Exports, tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]) -> None:
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/exports.md").read_text(encoding="utf-8"), re.DOTALL)
    shutil.copy(constructed.get_path("csv"), tmp_path / "story.csv")
    shutil.copy(constructed.get_path("pose-file"), tmp_path / "story.pose")
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    assert "(50, 2, 21, 3)" in capsys.readouterr().out
