"""The shipped curricula."""
