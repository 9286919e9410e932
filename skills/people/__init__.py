"""Seeing and imitating a person."""
