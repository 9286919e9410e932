"""Body files: what a robot is made of, and the little of it that its mind is told."""
