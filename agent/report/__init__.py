"""A run's report: one page that needs no server and no network."""
