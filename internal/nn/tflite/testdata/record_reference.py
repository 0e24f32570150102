"""Print reference.json: samples of LiteRT's outputs for a generated image. Needs ai-edge-litert.

Usage: python record_reference.py ~/.cache/stance/models/*.tflite > reference.json
"""

import json
import sys
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

SAMPLE_COUNT = 24


def sample_outputs(path: str) -> list[list[float]]:
    interpreter = Interpreter(model_path=path)
    interpreter.allocate_tensors()
    (image,) = interpreter.get_input_details()
    _, y, x, c = np.indices(image["shape"])
    interpreter.set_tensor(image["index"], ((x * x // 97 + y * (c + 2) + x * y // 61) % 256 / 255).astype(np.float32))
    interpreter.invoke()
    outputs = [interpreter.get_tensor(output["index"]).ravel() for output in interpreter.get_output_details()]
    indexes = np.arange(SAMPLE_COUNT)
    return [[float(f"{v:.6g}") for v in output[indexes * (len(output) - 1) // (SAMPLE_COUNT - 1)]] for output in outputs]


print(json.dumps({Path(path).name: sample_outputs(path) for path in sys.argv[1:]}))
