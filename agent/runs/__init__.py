"""What a run leaves on disk: its manifest, checkpoints, brain, inbox and tick log."""
