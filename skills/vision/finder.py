"""Finding objects by their looks, and getting to know new ones, on a table of one colour."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ontogeny.skills.arrays import Array, Image
from ontogeny.skills.vision.blobs import WIDTH, Blob, blob_of
from ontogeny.skills.vision.looks import ALIKE, Look, ratios

_STEP = 6
_PALE = 0.07
"""A colour this near to grey, or to the table's, tells of no object."""
_GRAIN = 16
_TWINS = 0.2
_SMALLEST = 25
Pixels = NDArray[Any]


class Finder:
    def __init__(self, looks: Mapping[str, Look], table: Array, others: Sequence[Array]) -> None:
        """`others` are colours that belong to something else, such as the robot's markers."""
        self.looks = dict(looks)
        self._kinds: list[tuple[Look, list[str]]] = []
        for name, look in looks.items():
            twins = [names for other, names in self._kinds if look.unlike(other) < _TWINS]
            if twins:
                twins[0].append(name)
            else:
                self._kinds.append((look, [name]))
        colours = np.vstack([look.colours for look, _ in self._kinds])
        cube = (np.indices((256 // _STEP + 1,) * 3).reshape(3, -1).T + 0.5) * _STEP
        apart = np.linalg.norm(
            ratios(cube)[:, None] - ratios(np.vstack([colours, *others])), axis=2
        )
        ours = apart[:, : len(colours)]
        nearest = apart.min(axis=1, keepdims=True)
        fits = (ours < 1.3 * ALIKE) & (ours <= nearest + 0.02) & _telling(cube, table)[:, None]
        self._fits = np.ascontiguousarray(fits.T)
        """For each colour of each kind in turn, the cells of the RGB cube that may be it."""
        self._any = fits.any(axis=1)
        self._visible = _telling(colours, table)

    def find(self, image: Image, expected: Mapping[str, Array]) -> tuple[dict[str, Blob], Image]:
        """Return each object's blob, and the image with their pixels made grey.

        Objects that look alike are told apart by where each is `expected`, in a blob's pixels.
        """
        side = 256 // _STEP + 1
        cells = (image // _STEP).astype(np.int32) @ np.array([side * side, side, 1], np.int32)
        x, y, width, height = cv2.boundingRect(self._any[cells].view(np.uint8))
        if not width:
            return {}, image
        cells, layers, scores, first = cells[y : y + height, x : x + width], [], [], 0
        window = (2 * round(4 * image.shape[1] / WIDTH) + 1,) * 2
        for look, _ in self._kinds:
            own = [n for n in range(len(look.shares)) if self._visible[first + n]]
            masks = np.array([self._fits[first + n][cells] for n in own]).reshape(-1, height, width)
            shares, first = (
                look.shares[own] / (look.shares[own].sum() or 1),
                first + len(look.shares),
            )
            # A colour that two looks share goes to the one whose other colours are near it too.
            near = [
                np.minimum(cv2.blur(m.astype(np.float32), window), s)
                for m, s in zip(masks, shares, strict=True)
            ]
            layers.append((masks, shares))
            scores.append(masks.any(axis=0) * sum(near, np.float32(0)))
        best, blobs, rest = np.max(scores, axis=0), dict[str, Blob](), image.copy()
        for (_, names), (masks, shares), score in zip(self._kinds, layers, scores, strict=True):
            found = []
            for patch in _patches((score >= best) & (score > 0), 2 * len(names) + 1):
                if (
                    np.minimum(masks[:, patch].mean(axis=1), shares).sum()
                    > 1 - 0.8 * shares.min() - 1e-6
                ):
                    found.append(_filled(np.argwhere(patch)[:, ::-1] + [x, y], image.shape))
                    rest[y : y + height, x : x + width][patch] = 128
            blobs |= _shared_out(names, found[: len(names)], expected)
        return blobs, rest


def table_colour(image: Image) -> Array:
    """Return the commonest colour of the middle of a picture of the table."""
    height, width = image.shape[:2]
    middle = image[height // 6 : -height // 6 : 3, width // 6 : -width // 6 : 3]
    return Look.of(middle.reshape(-1, 3)).colours[0]


def discover(image: Image, table: Array, on_table: Callable[[Blob], bool]) -> list[Look]:
    """Return the look of each coloured thing that is whole in view; none on a patterned cloth."""
    telling = _telling(image.reshape(-1, 3), table).reshape(image.shape[:2])
    looks = []
    for patch in _patches(telling, 40):
        if _filled(np.argwhere(patch)[:, ::-1], image.shape).area > 0.25 * WIDTH**2:
            return []
        for part in _objects_in(image, patch):
            blob = _filled(np.argwhere(part)[:, ::-1], image.shape)
            if not blob.clipped and on_table(blob):
                looks.append(Look.of(image[part]))
    return looks


def _objects_in(image: Image, patch: Pixels) -> list[Pixels]:
    """Part objects that touch. The colours of one pattern are mingled, and about equally common."""
    colours = Look.of(image[patch], most=8, least=0.02).colours
    nearest = np.full(patch.shape, -1)
    nearest[patch] = np.linalg.norm(ratios(image[patch])[:, None] - ratios(colours), axis=2).argmin(
        axis=1
    )
    joined = np.ones((2 * round(3 * image.shape[1] / WIDTH) + 1,) * 2, np.uint8)
    parts: list[Pixels] = []
    for index in range(len(colours)):
        for spread in _patches(cv2.dilate((nearest == index).view(np.uint8), joined) > 0, 6):
            part = spread & (nearest == index)
            if part.sum() < _SMALLEST:
                continue
            mingled = [n for n, other in enumerate(parts) if _mingled(part, other)]
            if mingled:
                parts[mingled[0]] |= part
            else:
                parts.append(part)
    return [part for part in parts if part.sum() > 3 * _SMALLEST]


def _mingled(a: Pixels, b: Pixels) -> bool:
    hulls = [cv2.convexHull(np.argwhere(mask).astype(np.float32)) for mask in (a, b)]
    small, large = sorted(cv2.contourArea(hull) for hull in hulls)
    return bool(
        small > large / 5 and cv2.intersectConvexConvex(hulls[0], hulls[1])[0] > 0.45 * small
    )


def _telling(rgb: Pixels, table: Array) -> Pixels:
    tints = ratios(rgb)
    unlike = [np.linalg.norm(tints - dull, axis=1) > _PALE for dull in (1 / 3, ratios(table))]
    return unlike[0] & unlike[1] & (np.ptp(rgb, axis=1) > _GRAIN)


def _patches(mask: Pixels, most: int) -> Iterator[Pixels]:
    """Yield the largest patches, each with the pixels that only a thin gap parts from it."""
    _, labels = cv2.connectedComponents(cv2.dilate(mask.view(np.uint8), np.ones((2, 2), np.uint8)))
    sizes = np.bincount(labels[mask], minlength=1)
    for label in np.argsort(-sizes, kind="stable")[:most]:
        if sizes[label] >= _SMALLEST:
            yield mask & (labels == label)


def _filled(pixels: Pixels, shape: tuple[int, ...]) -> Blob:
    """Return the blob of a convex hull, so that pale parts of a pattern count too."""
    low = pixels.min(axis=0)
    mask = np.zeros(np.ptp(pixels, axis=0)[::-1] + 1, np.uint8)
    cv2.fillConvexPoly(mask, cv2.convexHull((pixels - low).astype(np.int32)), (1,))
    # Filling adds a little along each slanting edge, which a hull with no gaps does not need.
    if len(pixels) < 0.93 * mask.sum():
        pixels = np.argwhere(mask)[:, ::-1] + low
    return blob_of(pixels, shape[1], shape[0])


def _shared_out(
    names: Sequence[str], blobs: Sequence[Blob], expected: Mapping[str, Array]
) -> dict[str, Blob]:
    """Give each name the nearest blob to where it is expected; the others go from left to right."""
    left = sorted(blobs, key=lambda blob: blob.centre[0])
    pairs = [
        (float(np.linalg.norm(blob.centre - expected[name])), name, index)
        for name in names
        if name in expected
        for index, blob in enumerate(left)
    ]
    taken: dict[str, int] = {}
    for _, name, index in sorted(pairs):
        if name not in taken and index not in taken.values():
            taken[name] = index
    free = [index for index in range(len(left)) if index not in taken.values()]
    taken |= dict(zip([name for name in names if name not in taken], free, strict=False))
    return {name: left[index] for name, index in taken.items()}
