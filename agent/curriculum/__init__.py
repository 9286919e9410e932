"""Stages, promotion and the state machine over them."""
