"""Flat, round markers, made to look like the balls that the maps expect."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import cv2
import numpy as np

from ontogeny.skills.vision.blobs import Blob

_EDGE_ON = 0.3
"""A sticker that looks narrower than this share of its length is too thin to be placed by."""


def as_balls(blobs: Mapping[str, Blob], stickers: Collection[str]) -> dict[str, Blob]:
    """Return the blobs with each sticker as large as it would be face on, or left out."""
    seen = {name: _face_on(blob) if name in stickers else blob for name, blob in blobs.items()}
    return {name: blob for name, blob in seen.items() if blob}


def _face_on(blob: Blob) -> Blob | None:
    """However a disc is turned, it is seen as an ellipse whose long axis is its diameter."""
    moments = cv2.moments(blob.outline.astype(np.float32))
    if not moments["m00"]:
        return None
    spread = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]])
    short, long = 2 * np.sqrt(np.abs(np.linalg.eigvalsh(spread / moments["m00"])))
    # The outline runs through the middles of pixels: add the rim that makes up the area.
    long = (np.sqrt((long - short) ** 2 + 4 * blob.area / np.pi) + long - short) / 2
    area = float(np.pi * long**2)
    return replace(blob, area=area) if blob.area > _EDGE_ON * area else None
