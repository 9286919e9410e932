"""Curricula: stages, the evidence that passes them, and the school that takes a robot through."""
