"""Rows of pixels as a grid of images."""

import math
from pathlib import Path

import numpy as np
from PIL import Image

from made_bench.data.encoding import Array
from made_bench.data.patches import whole_patches
from made_bench.files import atomically

MAX_IMAGES = 400
MISSING, BORDER = (220, 70, 70), (90, 110, 150)
SIDE = 56  # each image is enlarged to about this many pixels
CONTRAST = 0.25  # a patch of BSDS300 is black or white this far from its mean
GAP = 12  # between groups


def write_picture(path: Path, pixels: Array, shape: list[int]) -> None:
    """`pixels` is (groups, images, height x width); a group's images stand side by side."""
    (height, width), (groups, together, _) = shape, pixels.shape
    low, high = np.nanmin(pixels, initial=0), np.nanmax(pixels, initial=1)
    if pixels.shape[2] < height * width:
        pixels, low, high = whole_patches(pixels), -CONTRAST, CONTRAST
    grey = (255 * (pixels - low) / (high - low)).clip(0, 255).reshape(-1, height, width, 1)
    zoom = max(1, SIDE // max(shape))
    images = np.where(np.isnan(grey), MISSING, grey).repeat(zoom, 1).repeat(zoom, 2)
    across = together * math.ceil(math.sqrt(groups / together))
    tall, wide = zoom * height + 2, zoom * width + 2
    gap = GAP * (together > 1)
    lefts = [2 + place * wide + place // together * gap for place in range(across)]
    sheet = Image.new("RGB", (lefts[-1] + wide, math.ceil(len(images) / across) * tall + 2), BORDER)
    for index, image in enumerate(images.astype(np.uint8)):
        sheet.paste(Image.fromarray(image), (lefts[index % across], index // across * tall + 2))
    with atomically(path) as file:
        sheet.save(file, "png")
