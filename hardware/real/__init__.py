"""A physical robot: its body file, its cameras, its safety, and the person who looks after it."""
