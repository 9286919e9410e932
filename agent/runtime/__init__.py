"""The loop that joins a body, a mind and a tree."""
