"""Nodes that need no robot."""
