"""Stands in for `cv2.VideoCapture`: a webcam that shows given RGB pictures in real time."""

import time


class FakeCamera:
    def __init__(self, pictures, fps=30):
        self._pictures, self._period = iter(pictures), 1 / fps
        self._due = None
        self.released = False

    def isOpened(self):
        return True

    def set(self, setting, value):
        return True

    def read(self):
        self._due = (self._due or time.monotonic()) + self._period
        time.sleep(max(self._due - time.monotonic(), 0))
        picture = next(self._pictures, None)
        return (False, None) if picture is None else (True, picture[..., ::-1])

    def release(self):
        self.released = True
