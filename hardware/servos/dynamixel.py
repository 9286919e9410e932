"""Robotis's X series, and MX with Protocol 2.0, as in the Koch, WidowX and ViperX arms.

Addresses and units are those of the maker's control table. Those below 64 are EEPROM, and are
only ever read. Load is PWM, which every model can limit and report; not all measure current.
"""

import math
import struct
from collections.abc import Mapping, Sequence

import dynamixel_sdk as sdk

from ontogeny.hardware.servos.bus import BusError, Reading, Servo
from ontogeny.hardware.servos.sdk import COUNTS, STEP, counts, flagged, open_port, talking

_DRIVE_MODE, _MODE, _OFFSET, _PWM_LIMIT, _HIGH = 10, 11, 20, 36, 48
_TORQUE, _HARDWARE_ERROR, _WATCHDOG, _GOAL_PWM, _PROFILE, _GOAL = 64, 70, 98, 100, 108, 116
_PRESENT, _SENSES = 124, struct.Struct("<h6xi10xB")
"""PWM, position and temperature."""
_MX = (30, 311, 321)
_ONE_TURN, _MANY_TURNS = (3,), (4, 5)
_REVERSED, _TIMED_PROFILE = 1, 4
_FULL = 885
_SPEED_UNIT = 0.229 * math.tau / 60
_ALERT = 128
_ERRORS = {
    1: "its supply voltage is out of range",
    4: "it has overheated",
    8: "its encoder has failed",
    16: "its circuit has had a shock, or lacks power",
    32: "it is overloaded",
}


class DynamixelBus:
    def __init__(self, port: str, baud: int) -> None:
        self.port, self._sdk = sdk.PortHandler(port), sdk.PacketHandler(2.0)
        self._turns: dict[int, int] = {}
        """The whole turns [counts] in each servo's last reading."""
        open_port(self.port, baud)

    def describe(self, servo: int) -> Servo | None:
        with talking(self.port):
            data, result, _ = self._sdk.readTxRx(self.port, servo, 0, _TORQUE)
        if result != sdk.COMM_SUCCESS:
            return None
        stored = bytes(data).ljust(_TORQUE, b"\0")
        (model,), mode = struct.unpack_from("<H", stored), stored[_MODE]
        (offset,) = struct.unpack_from("<i", stored, _OFFSET)
        high, low = (
            struct.unpack_from("<ii", stored, _HIGH) if mode in _ONE_TURN else (COUNTS - 1, 0)
        )
        unfit = ""
        if model not in _MX and not 1000 <= model < 2000:
            unfit = "it is not of the X series, so its registers differ"
        elif mode not in _ONE_TURN + _MANY_TURNS:
            unfit = f"it is in operating mode {mode}; set that to 3, position"
        way = ", reversed" if stored[_DRIVE_MODE] & _REVERSED else ""
        return Servo(f"model {model}", low * STEP, high * STEP, f"offset {offset}{way}", unfit)

    def read(self, servos: Sequence[int]) -> list[Reading]:
        replies = []
        with talking(self.port):
            # The SDK's GroupSyncRead drops each reply's error byte, so its steps are taken here.
            self._sdk.syncReadTx(self.port, _PRESENT, _SENSES.size, servos, len(servos), False)
            for servo in servos:
                data, result, error = self._sdk.readRx(self.port, servo, _SENSES.size)
                self._check(servo, result, error & ~_ALERT)
                if len(data) != _SENSES.size:
                    raise BusError(f"servo {servo} sent an answer to another question")
                replies.append((servo, error, *_SENSES.unpack(bytes(data))))
        readings = []
        for servo, alert, pwm, position, celsius in replies:
            self._turns[servo] = position - position % COUNTS
            trouble = self._trouble(servo) if alert else ""
            readings.append(Reading(position % COUNTS * STEP, abs(pwm) / _FULL, celsius, trouble))
        return readings

    def engage(self, servo: int, angle: float, speed: float, load: float) -> None:
        timed = self._get(servo, _DRIVE_MODE, "B") & _TIMED_PROFILE
        # A watchdog that another program left tripped makes every goal read-only.
        self._put(servo, _WATCHDOG, "B", 0)
        self._put(
            servo, _GOAL_PWM, "h", min(round(load * _FULL), self._get(servo, _PWM_LIMIT, "H"))
        )
        # No limit on acceleration; then a top speed, where 0 is none, or a move's time [ms].
        self._put(servo, _PROFILE, "II", 0, 50 if timed else max(round(speed / _SPEED_UNIT), 1))
        if self._get(servo, _MODE, "B") in _ONE_TURN:
            # A limp servo counts whole turns, and forgets them when its torque comes on.
            self._turns[servo] = 0
        self._put(servo, _GOAL, "i", self._goal(servo, angle))
        self._put(servo, _TORQUE, "B", 1)

    def write(self, angles: Mapping[int, float]) -> None:
        group = sdk.GroupSyncWrite(self.port, self._sdk, _GOAL, 4)
        for servo, angle in angles.items():
            group.addParam(servo, list(struct.pack("<i", self._goal(servo, angle))))
        with talking(self.port):
            if group.txPacket() != sdk.COMM_SUCCESS:
                raise BusError("the goals could not be sent")

    def release(self, servo: int) -> None:
        self._put(servo, _TORQUE, "B", 0)

    def close(self) -> None:
        self.port.closePort()

    def _goal(self, servo: int, angle: float) -> int:
        return counts(angle) + self._turns.get(servo, 0)

    def _trouble(self, servo: int) -> str:
        return flagged(self._get(servo, _HARDWARE_ERROR, "B"), _ERRORS) or "it has a fault"

    def _get(self, servo: int, address: int, layout: str) -> int:
        size = struct.calcsize(f"<{layout}")
        with talking(self.port):
            data, result, error = self._sdk.readTxRx(self.port, servo, address, size)
        self._check(servo, result, error & ~_ALERT)
        return int.from_bytes(data, "little")

    def _put(self, servo: int, address: int, layout: str, *values: int) -> None:
        data = list(struct.pack(f"<{layout}", *values))
        with talking(self.port):
            result, error = self._sdk.writeTxRx(self.port, servo, address, len(data), data)
        self._check(servo, result, error & ~_ALERT)

    def _check(self, servo: int, result: int, error: int) -> None:
        if result != sdk.COMM_SUCCESS:
            raise BusError(f"servo {servo} does not answer")
        if error:
            raise BusError(f"servo {servo} refuses: {self._sdk.getRxPacketError(error)}")
