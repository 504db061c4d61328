"""The three networks that rapidocr bundles, run straight on onnxruntime.

rapidocr's own pipeline enlarges every page, pads every word to a full line, configures logging
and can download models. None of that happens here.
"""

import os
from functools import cache
from importlib.resources import files
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]
"""A grey picture, rows first."""

ENGINE = "rapidocr"
LINE_HEIGHT = 48

_DETECTOR = "PP-OCRv6_det_small.onnx"
_RECOGNISER = "PP-OCRv6_rec_small.onnx"
_ORIENTER = "ch_ppocr_mobile_v2.0_cls_mobile.onnx"
_ORIENTER_WIDTH = 192
_TILE_AREA = 900_000
_TILE_OVERLAP = 32


def text_likelihood(picture: Pixels) -> Pixels:
    """For each pixel, whether it is on the spine of a line. Both sides are multiples of 32."""
    if picture.shape[1] > picture.shape[0] and picture.size > _TILE_AREA:
        axis, length, breadth = 1, picture.shape[1], picture.shape[0]
    else:
        axis, length, breadth = 0, picture.shape[0], picture.shape[1]
    # In tiles, so that memory does not grow with the length of a receipt.
    step = max(_TILE_AREA // breadth // 32, 4) * 32
    parts = []
    for start in range(0, length, step):
        first, last = max(start - _TILE_OVERLAP, 0), min(start + step + _TILE_OVERLAP, length)
        tile = _run(_DETECTOR, picture.take(range(first, last), axis))[0]
        parts.append(tile.take(range(start - first, min(start + step, length) - first), axis))
    return np.concatenate(parts, axis)


def letter_scores(line: Pixels) -> Pixels:
    """For every 8 pixels of a line that is `LINE_HEIGHT` high, each letter's probability."""
    return _run(_RECOGNISER, line)


def seems_upside_down(line: Pixels) -> bool:
    start = cv2.resize(line[:, : 2 * _ORIENTER_WIDTH], (_ORIENTER_WIDTH, LINE_HEIGHT))
    return bool(_run(_ORIENTER, start)[1] > 0.5)


def _run(network: str, picture: Pixels) -> Pixels:
    plane = picture.astype(np.float32) / 127.5 - 1
    session = _session(network)
    output: Pixels = session.run(None, {"x": np.stack([plane] * 3)[np.newaxis]})[0][0]
    return output


@cache
def alphabet() -> list[str]:
    """The first letter stands for none, and the last is the space."""
    letters = _session(_RECOGNISER).get_modelmeta().custom_metadata_map["character"]
    return ["", *letters.removesuffix("\n").split("\n"), " "]


@cache
def _session(network: str) -> Any:
    # onnxruntime reports to its maker unless this is set before it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Documents are shared out among the cores, which is faster than sharing one out.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    # No two inputs have the same shape, so a plan for one only holds memory.
    options.enable_mem_pattern = False
    weights = (files("rapidocr") / "models" / network).read_bytes()
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
