"""From goals to joint motion."""
