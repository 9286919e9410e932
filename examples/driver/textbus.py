"""A driver for a home-made controller board that answers each line of text with one line.

    get ID                       ->  DEGREES LOAD CELSIUS, or `none`
    hold ID DEGREES SPEED LOAD   ->  ok
    go ID DEGREES                ->  ok
    limp ID                      ->  ok

Install it with `pip install examples/driver`, and name it with `--driver textbus`.
"""

import math

import serial

from ontogeny.hardware.servos.bus import BusError, Reading, Servo


class TextBus:
    def __init__(self, port, baud):
        try:
            self._line = serial.Serial(port, baud, timeout=0.05, write_timeout=0.05)
        except OSError as error:
            raise BusError(f"cannot open {port}: {error}") from error

    def describe(self, servo):
        return None if self._ask("get", servo) == ["none"] else Servo("textbus", 0, math.tau)

    def read(self, servos):
        readings = []
        for servo in servos:
            try:
                degrees, load, celsius = map(float, self._ask("get", servo))
            except ValueError as error:
                raise BusError(f"servo {servo} does not answer") from error
            readings.append(Reading(math.radians(degrees), abs(load), celsius))
        return readings

    def engage(self, servo, angle, speed, load):
        self._ask("hold", servo, math.degrees(angle), math.degrees(speed), load)

    def write(self, angles):
        for servo, angle in angles.items():
            self._ask("go", servo, math.degrees(angle))

    def release(self, servo):
        self._ask("limp", servo)

    def close(self):
        self._line.close()

    def _ask(self, verb, *numbers):
        try:
            self._line.write(" ".join([verb, *(f"{n:g}" for n in numbers)]).encode() + b"\n")
            answer = self._line.readline()
        except OSError as error:
            raise BusError(f"the board has gone: {error}") from error
        if not answer.endswith(b"\n"):
            raise BusError("the board does not answer")
        return answer.decode(errors="replace").split()
