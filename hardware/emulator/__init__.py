"""Servos that speak their makers' packets on a pseudo-terminal, and move a simulated body."""
