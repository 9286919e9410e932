"""Files and devices that show a person."""
