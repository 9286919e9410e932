"""The robot's clock, in simulation and on hardware."""

TICK_S = 1 / 30
