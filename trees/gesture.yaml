description: Watch the caregiver gesture, and move the arm the same way.
root:
  sequence:
    - rest
    - ask: {what: make_room}
    - ask: {what: stand_in_front}
    - face_person
    - parallel:
        success: 1
        children:
          - watch_arm
          - mimic
          - sequence:
              - wait: {seconds: 0.5}
              - ask: {what: gesture, details: {seconds: 3}}
    - rest
    - check_imitation
