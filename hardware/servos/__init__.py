"""Drivers for buses of servos, through their makers' SDKs."""
