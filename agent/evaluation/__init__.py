"""Scoring by the referee, which the robot never sees."""
