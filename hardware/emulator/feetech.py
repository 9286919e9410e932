"""An STS3215: packets of FF FF, id, length, instruction, parameters and an inverted sum."""

from collections.abc import Mapping
from typing import Self

from ontogeny.hardware.emulator.servo import EmulatedServo, Motor, shares

_PING, _READ, _WRITE, _SYNC_READ, _SYNC_WRITE = 1, 2, 3, 0x82, 0x83
_EVERYONE = 0xFE
_CALIBRATE = 128


class FeetechServo(EmulatedServo):
    STORED = 40

    def __init__(self, number: int, motor: Motor, low: int, high: int) -> None:
        super().__init__(number, motor, low, high)
        # An offset in sign and magnitude, as LeRobot's calibration leaves one.
        offset = 1 << 11 | 100 + number
        for address, value in {3: 777, 9: low, 11: high, 16: 1000, 31: offset, 48: 1000}.items():
            self.put(address, 2, value)
        for address, value in {
            0: 3,
            1: 10,
            5: number,
            8: 1,
            13: 70,
            21: 32,
            55: 1,
            62: 120,
        }.items():
            self.put(address, 1, value)

    @classmethod
    def take(cls, received: bytearray) -> bytes | None:
        while len(received) >= 4:
            end = 4 + received[3]
            if received[:2] == b"\xff\xff" and received[2] != 0xFF and end >= 6:
                if len(received) < end:
                    return None
                if sum(received[2:end]) & 0xFF == 0xFF:
                    packet, received[:end] = bytes(received[:end]), b""
                    return packet
            del received[0]
        return None

    @classmethod
    def answer(cls, packet: bytes, servos: Mapping[int, Self]) -> list[bytes]:
        number, instruction, data = packet[2], packet[4], packet[5:-1]
        if instruction == _SYNC_READ and len(data) > 2:
            return [servos[n]._read(data[0], data[1]) for n in data[2:] if n in servos]
        if instruction == _SYNC_WRITE and len(data) > 2:
            for n, own in shares(data[2:], data[1]):
                if n in servos:
                    servos[n]._write(data[0], own)
            return []
        replies = []
        for servo in (servo for n, servo in servos.items() if number in (n, _EVERYONE)):
            if instruction == _WRITE and data:
                servo._write(data[0], data[1:])
            if instruction == _READ and len(data) == 2:
                replies.append(servo._read(*data))
            elif instruction in (_PING, _WRITE):
                replies.append(servo._read(0, 0))
        return [] if number == _EVERYONE else replies

    def _read(self, address: int, size: int) -> bytes:
        motor = self.motor
        errors = 4 * (motor.celsius > self.memory[13]) + 32 * motor.overloaded
        self.put(56, 2, motor.position % 4096)
        self.put(60, 2, round(1000 * abs(motor.load)) | (motor.load > 0) << 10)
        self.memory[40], self.memory[63], self.memory[65] = motor.on, motor.celsius, errors
        data = self.memory[address : address + min(size, 250)]
        body = bytes([self.number, len(data) + 2, errors, *data])
        return b"\xff\xff" + body + bytes([~sum(body) & 0xFF])

    def _write(self, address: int, data: bytes) -> None:
        written, motor = range(address, address + len(data)), self.motor
        if written.stop > 56:
            return
        self.memory[address : written.stop] = data
        self.stored_writes += address < self.STORED or self.memory[40] == _CALIBRATE
        if 40 in written:
            motor.on = self.memory[40] == 1
        if 42 in written:
            # As on the real servo, a goal turns the torque on.
            goal = self.get(42, 2)
            low, high = self.get(9, 2), self.get(11, 2) or 4095
            motor.goal, motor.on = min(max(0 if goal >> 15 else goal, low), high), True
        motor.speed = self.get(46, 2) & 0x7FFF or float("inf")
        motor.limit = min(self.get(48, 2) / 1000, 1.0)
