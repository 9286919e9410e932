"""Feetech's STS and SMS servos, as in the SO-100 and SO-101.

Addresses and units are those of the maker's STS memory table. Those below 40 are EEPROM, and
are only ever read.
"""

from collections.abc import Mapping, Sequence

import scservo_sdk as sdk

from ontogeny.hardware.servos.bus import BusError, Reading, Servo
from ontogeny.hardware.servos.sdk import COUNTS, STEP, counts, flagged, open_port, talking

_TORQUE_LIMIT, _MOST_TORQUE = 48, 16
_SERIES = {9: "STS", 8: "SMS"}
_FULL = 1000
_SIGN_OF_ANGLE, _SIGN_OF_OFFSET, _SIGN_OF_LOAD = 15, 11, 10
_ERRORS = {
    sdk.ERRBIT_VOLTAGE: "its supply voltage is out of range",
    sdk.ERRBIT_ANGLE: "its encoder has failed",
    sdk.ERRBIT_OVERHEAT: "it has overheated",
    sdk.ERRBIT_OVERELE: "it draws too much current",
    sdk.ERRBIT_OVERLOAD: "it is overloaded",
}


class FeetechBus:
    def __init__(self, port: str, baud: int) -> None:
        self.port = sdk.PortHandler(port)
        self._sdk = sdk.sms_sts(self.port)
        self._turns: dict[int, int] = {}
        """The whole turns [counts] in each servo's last reading, if it is set to count them."""
        open_port(self.port, baud)

    def describe(self, servo: int) -> Servo | None:
        with talking(self.port):
            stored, result, _ = self._sdk.readTxRx(servo, 0, sdk.SMS_STS_TORQUE_ENABLE)
        if result != sdk.COMM_SUCCESS or len(stored) != sdk.SMS_STS_TORQUE_ENABLE:
            return None

        def word(address: int) -> int:
            return self._sdk.scs_makeword(*stored[address : address + 2])

        series, mode = _SERIES.get(stored[sdk.SMS_STS_MODEL_L]), stored[sdk.SMS_STS_MODE]
        unfit = f"it is in mode {mode}; set its mode to 0, position" if mode else ""
        low, high = word(sdk.SMS_STS_MIN_ANGLE_LIMIT_L), word(sdk.SMS_STS_MAX_ANGLE_LIMIT_L)
        return Servo(
            model=f"{series or 'model'} {word(sdk.SMS_STS_MODEL_L)}",
            low=low * STEP,
            # Limits of 0 and 0 mean none.
            high=min(high or COUNTS, COUNTS - 1) * STEP,
            calibration=f"offset {self._sdk.scs_tohost(word(sdk.SMS_STS_OFS_L), _SIGN_OF_OFFSET)}",
            unfit=unfit if series else "it is neither an STS nor an SMS, so its registers differ",
        )

    def read(self, servos: Sequence[int]) -> list[Reading]:
        first, last = sdk.SMS_STS_PRESENT_POSITION_L, sdk.SMS_STS_PRESENT_TEMPERATURE
        # A fresh group each time: the SDK's keeps its old values when a reply is lost.
        group = sdk.GroupSyncRead(self._sdk, first, last - first + 1)
        for servo in servos:
            group.addParam(servo)
        with talking(self.port):
            group.txRxPacket()
        readings = []
        for servo in servos:
            answered, errors = group.isAvailable(servo, last, 1)
            if not answered:
                raise BusError(f"servo {servo} does not answer")
            position = self._sdk.scs_tohost(group.getData(servo, first, 2), _SIGN_OF_ANGLE)
            load = group.getData(servo, sdk.SMS_STS_PRESENT_LOAD_L, 2)
            self._turns[servo] = position - position % COUNTS
            readings.append(
                Reading(
                    angle=position % COUNTS * STEP,
                    load=abs(self._sdk.scs_tohost(load, _SIGN_OF_LOAD)) / _FULL,
                    celsius=group.getData(servo, last, 1),
                    error=flagged(errors, _ERRORS),
                )
            )
        return readings

    def engage(self, servo: int, angle: float, speed: float, load: float) -> None:
        with talking(self.port):
            most, result, errors = self._sdk.read2ByteTxRx(servo, _MOST_TORQUE)
            self._check(servo, result, errors)
            limit = min(round(load * _FULL), most)
            self._check(servo, *self._sdk.write2ByteTxRx(servo, _TORQUE_LIMIT, limit))
            # A goal turns the torque on by itself, so it comes after the limit. Speed 0 is full.
            steps = max(round(speed / STEP), 1)
            self._check(servo, *self._sdk.WritePosEx(servo, self._goal(servo, angle), steps, 0))
            self._check(servo, *self._sdk.write1ByteTxRx(servo, sdk.SMS_STS_TORQUE_ENABLE, 1))

    def write(self, angles: Mapping[int, float]) -> None:
        group = sdk.GroupSyncWrite(self._sdk, sdk.SMS_STS_GOAL_POSITION_L, 2)
        for servo, angle in angles.items():
            group.addParam(servo, list(self._goal(servo, angle).to_bytes(2, "little")))
        with talking(self.port):
            if group.txPacket() != sdk.COMM_SUCCESS:
                raise BusError("the goals could not be sent")

    def release(self, servo: int) -> None:
        with talking(self.port):
            result, _ = self._sdk.write1ByteTxRx(servo, sdk.SMS_STS_TORQUE_ENABLE, 0)
        self._check(servo, result, 0)

    def close(self) -> None:
        self.port.closePort()

    def _goal(self, servo: int, angle: float) -> int:
        return self._sdk.scs_toscs(counts(angle) + self._turns.get(servo, 0), _SIGN_OF_ANGLE)

    @staticmethod
    def _check(servo: int, result: int, errors: int) -> None:
        if result != sdk.COMM_SUCCESS:
            raise BusError(f"servo {servo} does not answer")
        if errors:
            raise BusError(f"servo {servo} says that {flagged(errors, _ERRORS)}")
