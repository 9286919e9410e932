"""The console: a web server beside a run, for its page and for scripts."""
