"""Draws people.png, and records ONNX Runtime's results for it in reference.json. Also prints the time per inference.

    pip install numpy onnx onnxruntime pillow
    python record_reference.py model.json SHARD...
"""

import base64
import functools
import json
import math
import sys
import time
import timeit
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper
from PIL import Image, ImageDraw

DIRECTORY = Path(__file__).parent
WIDTH, HEIGHT, STRIDE, MIN_SCORE = 256, 192, 4, 0.3
# In the order of the constants in movenet.go.
HEADS = ["center_0/conv2d_4", "box_scale_0/conv2d_5", "box_offset_0/conv2d_6",
         "kpt_regress_0/conv2d_8", "kpt_heatmap_0/conv2d_7", "kpt_offset_0/conv2d_9"]


def draw_person(draw: ImageDraw.ImageDraw, x: float, top: float, height: float, shirt: str, hand_y: float) -> None:
    """Coordinates within the figure are fractions of its height."""

    def draw_limb(color: str, radius: float, *joints: tuple[float, float]) -> None:
        points = [(x + u * height, top + v * height) for u, v in joints]
        draw.line(points, color, round(2 * radius * height))
        for point in points:
            draw.circle(point, radius * height, color)

    skin = "#d9a684"
    for side in (-1, 1):
        draw_limb("#27304a", 0.042, (0.05 * side, 0.52), (0.07 * side, 0.73), (0.08 * side, 0.93))
        draw_limb("#151515", 0.025, (0.08 * side, 0.975), (0.12 * side, 0.985))
        draw_limb(skin, 0.022, (0.17 * side, 0.34), (0.23 * side, hand_y))
        draw_limb(shirt, 0.03, (0, 0.19), (0.11 * side, 0.21), (0.17 * side, 0.34))
        draw_limb(shirt, 0.045, (0.05 * side, 0.22), (0.045 * side, 0.48))
    draw_limb(shirt, 0.04, (0, 0.22), (0, 0.485))
    draw_limb(skin, 0.025, (0, 0.1), (0, 0.16))
    draw_limb("#33231a", 0.054, (0, 0.055))
    draw_limb(skin, 0.046, (0, 0.075), (0, 0.09))
    for side in (-1, 1):
        draw_limb("#33231a", 0.007, (0.02 * side, 0.075))


def draw_image() -> Image.Image:
    oversampling = 4
    image = Image.new("RGB", (oversampling * WIDTH, oversampling * HEIGHT), "#c9c6bd")
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 520, *image.size), "#8a7660")
    draw_person(draw, 280, 130, 580, "#a33a32", hand_y=0.48)
    draw_person(draw, 740, 200, 440, "#2f6f55", hand_y=0.2)
    return image.reduce(oversampling)


def parse_weights(manifest: list[dict[str, Any]], data: bytes) -> dict[str, np.ndarray]:
    weights, offset = {}, 0
    for entry in manifest:
        array = np.frombuffer(data, entry.get("quantization", entry)["dtype"], math.prod(entry["shape"]), offset)
        weights[entry["name"]] = array.astype(np.float32).reshape(entry["shape"])
        offset += array.nbytes
    return weights


