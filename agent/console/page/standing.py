"""How a run stands, in the few words that head the page."""

from dataclasses import dataclass

from ontogeny.agent.live.remote import Remote
from ontogeny.agent.live.snapshot import Snapshot
from ontogeny.agent.runs.brains import STARTING_BRAIN
from ontogeny.agent.runs.manifest import resume_command


@dataclass(frozen=True)
class Standing:
    state: str
    """waking, running, paused or ended."""
    title: str
    detail: str = ""
    command: str = ""
    """What would wake a run that has ended."""


def of_live(snapshot: Snapshot | None) -> Standing:
    if not snapshot:
        return Standing("waking", "Waking up")
    if snapshot.paused:
        return Standing("paused", "Paused", snapshot.paused)
    stage, trial = snapshot.moment["stage"], snapshot.moment["trial"]
    title, detail = {
        "school": (f"Learning {stage}", f"trial {trial}"),
        "play": ("Playing", snapshot.moment["tree"]),
        "idle": ("Awake", "ready to be taught"),
        "demonstration": ("Being taught", ""),
    }[snapshot.activity]
    thinking = snapshot.thinking and snapshot.activity != "idle"
    return Standing("running", title, "thinking" if thinking else detail)


def of_ended(remote: Remote, ending: str | None) -> Standing:
    """`ending` is the log's word on its last session."""
    command = f"{resume_command(remote.run)} --console"
    command *= remote.manifest.kind == "run" or (remote.run / STARTING_BRAIN).exists()
    if ending == "finished":
        return Standing("ended", "Ended", "", command)
    if ending == "stopped":
        return Standing("ended", "Stopped", "It was stopped.", command)
    if ending:
        return Standing("ended", "Crashed", f"It {ending.removesuffix('.')}.", command)
    return Standing("ended", "Cut off", "Its process was killed, or lost power.", command)
