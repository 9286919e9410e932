"""Run folders: manifest, checkpoints, brains and the tick log."""
