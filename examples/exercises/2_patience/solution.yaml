placeholders: [grab, lift]
root:
  sequence:
    - retry:
        attempts: 3
        child:
          timeout:
            seconds: 2
            child: grab
    - lift
