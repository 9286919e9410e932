"""A learner and a servo of one's own.

ontogeny evaluate reach --brain graduate --plugin mine.py --set reach.method=spline
ontogeny evaluate grasp --brain graduate --plugin mine.py --set servo.method=kalman
"""

import numpy as np
from scipy.interpolate import RBFInterpolator

from ontogeny.behaviours.methods.reaching import ForwardMap
from ontogeny.behaviours.methods.servoing import JacobianServo


class Spline(ForwardMap):
    name = "spline"
    smoothing: float = 0.001  # A field is a setting: --set reach.smoothing=0.1

    def fit(self, joints, features):
        return RBFInterpolator(joints, features, kernel="cubic", smoothing=self.smoothing)


class Kalman(JacobianServo):
    name = "kalman"
    drift: float = 0.001

    def estimator(self, features, joints):
        return DriftingJacobian(features, joints, self.drift)


class DriftingJacobian:
    """Each row of the Jacobian is a random walk, and each move measures it to 2 mm."""

    def __init__(self, features, joints, drift):
        self.jacobian = np.zeros((features, joints))
        self.doubt, self.drift = np.eye(joints), drift * np.eye(joints)

    def update(self, joints, features):
        doubt = self.doubt + self.drift
        gain = doubt @ joints / (joints @ doubt @ joints + 0.002**2)
        self.jacobian += np.outer(features - self.jacobian @ joints, gain)
        self.doubt = doubt - np.outer(gain, joints @ doubt)
