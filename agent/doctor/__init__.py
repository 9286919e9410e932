"""Checking an installation and a body, and recording a physical one."""
