"""Writing, checking, drawing and trying out trees."""
