"""`ontogeny reproduce`: the two papers' experiments, and what became of their results."""
