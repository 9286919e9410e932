"""The simulated world for one browser: its shapes once, and then a pose for each at each frame."""

import base64
from typing import Any

import numpy as np

from ontogeny.agent.console.page import shapes
from ontogeny.hardware.sim.figure import PARTS
from ontogeny.hardware.sim.render import WOOD
from ontogeny.hardware.sim.scenery import Puppet, Scenery
from ontogeny.hardware.sim.world import FLOOR


class WorldView:
    def __init__(self, robot: str) -> None:
        self.robot, self._puppet = robot, Puppet(robot)
        self._setting = self._poses = ""
        self._sent: dict[str, bool] = {}
        self._geoms = np.zeros(0, int)
        world = self._puppet.world
        centres = world.data.geom_xpos[self._puppet.shown()]
        self._robot = centres[centres[:, 2] > 0]
        """Its parts above the table, at rest."""

    def changes(self, scenery: Scenery) -> dict[str, Any]:
        """Return what the browser lacks: the `cast` of shapes, their `poses`, or neither."""
        self._puppet.take(scenery)
        news: dict[str, Any] = {}
        if scenery.setting != self._setting:
            self._setting, news["cast"] = scenery.setting, self._cast()
        data = self._puppet.world.data
        numbers = np.hstack([data.geom_xpos[self._geoms], data.geom_xmat[self._geoms]])
        poses = base64.b64encode(numbers.astype("<f4").tobytes()).decode()
        if news or poses != self._poses:
            self._poses = news["poses"] = poses
        return news

    def _cast(self) -> dict[str, Any]:
        world = self._puppet.world
        model, parts, fresh, geoms = world.model, [], dict[str, Any](), []
        shown = self._puppet.shown()
        if world.table:  # the caregiver stands just where they would hide it, so show only an arm
            shown = shown[model.geom_bodyid[shown] != model.body(PARTS[0]).id]
        for geom in shown.tolist():
            name = shapes.name_of(model, geom)
            if name not in self._sent:
                shape = shapes.shape_of(model, geom)
                self._sent[name] = shape is not None
                fresh |= {name: shape.as_json()} if shape else {}
            if self._sent[name]:
                top = model.geom(geom).name == "table/top"
                colour = WOOD if top else (255 * model.geom_rgba[geom, :3]).round().tolist()
                furniture = model.body(model.geom_bodyid[geom]).name == "table"
                parts.append({"shape": name, "colour": colour, "top": top, "still": furniture})
                geoms.append(geom)
        self._geoms = np.array(geoms, int)
        table = world.body.table
        return {
            "shapes": fresh,
            "parts": parts,
            "toys": [
                {
                    "name": name,
                    "part": geoms.index(model.body(f"toy/{name}").geomadr[0]),
                    "size": piece.size,
                    "flat": piece.flat,
                }
                for name, piece in world.pieces.items()
            ],
            "table": {"x": table.x, "y": table.y} if world.table else None,
            "floor": FLOOR,
            "focus": self._focus(),
        }

    def _focus(self) -> dict[str, Any]:
        """Return the ball that the picture should hold, and the side from which it shows best."""
        world, area = self._puppet.world, self._puppet.world.body.play_area
        if world.table:
            view, margin, more = "table", 0.05, np.column_stack([area.x, area.y, [0, 0]])
        elif world.figure_shown:
            centres = world.data.geom_xpos[self._puppet.shown()]
            view, margin, more = "between", 0.1, centres[centres[:, 2] > -0.2]
        else:
            view, margin, more = "facing", 0.25, self._robot
        points = np.vstack([self._robot, more])
        low, high = points.min(axis=0), points.max(axis=0)
        radius = float(np.linalg.norm(high - low)) / 2 + margin
        return {"centre": ((low + high) / 2).tolist(), "radius": radius, "view": view}
