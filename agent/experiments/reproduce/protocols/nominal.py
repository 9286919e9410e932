"""The body as its drawings have it, for the analytic baseline. No robot is ever told this.

An individual differs from it in its links' lengths, its joints' zeros and its cameras.
"""

import mujoco
import numpy as np

from ontogeny.hardware.bodies.body import Body
from ontogeny.hardware.interface import Array, BodySpec
from ontogeny.hardware.sim.individual import looking
from ontogeny.skills.maps.model import Camera
from ontogeny.skills.vision.blobs import WIDTH


class Nominal:
    def __init__(self, body: Body, spec: BodySpec) -> None:
        model = mujoco.MjModel.from_xml_string(body.model_file.read_text(encoding="utf-8"))
        self._model, self._data, self._camera = model, mujoco.MjData(model), body.cameras.left
        self._positions = [model.joint(joint.name).qposadr[0] for joint in spec.joints]
        self._markers = sorted(body.markers.values(), key=lambda marker: marker.part)

    def pixels(self, postures: Array) -> Array:
        """Return (posture, 6): where the drawings put each marker in the left image."""
        return np.array([self._pixels(posture) for posture in postures])

    def _pixels(self, posture: Array) -> Array:
        model, data, eye = self._model, self._data, self._camera
        data.qpos[self._positions] = posture
        data.qpos[model.jnt_qposadr[model.eq_obj1id]] = data.qpos[
            model.jnt_qposadr[model.eq_obj2id]
        ]  # The second finger follows the first.
        mujoco.mj_kinematics(model, data)

        def place(link: str, at: tuple[float, float, float]) -> Array:
            return data.body(link).xpos + data.body(link).xmat.reshape(3, 3) @ at

        camera = Camera(
            data.body(eye.link).xmat.reshape(3, 3) @ looking(np.array(eye.towards)),
            place(eye.link, eye.at),
            WIDTH / 2 / np.tan(np.radians(eye.view_deg) / 2),
        )
        return camera.project(np.array([place(m.link, m.at) for m in self._markers])).ravel()
