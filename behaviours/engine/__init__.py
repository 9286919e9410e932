"""Loading, checking and ticking trees."""
