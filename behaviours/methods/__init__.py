"""The maps and servos that settings choose between: ours, the papers', and plugins'."""
