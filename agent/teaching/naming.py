"""Names the gestures in a source, by how the robot's own arm would make them."""

from __future__ import annotations

from collections.abc import Iterator

from ontogeny.agent.runs.brains import StoredBrain
from ontogeny.agent.runtime.being import Being
from ontogeny.agent.runtime.settings import Settings
from ontogeny.agent.teaching.demonstrator import Demonstrator
from ontogeny.behaviours.library import Library
from ontogeny.hardware.documents import BadInput
from ontogeny.skills.control.mimic import ArmMap
from ontogeny.skills.people.recognition import Match, Recogniser


def recogniser_for(brain: StoredBrain, library: Library) -> Recogniser:
    mind = Being.raised(brain.state, 0, Settings()).mind
    if not (mind.brain.model and mind.brain.model.hand):
        raise BadInput(f"{brain.source} has not learned how its arm moves, so it knows no gestures")
    recogniser = Recogniser(ArmMap(mind.brain.model, mind.anatomy).feel)
    for name in library.names():
        recogniser.teach(name, library.load(name))
    return recogniser


def gestures_in(demonstrator: Demonstrator, recogniser: Recogniser) -> Iterator[Match]:
    """Yield a verdict on each movement: as it ends if the source is live, or else at the end."""
    sightings = (moment.sighting for moment in demonstrator.moments())
    if not demonstrator.live:
        yield from recogniser.survey(sighting.arm for sighting in sightings if sighting.arm)
        return
    yield from filter(None, (recogniser.observe(each.time, each.arm) for each in sightings))
    yield from filter(None, [recogniser.finish()])
