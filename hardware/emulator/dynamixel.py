"""An XM430: Protocol 2.0's packets, with their byte stuffing and CRC, and its error numbers."""

import struct
from collections.abc import Mapping
from typing import Self

from ontogeny.hardware.emulator.servo import EmulatedServo, Motor, shares

_HEADER, _PLAIN, _STUFFED = b"\xff\xff\xfd\x00", b"\xff\xff\xfd", b"\xff\xff\xfd\xfd"
_PING, _READ, _WRITE, _STATUS, _SYNC_READ, _SYNC_WRITE = 1, 2, 3, 0x55, 0x82, 0x83
_EVERYONE = 0xFE
_NO_SUCH_INSTRUCTION, _OUT_OF_RANGE, _BEYOND_LIMIT, _NO_ACCESS, _ALERT = 2, 4, 6, 7, 128
_COUNTS_A_SECOND = 0.229 * 4096 / 60


def crc(data: bytes) -> bytes:
    """CRC-16 with the polynomial 0x8005, unreflected, from zero."""
    value = 0
    for byte in data:
        value ^= byte << 8
        for _ in range(8):
            value = (value << 1 ^ (0x8005 if value & 0x8000 else 0)) & 0xFFFF
    return value.to_bytes(2, "little")


class DynamixelServo(EmulatedServo):
    STORED = 64

    def __init__(self, number: int, motor: Motor, low: int, high: int) -> None:
        super().__init__(number, motor, low, high)
        for address, value in {6: 45, 7: number, 8: 3, 11: 3, 13: 2, 31: 80, 68: 2}.items():
            self.put(address, 1, value)
        for address, value in {0: 1020, 36: 885, 84: 800, 100: 885, 144: 120}.items():
            self.put(address, 2, value)
        for address, value in {20: -100 - number, 48: high, 52: low}.items():
            self.put(address, 4, value)

    @classmethod
    def take(cls, received: bytearray) -> bytes | None:
        while len(received) >= 7:
            end = 7 + int.from_bytes(received[5:7], "little")
            if received[:4] == _HEADER and 10 <= end <= 1024:
                if len(received) < end:
                    return None
                if crc(bytes(received[: end - 2])) == received[end - 2 : end]:
                    packet, received[:end] = bytes(received[:end]), b""
                    return packet
            del received[0]
        return None

    @classmethod
    def answer(cls, packet: bytes, servos: Mapping[int, Self]) -> list[bytes]:
        number, instruction, data = packet[4], packet[7], packet[8:-2].replace(_STUFFED, _PLAIN)
        address, size = struct.unpack_from("<HH", data.ljust(4, b"\0"))
        if instruction == _SYNC_READ:
            return [servos[n]._read(address, size) for n in data[4:] if n in servos]
        if instruction == _SYNC_WRITE:
            for n, own in shares(data[4:], size):
                if n in servos:
                    servos[n]._write(address, own)
            return []
        replies = []
        for servo in (servo for n, servo in servos.items() if number in (n, _EVERYONE)):
            if instruction == _PING:
                replies.append(servo._status(0, bytes(servo.memory[:2] + servo.memory[6:7])))
            elif instruction == _READ:
                replies.append(servo._read(address, size))
            elif instruction == _WRITE:
                replies.append(servo._status(servo._write(address, data[2:])))
            else:
                replies.append(servo._status(_NO_SUCH_INSTRUCTION))
        return replies if number != _EVERYONE or instruction == _PING else []

    @property
    def _faults(self) -> int:
        return 4 * (self.motor.celsius > self.memory[31]) + 32 * self.motor.overloaded

    def _status(self, error: int, data: bytes = b"") -> bytes:
        body = bytes([_STATUS, error | _ALERT * bool(self._faults), *data]).replace(
            _PLAIN, _STUFFED
        )
        packet = _HEADER + struct.pack("<BH", self.number, len(body) + 2) + body
        return packet + crc(packet)

    def _read(self, address: int, size: int) -> bytes:
        motor = self.motor
        if address + size > len(self.memory):
            return self._status(_NO_ACCESS)
        self.put(124, 2, round(885 * motor.load))
        self.put(132, 4, motor.position)
        self.memory[64], self.memory[70], self.memory[146] = motor.on, self._faults, motor.celsius
        return self._status(0, bytes(self.memory[address : address + size]))

    def _write(self, address: int, data: bytes) -> int:
        written, motor, before = range(address, address + len(data)), self.motor, self.memory[:]
        if written.stop > 120 or (address < self.STORED and motor.on):
            return _NO_ACCESS
        self.memory[address : written.stop] = data
        goal, one_turn = self.get(116, 4, signed=True), self.memory[11] == 3
        error = 0
        if self.memory[98] == 0xFF and written.stop > 100:
            error = _OUT_OF_RANGE
        elif abs(self.get(100, 2, signed=True)) > self.get(36, 2) or (
            116 in written and one_turn and not self.get(52, 4) <= goal <= self.get(48, 4)
        ):
            error = _BEYOND_LIMIT
        if error:
            self.memory = before
            return error
        self.stored_writes += address < self.STORED
        if 64 in written:
            motor.on = self.memory[64] == 1
            if motor.on and one_turn:
                motor.position %= 4096
        motor.goal, motor.limit = goal, abs(self.get(100, 2, signed=True)) / 885
        motor.speed = self.get(112, 4) * _COUNTS_A_SECOND or float("inf")
        return 0
