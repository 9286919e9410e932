"""Bodies and devices."""
