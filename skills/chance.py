"""Randomness: one seed, and a separate stream for each thing that draws on it."""

import zlib
from typing import Any

import numpy as np


class Streams:
    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._streams: dict[str, np.random.Generator] = {}

    def __call__(self, name: str) -> np.random.Generator:
        if name not in self._streams:
            self._streams[name] = np.random.default_rng([self._seed, zlib.crc32(name.encode())])
        return self._streams[name]

    def state(self) -> dict[str, Any]:
        return {name: dict(stream.bit_generator.state) for name, stream in self._streams.items()}

    def restore(self, state: dict[str, Any]) -> None:
        for name, saved in state.items():
            self(name).bit_generator.state = saved
