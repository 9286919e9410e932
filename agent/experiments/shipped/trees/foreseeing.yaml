description: Explore as usual, and say so each time that the hand is within 6 mm of where it was foreseen.
root:
  sequence:
    - subtree: {file: exploration}
    - say: {message: The hand is where I thought.}
