"""Computation on arrays."""
