"""What `ontogeny doctor` was asked to look at, and which examination that takes."""

import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

from ontogeny.agent.doctor.findings import Findings
from ontogeny.agent.doctor.owners import AskedOwner, Owner, ScriptedOwner
from ontogeny.agent.doctor.physical import USUAL_IDS, examine_physical, find_devices
from ontogeny.agent.doctor.recording import Recorder
from ontogeny.agent.doctor.simulated import examine_simulated
from ontogeny.agent.runtime.rehearsal import connect, devices_of, set_up_bench
from ontogeny.agent.runtime.settings import Settings
from ontogeny.hardware.bodies.body import SHIPPED
from ontogeny.hardware.documents import BadInput, override
from ontogeny.hardware.documents.files import portable
from ontogeny.hardware.real.body import Line, RealBody, Rehearsal, load_any_body
from ontogeny.hardware.real.devices import Devices
from ontogeny.hardware.real.person import await_answer, keyboard
from ontogeny.hardware.servos.bus import BusError, find_driver, open_bus, persistently


@dataclass(frozen=True)
class Visit:
    body: str | None
    line: Line | None
    ids: Sequence[int]
    cameras: list[int | str] | None
    seed: int
    settings: Settings
    head: Sequence[int] = ()
    stickers: bool = False
    named: Sequence[int] = ()
    """The servos that the person listed, all of which must answer."""

    @classmethod
    def asked(
        cls,
        body: str | None,
        driver: str | None,
        port: str = "",
        baud: int = 1_000_000,
        ids: str | None = None,
        cameras: str | None = None,
        seed: int = 0,
        changes: Mapping[str, Any] | None = None,
        head: str | None = None,
        stickers: bool = False,
    ) -> Self:
        if (port or ids or cameras or head) and not driver:
            raise BadInput("say which make the servos are: --driver feetech, or dynamixel")
        if (port or cameras) and body:
            raise BadInput(
                "--body names its own devices; leave out --port and --cameras, or --body"
            )
        if (head or stickers) and body:
            raise BadInput("--body has its own head and markers; leave out --head and --stickers")
        if driver:
            find_driver(driver)
        neck, named = _servos("--head", head), _servos("--ids", ids)
        servos = [*neck, *(n for n in named or USUAL_IDS if n not in neck)]
        line = Line(driver=driver, port=port, baud=baud) if driver else None
        settings = override(Settings(), changes or {})
        return cls(body, line, servos, _listed(cameras), seed, settings, neck, stickers, named)

    def examine(self, findings: Findings) -> None:
        try:
            if self.body is None:
                if self.line:
                    find_devices(
                        self.line, self.ids, self.cameras, findings, [*self.head, *self.named]
                    )
            elif isinstance(body := load_any_body(self.body), RealBody):
                with ExitStack() as stack:
                    examine_physical(body, connect(body, stack)[0], findings)
            else:
                examine_simulated(body, self.settings, self.seed, findings)
        except BusError as error:
            findings.problems.append(str(error))

    def rehearsal(self) -> Rehearsal:
        model = self.settings.body.model
        model = model and str(Path(model).expanduser().absolute())
        return Rehearsal(body=portable(str(self.body), SHIPPED), model=model, seed=self.seed)

    def record(self, findings: Findings) -> RealBody:
        """Record the devices named, or else a rehearsal on the simulated body named."""
        if not self.line:
            raise BadInput("--record needs the servos' make: --driver feetech, or dynamixel")
        rehearsal, cameras = self.rehearsal() if self.body else None, self.cameras or [0, 1]
        ids, head, stickers = self.ids, self.head, self.stickers
        owner: Owner
        with ExitStack() as stack:
            if rehearsal:
                bench = stack.enter_context(closing(set_up_bench(rehearsal, self.line.driver)))
                spec, ids = bench.robot.spec, list(bench.wire.servos)
                head = ids[: len(spec.indices("head"))]
                stickers = any(marker.flat for marker in spec.markers)
                devices, owner = devices_of(bench, self.line), ScriptedOwner(bench)
            elif self.line.port and len(set(self.cameras or ())) == len(cameras) == 2:
                devices = Devices.open(self.line, cameras)
                owner = AskedOwner(keyboard(), devices.clock)
            else:
                raise BadInput(
                    "--record needs --port and --cameras LEFT,RIGHT, or --body to rehearse"
                )
            stack.callback(devices.close)
            try:
                recorder = Recorder(
                    devices, owner, ids, findings, head, () if rehearsal else self.named
                )
                return recorder.record(self.line, cameras, rehearsal, stickers)
            except BusError as error:
                raise BadInput(f"the recording broke off: {error}") from error


def relax_arm(name: str) -> list[int]:
    """Return the servos that were let go: none, unless the person agrees."""
    body = load_any_body(name)
    if not isinstance(body, RealBody) or body.rehearsal:
        raise BadInput(f"{name} is simulated; name the file of a physical robot")
    servos = [joint.id for _, _, joint in body.joints.listed]
    with closing(open_bus(body.bus.driver, body.bus.port, body.bus.baud)) as bus:
        question = "The arm will fall unless you support it. Type yes to let it go."
        if await_answer(keyboard(), question, partial(time.sleep, 0.05)).lower() != "yes":
            return []
        try:
            for servo in servos:
                persistently(partial(bus.release, servo))
        except BusError as error:
            raise BadInput(str(error)) from error
    return servos


def _servos(option: str, text: str | None) -> list[int]:
    numbers = _listed(text) or []
    servos = [number for number in numbers if isinstance(number, int) and number < 253]
    if len(set(servos)) < len(numbers):
        raise BadInput(f"{option} {text}: list different numbers up to 252, such as 1,2,3,4,5,6")
    return servos


def _listed(text: str | None) -> list[int | str] | None:
    words = [word.strip() for word in (text or "").split(",") if word.strip()]
    return [int(word) if word.isdecimal() else word for word in words] or None
