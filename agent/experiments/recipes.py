"""From what a condition asks to the recipes of its jobs, checked and with their files packed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ontogeny.agent.curriculum.enrolment import Enrolment
from ontogeny.agent.curriculum.forks import BODIES, Inheritance, Origin, split
from ontogeny.agent.curriculum.loading import OWN_KEYS, SHIPPED
from ontogeny.agent.curriculum.progress import taken_in_order
from ontogeny.agent.curriculum.school import Plan
from ontogeny.agent.experiments.conditions import Asked, Entry
from ontogeny.agent.experiments.format import NO_ROBOT
from ontogeny.agent.experiments.jobs import Childhood, Experiment, Files, Recipe, read_folder
from ontogeny.agent.experiments.parcels import Packer, Parcel
from ontogeny.agent.experiments.protocols import Evaluate, find_protocol, named_file
from ontogeny.agent.experiments.wishes import Wishes, beside
from ontogeny.agent.runs import state
from ontogeny.agent.runs.brains import STARTING_BRAIN, find_brain
from ontogeny.agent.runs.checkpoints import CHECKPOINT, Checkpoint
from ontogeny.agent.runs.manifest import MANIFEST, reading_from
from ontogeny.agent.runtime.settings import Settings
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.behaviours.methods.catalogue import chosen
from ontogeny.behaviours.methods.settings import MethodSettings
from ontogeny.hardware.documents import BadInput, Place, locate, override
from ontogeny.hardware.documents.files import read_extended
from ontogeny.hardware.documents.validation import validate

_OF_A_CHILDHOOD = ("curriculum", "body", "until", "seconds", "from", *OWN_KEYS)
_BUILD = ("body", "body.model", "body.seed")
"""What makes a body, and so cannot change after birth."""
_PHYSICAL = "a sweep never moves a physical robot, or its rehearsal; name a simulated body"


@dataclass(frozen=True)
class Condition:
    name: str
    family: str
    factors: dict[str, Any]
    changes: dict[str, Any]
    """What it changes, as it was written."""
    infancy: Recipe | None
    childhood: Recipe | None
    experiments: dict[str, Recipe]


class Cook:
    def __init__(
        self, registry: Registry, code: Parcel, common: list[Entry], shared: str | None, at: Place
    ) -> None:
        """`code` holds what every job needs; `common` is what the top of the file asks."""
        self._registry, self._code, self._common = registry, code, common
        self._shared, self._shared_at = shared, at
        self._plugins = [Path(plugin) for plugin in code.plugins]
        self._infancies: dict[str, Recipe] = {}

    def condition(self, asked: Asked) -> Condition:
        wishes = Wishes(asked.entries, asked.place)
        infancy = childhood = None
        if wishes.keys.brain is None:
            if self._shared and not any(e.own and e.key == "from" for e in asked.entries):
                infancy = self._infancy(wishes)
            childhood, plan, robot = self._childhood(wishes, forked=infancy is not None)
            settings, given = plan.settings(), Files()
        else:
            settings, given = self._brain(wishes)
            robot = bool(given)
        experiments, moments = self._experiments(wishes, settings, given, robot)
        if childhood:
            assert isinstance(childhood.task, Childhood)
            childhood = replace(childhood, task=replace(childhood.task, moments=moments))
        elif not experiments:
            message = "with a `brain` there is no childhood; add `evaluate` or `protocols`"
            raise BadInput(wishes.place("brain").problem(message))
        changes = {entry.key: entry.value for entry in asked.entries if entry.own}
        return Condition(
            asked.name, asked.family, asked.factors, changes, infancy, childhood, experiments
        )

    @contextmanager
    def _packing(self) -> Iterator[Parcel]:
        parcel = replace(self._code, documents={}, made={}, present=set())
        self._registry.parsed.clear()
        with reading_from(Packer(parcel)):
            yield parcel

    def _infancy(self, wishes: Wishes) -> Recipe:
        """Conditions share an infancy as far as they share a body."""
        build = [entry for entry in wishes.entries if entry.own and entry.key in _BUILD]
        if (key := repr([entry[:2] for entry in build])) not in self._infancies:
            stop = [Entry("until", self._shared, self._shared_at, own=False)]
            entries = [entry for entry in self._common if entry.key != "seconds"] + build + stop
            self._infancies[key] = self._childhood(Wishes(entries, self._shared_at), False)[0]
        return self._infancies[key]

    def _childhood(self, wishes: Wishes, forked: bool) -> tuple[Recipe, Plan, bool]:
        """Also return whether there is a robot."""
        keys = wishes.keys
        with self._packing() as parcel, wishes.blaming(*MethodSettings.model_fields, "curriculum"):
            curriculum = keys.curriculum and named_file(
                keys.curriculum, SHIPPED, wishes.place("curriculum")
            )
            body = keys.body and named_file(keys.body, BODIES, wishes.place("body"))
            asked = Enrolment(
                curriculum, body, None, None, keys.until, wishes.changes, self._plugins,
                freeze=keys.freeze,
            )  # fmt: skip
            if not keys.freeze and any(e.own and e.key == "freeze" for e in wishes.entries):
                asked.changes["learning.frozen"] = []  # Or a fork would take its parent's.
            origin = self._origin(wishes) if keys.source else None
            with reading_from(Inheritance(origin) if origin else Packer(parcel)):
                plan, body = self._plan(asked, origin, wishes, forked)
                if body:
                    with wishes.blaming(*_BUILD):
                        self._check_body(body, plan)
        shared = self._shared if forked else None
        task = Childhood(
            curriculum, asked.body, keys.until, asked.changes, keys.seconds, [], shared
        )
        if origin and not forked:
            return Recipe(task, parcel, _files_of(origin), origin.named), plan, bool(body)
        return Recipe(task, parcel), plan, bool(body)

    def _origin(self, wishes: Wishes) -> Origin:
        run, stage = split(str(wishes.keys.source))
        with wishes.blaming("from"):
            return Origin.find(beside(str(run), wishes.place("from")) or run, stage)

    def _plan(
        self, asked: Enrolment, origin: Origin | None, wishes: Wishes, forked: bool
    ) -> tuple[Plan, str | None]:
        def check() -> tuple[Plan, str | None]:
            with wishes.blaming(*_BUILD, "from"):
                whole = asked.continuing(origin) if origin else asked
            return whole.check(self._registry)

        plan, body = check()
        order = taken_in_order(plan.curriculum)
        if forked:
            self._check_fork(wishes, order)
        if wishes.keys.scene:
            scene = named_file(wishes.keys.scene, "ontogeny.scenes", wishes.place("scene"))
            done = order[: order.index(str(self._shared)) + 1] if forked else []
            for stage in (stage for stage in order if stage not in done):
                asked.changes.setdefault(f"stages.{stage}.scene", scene)
            plan, body = check()
        return plan, body

    def _check_fork(self, wishes: Wishes, order: list[str]) -> None:
        """Refuse what could have no effect, because the shared infancy has been through it."""
        if self._shared not in order:
            message = f"this curriculum has no stage '{self._shared}' to go on from"
            raise BadInput(wishes.place("curriculum", "stages").problem(message))
        done = order[: order.index(self._shared) + 1]
        for entry in wishes.entries:
            stage = entry.key.split(".")[1] if entry.key.startswith("stages.") else None
            if (entry.own and stage in done) or (entry.key == "until" and entry.value in done[:-1]):
                message = (
                    f"{stage or entry.value} is part of the shared infancy, which every condition "
                    "has alike; share an earlier stage, or none"
                )
                raise BadInput(entry.place.problem(message))

    def _check_body(self, name: str, plan: Plan) -> None:
        from ontogeny.agent.runtime.being import Being
        from ontogeny.hardware.sim.scene import load_scene

        if "bus" in read_extended(locate(name, BODIES), BODIES, [])[0]:
            raise BadInput(_PHYSICAL)
        being = Being.born(name, 0, plan.settings(), self._registry.modules)
        for scene in {stage.scene for stage in plan.curriculum.stages.values() if stage.scene}:
            being.set_scene(load_scene(scene))

    def _brain(self, wishes: Wishes) -> tuple[Settings, Files]:
        own = any(entry.own and entry.key == "brain" for entry in wishes.entries)
        for key, value, place, theirs in wishes.entries:
            idle = key in _OF_A_CHILDHOOD or key.partition(".")[0] in OWN_KEYS
            if idle and value is not None and theirs >= own:
                message = f"with a `brain` there is no childhood for '{key}' to change; remove one"
                raise BadInput(place.problem(message))
        changes = {k: v for k, v in wishes.changes.items() if k.partition(".")[0] not in OWN_KEYS}
        frozen = {"learning.frozen": wishes.keys.freeze} if wishes.keys.freeze else {}
        with wishes.blaming(*MethodSettings.model_fields):
            settings = override(Settings(), changes | frozen)
            for role in MethodSettings.model_fields:
                chosen(role, getattr(settings, role), self._registry.modules)
        if (name := str(wishes.keys.brain)) == NO_ROBOT:
            return settings, {}
        with wishes.blaming("brain"):
            brain = find_brain(beside(name, wishes.place("brain")) or name).state
            if "bus" in brain["body"]:
                raise BadInput(_PHYSICAL)
        return settings, {STARTING_BRAIN: state.encode(dict(Checkpoint(brain=brain)))}

    def _experiments(
        self, wishes: Wishes, settings: Settings, given: Files, robot: bool
    ) -> tuple[dict[str, Recipe], list[tuple[str, float]]]:
        recipes, moments = {}, set()
        plain = settings.model_dump(mode="json", exclude_unset=True)
        for label, name, parameters, place in wishes.protocols():
            kind = find_protocol(name, self._registry, place)
            if wishes.keys.scene and "scene" in kind.model_fields and "scene" not in parameters:
                parameters.put("scene", wishes.keys.scene, wishes.place("scene"))
            protocol = validate(parameters, kind.model_validate, kind, place)
            with self._packing() as parcel, wishes.blaming(f"protocols.{name}", "evaluate"):
                protocol = protocol.prepared(self._registry, place)
            if isinstance(protocol, Evaluate):
                if not robot or (given and protocol.moments):
                    need = "a childhood" if robot else "a robot"
                    raise BadInput(
                        place.problem(f"this evaluation needs {need}, and there is none")
                    )
                moments.update(protocol.moments)
            task = Experiment(name, protocol.model_dump(mode="json", by_alias=True), plain)
            recipes[label] = Recipe(task, parcel, given)
        return recipes, sorted(moments)


def _files_of(origin: Origin) -> Files:
    """Return as much of a run as a fork needs."""
    files = {f"files/{name}": data for name, data in read_folder(origin.run / "files").items()}
    manifest = origin.manifest.model_dump_json().encode()
    return files | {MANIFEST: manifest, CHECKPOINT: state.encode(dict(origin.checkpoint))}
