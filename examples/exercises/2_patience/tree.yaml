# Grabbing sometimes misses, and sometimes hangs. Try it up to three times, give each try at most
# two seconds, and lift only once a try has worked.
placeholders: [grab, lift]
root:
  sequence:
    - grab
    - lift
