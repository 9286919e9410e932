"""The shipped trees."""
