"""A pseudo-terminal with emulated servos on its far end, which any program can open as a port."""

import os
import select
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.emulator.dynamixel import DynamixelServo
from ontogeny.hardware.emulator.feetech import FeetechServo
from ontogeny.hardware.emulator.servo import EmulatedServo

MAKES: dict[str, type[EmulatedServo]] = {"feetech": FeetechServo, "dynamixel": DynamixelServo}


class Wire:
    def __init__(self, servos: Sequence[EmulatedServo], lost: float = 0.0, seed: int = 0) -> None:
        """`lost` is the share of packets, in each direction, that never arrive whole."""
        if not hasattr(os, "openpty"):
            raise BadInput("the emulator needs pseudo-terminals, which Windows lacks; use WSL")
        import tty

        self.servos, self.lost = {servo.number: servo for servo in servos}, lost
        self.packets = 0
        self._make, self._chance = type(servos[0]), np.random.default_rng(seed)
        self._near, self._far = os.openpty()
        tty.setraw(self._far)
        os.set_blocking(self._near, False)
        self.port = os.ttyname(self._far)
        self._received, self._lock, self._plugged = bytearray(), threading.Lock(), True
        self._thread = threading.Thread(target=self._serve, name="servos", daemon=True)

    def serve(self) -> None:
        """Answer whichever program opens the port, from a thread."""
        self._thread.start()

    def answer_at_once(self, serial: Any) -> None:
        """Answer a serial port of this process as soon as it has written.

        The SDKs time out by the wall clock, which a thread on a busy machine would miss. So does
        pyserial's write, even one that went out whole, if the process is held up in it.
        """
        write, serial.write_timeout = serial.write, None

        def write_and_deliver(data: bytes) -> int:
            written: int = write(data)
            self.deliver()
            return written

        serial.write = write_and_deliver

    def deliver(self) -> None:
        """Carry out all that has been sent so far."""
        with self._lock:
            while self._plugged and select.select([self._near], [], [], 0)[0]:
                self._received += os.read(self._near, 4096)
                while packet := self._make.take(self._received):
                    self.packets += 1
                    if self._chance.random() >= self.lost:
                        self._send(b"".join(self._make.answer(packet, self.servos)))

    def unplug(self) -> None:
        """Take the port away, as pulling out its cable does. The servos keep their power."""
        if self._plugged:
            self._plugged = False
            if self._thread.is_alive():
                self._thread.join()
            os.close(self._near)
            os.close(self._far)

    def _send(self, replies: bytes) -> None:
        if replies and self._chance.random() < self.lost:
            spoilt = self._chance.integers(len(replies))
            replies = replies[:spoilt] + bytes([replies[spoilt] ^ 0x10]) + replies[spoilt + 1 :]
        # Replies that nobody reads are lost, as on a wire.
        if replies and select.select([], [self._near], [], 0)[1]:
            os.write(self._near, replies)

    def _serve(self) -> None:
        while self._plugged:
            if select.select([self._near], [], [], 0.02)[0]:
                self.deliver()
            else:
                # A servo gives up on a packet that breaks off.
                with self._lock:
                    self._received.clear()
