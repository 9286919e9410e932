"""Makers' models, in MJCF or URDF: reading them, drafting a body from one, and simulating it."""
