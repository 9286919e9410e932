import time
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from fake_camera import FakeCamera

from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.sources.video import read_video
from ontogeny.hardware.sources.webcam import read_webcam


def film(name, codec, milliseconds, rotation=0):
    """Frames that are white in their top left corner, as stored."""
    picture = np.zeros((48, 64, 3), np.uint8)
    picture[:16, :16] = 255
    with av.open(name, "w") as container:
        stream = container.add_stream(codec, 25, width=64, height=48)
        if not name.endswith("avi"):
            stream.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for stamp in milliseconds:
            frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
            frame.pts, frame.time_base = stamp, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return Path(name)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp4", "h264"), ("a.mkv", "h264"), ("a.mov", "h264"), ("a.webm", "vp9")]
)
def test_a_variable_frame_rate_keeps_its_times(name, codec):
    times = [time for time, _ in read_video(film(name, codec, [100, 133, 200, 420, 450]))]
    assert times == pytest.approx([0, 0.033, 0.1, 0.32, 0.35], abs=1e-3)


@pytest.mark.parametrize("codec", ["h264", "mpeg4"])
def test_avi_frames_are_evenly_timed(codec):
    times = [time for time, _ in read_video(film("a.avi", codec, range(0, 400, 40)))]
    assert times == pytest.approx(np.arange(10) * 0.04)


def test_a_phone_video_is_turned_upright():
    _, picture = next(read_video(film("a.mov", "h264", [0, 40], rotation=-90)))
    assert picture.shape == (64, 48, 3)
    assert picture[4, -4].min() > 200 > picture[4, 4].max()


@pytest.mark.parametrize(("name", "codec"), [("a.mkv", "h264"), ("a.webm", "vp9")])
def test_a_video_that_is_cut_short_is_refused_where_it_breaks_off(name, codec):
    path = film(name, codec, range(0, 6000, 40))
    assert len(list(read_video(path))) == 150
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    frames = read_video(path)
    assert next(frames)[0] == 0
    with pytest.raises(BadInput, match=r"announces 6\.0 s .* cut short"):
        list(frames)


def test_sound_may_outlast_the_pictures():
    with av.open("a.mkv", "w") as container:
        pictures = container.add_stream("h264", 25, width=64, height=48)
        sound = container.add_stream("pcm_s16le", 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 24000), np.int16), layout="mono")
        silence.sample_rate, silence.pts = 8000, 0
        black = av.VideoFrame.from_ndarray(np.zeros((48, 64, 3), np.uint8), format="rgb24")
        container.mux([*pictures.encode(black), *pictures.encode(), *sound.encode(silence)])
    assert len(list(read_video(Path("a.mkv")))) == 1


def test_a_playlist_dressed_as_a_video_is_not_followed():
    film("other.mp4", "h264", [0, 40])
    Path("a.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(BadInput, match="not a video"):
        next(read_video(Path("a.mp4")))


def test_a_slow_reader_gets_the_webcams_newest_frame(monkeypatch):
    camera = FakeCamera((np.full((2, 2, 3), [n, 0, 0], np.uint8) for n in range(256)), fps=100)
    monkeypatch.setattr("cv2.VideoCapture", lambda _: camera)
    frames = read_webcam(0)
    first = next(frames)[1][0, 0, 0]
    time.sleep(0.3)
    assert next(frames)[1][0, 0, 0] > first + 3
    frames.close()
    assert camera.released


def test_a_missing_or_silent_webcam_is_explained(monkeypatch):
    monkeypatch.setattr("cv2.VideoCapture", lambda _: FakeCamera([]))
    with pytest.raises(BadInput, match="sends no pictures"):
        next(read_webcam(0))
    monkeypatch.setattr(FakeCamera, "isOpened", lambda _: False)
    with pytest.raises(BadInput, match="cannot open webcam 0"):
        next(read_webcam(0))
