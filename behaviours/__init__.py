"""The tree language, and the leaves that decide while skills compute."""
