"""Experiments at scale: sweeps of seeds and conditions, and their statistics."""
