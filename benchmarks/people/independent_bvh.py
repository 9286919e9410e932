"""An arm's directions from a BVH file by another reader, bvhio, and by none of our own code."""

import bvhio
import numpy as np

# Shoulder, elbow, wrist, the other shoulder and the hips, in each family of skeletons.
FAMILIES = [
    "RightArm RightForeArm RightHand LeftArm RightUpLeg LeftUpLeg",
    "rShldr rForeArm rHand lShldr rThigh lThigh",
    "RightShoulder RightElbow RightWrist LeftShoulder RightHip LeftHip",
]


def directions(root, frames):
    """Return (frame, limb, 3) in the torso frame, from what `bvhio.readAsHierarchy` gave."""
    joints = {joint.Name: joint for joint, _, _ in root.layout()}
    names = next(names for family in FAMILIES if set(names := family.split()) <= set(joints))
    limbs = []
    for frame in frames:
        root.loadPose(int(frame))
        shoulder, elbow, wrist, other, *hips = (np.array(joints[n].PositionWorld) for n in names)
        left = other - shoulder
        forward = np.cross(left, shoulder + other - sum(hips))
        axes = np.array([forward, left, np.cross(forward, left)])
        axes /= np.linalg.norm(axes, axis=1, keepdims=True)
        limbs.append([axes @ (elbow - shoulder), axes @ (wrist - elbow)])
    return limbs / np.linalg.norm(limbs, axis=-1, keepdims=True)


def read(path):
    return bvhio.readAsHierarchy(str(path))