def convert_model(document: dict[str, Any], data: bytes) -> onnx.ModelProto:
    """Returns the graph up to HEADS in NCHW layout. Each tensor keeps its name."""
    sources = {node["name"]: node for node in document["modelTopology"]["node"]}
    weights = parse_weights(document["weightsManifest"][0]["weights"], data)
    nodes: list[onnx.NodeProto] = []
    constants: list[onnx.TensorProto] = []

    def add_constant(array: Any) -> str:
        constants.append(onnx.numpy_helper.from_array(np.array(array, np.float32, order="C"), f"constant{len(constants)}"))
        return constants[-1].name

    def add_convolution(node: dict[str, Any], x: str) -> None:
        name, attributes = node["name"], node["attr"]
        kernel, *bias = (weights[operand] for operand in node["input"][1:] if operand in weights)
        order, group = ((2, 3, 0, 1), kernel.shape[2]) if "Depthwise" in node["op"] else ((3, 2, 0, 1), 1)
        nodes.append(helper.make_node("Conv", [x, *map(add_constant, [kernel.transpose(order), *bias])], [name + "/sum"], group=group,
                                      auto_pad="SAME_UPPER", strides=[int(attributes["strides"]["list"]["i"][1])] * 2))
        fused = [base64.b64decode(text) for text in attributes.get("fused_ops", {}).get("list", {}).get("s", [])]
        limits = [add_constant(0), add_constant(6)] if b"Relu6" in fused else []
        nodes.append(helper.make_node("Clip" if limits else "Relu" if b"Relu" in fused else "Identity", [name + "/sum", *limits], [name]))

    @functools.cache
    def convert(name: str) -> str:
        if name in weights:
            return add_constant(weights[name].reshape(-1, 1, 1))
        node = sources[name]
        match node["op"]:
            case "Cast":
                return "input"
            case "AddV2" | "Sub" | "Mul":
                nodes.append(helper.make_node(node["op"].removesuffix("V2"), [convert(x) for x in node["input"]], [name]))
            case "ResizeBilinear":
                nodes.append(helper.make_node("Resize", [convert(node["input"][0]), "", add_constant([1, 1, 2, 2])], [name], mode="linear"))
            case _:
                add_convolution(node, convert(node["input"][0]))
        return name

    names = ["input"] + [convert(f"StatefulPartitionedCall/{head}/BiasAdd") for head in HEADS]
    image, *outputs = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in names)
    graph = helper.make_graph(nodes, "movenet", [image], outputs, constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def decode_poses(heads: list[np.ndarray]) -> list[dict[str, Any]]:
    """Searches the whole heatmap for each keypoint, unlike the Go decoder."""
    centers, sizes, offsets, regressions, heatmaps, refinements = heads
    scores, heatmaps = 1 / (1 + np.exp(-centers[..., 0])), 1 / (1 + np.exp(-heatmaps))
    maxima = np.lib.stride_tricks.sliding_window_view(np.pad(scores, 2), (5, 5)).max(axis=(2, 3))
    rows, columns = np.indices(scores.shape)
    poses = []
    for y, x in np.argwhere((scores == maxima) & (scores >= MIN_SCORE)):
        (top, left), (bottom, right) = (STRIDE * (offsets[y, x] + (y, x) + sign * sizes[y, x] / 2) for sign in (-1, 1))
        keypoints = []
        for joint, (dy, dx) in enumerate(regressions[y, x].reshape(-1, 2)):
            weight = np.exp(-((rows - y - dy) ** 2 + (columns - x - dx) ** 2) / (2 * (0.1 * sizes[y, x].max()) ** 2))
            cell = np.unravel_index((heatmaps[..., joint] * weight).argmax(), scores.shape)
            position = STRIDE * (cell + refinements[cell].reshape(-1, 2)[joint])
            keypoints.append({"X": position[1], "Y": position[0], "Score": heatmaps[cell][joint]})
        poses.append({"Score": scores[y, x], "Left": left, "Top": top, "Right": right, "Bottom": bottom, "Keypoints": keypoints})
    return sorted(poses, key=lambda pose: -pose["Score"])


def main(graph_path: str, *shard_paths: str) -> None:
    model = convert_model(json.loads(Path(graph_path).read_bytes()), b"".join(Path(path).read_bytes() for path in shard_paths))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    image = draw_image()
    image.save(DIRECTORY / "people.png", optimize=True)
    run = functools.partial(session.run, None, {"input": np.array(image, np.float32).transpose(2, 0, 1)[np.newaxis].copy()})
    heads = [output[0].transpose(1, 2, 0) for output in run()]
    cells = [(y, x) for y in (0, 13, 26, HEIGHT // STRIDE - 1) for x in (0, 17, 46, WIDTH // STRIDE - 1)]
    records = [{"Y": y, "X": x, "Heads": [list(head[y, x]) for head in heads]} for y, x in cells]
    rounded = json.loads(json.dumps({"Cells": records, "Poses": decode_poses(heads)}, default=float), parse_float=lambda text: round(float(text), 4))
    (DIRECTORY / "reference.json").write_text(json.dumps(rounded, separators=(",", ":")) + "\n")
    print(f"{1000 * np.median(timeit.repeat(run, timer=time.process_time, number=1, repeat=30)):.1f} ms of CPU time per inference")


if __name__ == "__main__":
    main(*sys.argv[1:])
