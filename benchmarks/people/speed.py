"""The whole of `ontogeny imitate` on 640x480 video: frames a second, and live, frame to command.

Live, a fake camera plays the clip at 30 Hz, so a real one's exposure and transfer are not counted.
"""

import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

from fake_camera import FakeCamera
from inputs import ontogeny, options

from ontogeny.hardware.sources.video import read_video, video_writer

given = options(__doc__, frames=400, heavy=1)
pictures = [picture for _, picture in read_video(given.data / "video" / "asl_book.mkv")]
pictures = list(islice(cycle(pictures + pictures[::-1]), given.frames))
print("| tracker | frames a second | a second of CPU | live: median, ms | 95% | most |")
print("|---" * 6 + "|")
with tempfile.TemporaryDirectory() as scratch:
    clip = Path(scratch, "clip.mp4")
    with video_writer(clip, 30) as add:
        for picture in pictures:
            add(picture)
    for tracker in ("full", "heavy") if given.heavy else ("full",):
        how = ["--brain", given.brain, "--models", given.models, "--tracker", tracker]
        ontogeny("imitate", clip, *how, "--end", 0.1)  # imports are not part of the rate
        start = time.process_time()
        result = ontogeny("imitate", clip, *how)
        rates = [result["frames"] / s for s in (result["wall_s"], time.process_time() - start)]
        with patch("cv2.VideoCapture", lambda _: FakeCamera(pictures)):
            latency = ontogeny("imitate", "webcam", *how)["latency_ms"]
        print("|", " | ".join([tracker, *(f"{x:.0f}" for x in [*rates, *latency.values()])]), "|")
