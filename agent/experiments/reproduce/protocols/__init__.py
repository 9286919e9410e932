"""The papers' experiments, as protocols that any sweep can name."""
