"""The sweeps that `ontogeny sweep NAME` finds."""
