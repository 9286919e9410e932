"""What the robot learns of its body and of the space around it."""
