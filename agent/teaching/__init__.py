"""Learning from what a person shows."""
