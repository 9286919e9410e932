"""Leaves that move the robot."""
