"""From pixels to coloured things."""
