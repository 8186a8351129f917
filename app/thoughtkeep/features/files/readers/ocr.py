"""The text in a picture, by PaddleOCR's models, which come with RapidOCR."""

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from rapidocr import RapidOCR

from thoughtkeep.features.files.readers import THREADS

MOST_PIXELS = 13_000_000
"""Letters are read at up to this size."""
# Finding the lines takes time and memory for each pixel, and needs fewer than reading them does.
SEARCHED_PIXELS = 1_600_000
SMALL_PIXELS = 500_000
MOST_ENLARGED = 2
LONGEST_SIDE = 8_000
MARGIN = 16
LEAST_SCORE = 0.6
# Lines that are read worse than this may be upside down, which the longest few show.
CLEAR_SCORE = 0.95
TRIED_LINES = 3
# RapidOCR lays a box on its side if it is so much higher than wide.
TALL = 1.5

Array = NDArray[Any]


def text_in(picture: Image.Image) -> str:
    """Its lines from top to bottom, whichever way up it is."""
    boxes = _boxes(picture)
    if not len(boxes):
        return ""
    crops = _engine().crop_text_regions(np.ascontiguousarray(np.asarray(picture)[..., ::-1]), boxes)
    across, down = boxes[:, 1] - boxes[:, 0], boxes[:, 3] - boxes[:, 0]
    is_tall = np.linalg.norm(down, axis=1) >= TALL * np.linalg.norm(across, axis=1)
    direction = np.where(is_tall[:, None], down, across).sum(axis=0)
    lines = _engine().recognize_txt(crops)
    longest = sorted(range(len(crops)), key=lambda index: -crops[index].shape[1])[:TRIED_LINES]
    if (score := np.mean([lines.scores[index] for index in longest])) < CLEAR_SCORE:
        turned = [np.ascontiguousarray(crop[::-1, ::-1]) for crop in crops]
        if np.mean(_engine().recognize_txt([turned[index] for index in longest]).scores) > score:
            lines, direction = _engine().recognize_txt(turned), -direction
    kept = [index for index, each in enumerate(lines.scores) if each >= LEAST_SCORE]
    text = _in_rows([lines.txts[index] for index in kept], boxes[kept], direction)
    return text if sum(map(str.isalnum, text)) > 1 else ""  # Any twig or crack passes for one letter.


def _boxes(picture: Image.Image) -> Array:
    """The four corners of each line, clockwise from the top left."""
    pixels = picture.width * picture.height
    fitting = math.sqrt(min(max(pixels, SMALL_PIXELS), SEARCHED_PIXELS) / pixels)
    scale = min(fitting, MOST_ENLARGED, LONGEST_SIDE / max(picture.size))
    small = picture.resize((math.ceil(picture.width * scale), math.ceil(picture.height * scale)))
    corner: Any = small.getpixel((0, 0))
    framed = np.asarray(ImageOps.expand(small, MARGIN, corner))
    found = _engine()(np.ascontiguousarray(framed[..., ::-1]), use_rec=False)
    if found.boxes is None:
        return np.empty((0, 4, 2))
    boxes = ((found.boxes - MARGIN) / scale).astype(np.float32)
    return np.asarray(boxes[np.linalg.norm(boxes[:, [1, 3]] - boxes[:, :1], axis=2).min(axis=1) >= 2])


def _in_rows(texts: list[str], boxes: Array, direction: Array) -> str:
    """What stands side by side is one line, so that a price stays with its item on a tilted receipt."""
    along, below = boxes @ direction, boxes @ np.array([-direction[1], direction[0]])
    middles, heights = below.mean(axis=1), np.ptp(below, axis=1)
    rows: list[list[int]] = []
    for index in np.argsort(middles):
        if rows and middles[index] - middles[rows[-1][0]] < min(heights[index], heights[rows[-1][0]]) / 2:
            rows[-1].append(index)
        else:
            rows.append([index])
    ordered = (sorted(row, key=lambda index: along[index].mean()) for row in rows)
    return "\n".join(" ".join(texts[index].strip() for index in row) for row in ordered)


@cache
def _engine() -> Any:
    return RapidOCR(
        params={
            "EngineConfig.onnxruntime.intra_op_num_threads": THREADS,
            "Global.log_level": "critical",
            "Global.use_cls": False,  # It judges each line alone, and turns long ones wrongly.
            "Global.use_preprocess_img": False,
            "Global.use_vertical_padding": False,
            "Det.limit_type": "max",
            "Det.limit_side_len": LONGEST_SIDE + 2 * MARGIN,
            "Rec.rec_batch_num": 1,  # A batch is padded to its longest line.
        }
    )
