"""For each figure of the papers: what was published, how ours is judged, and its plot."""
