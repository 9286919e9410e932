"""Understanding a demonstrated task."""
