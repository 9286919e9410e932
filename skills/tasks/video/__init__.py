"""From one fixed camera's pictures of a person at a table to the tracks of what was moved."""
