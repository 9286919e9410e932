"""A robot that can be watched, steered and taught while it runs, and the outside end of that."""
