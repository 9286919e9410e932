description: >-
  Wait for someone to wave, and wave back. Under `ontogeny play` the simulated caregiver waves;
  under `ontogeny imitate SOURCE --tree wave_back`, the person in the source does.
inputs: {caregiver: true, table: false, library: gestures}
root:
  sequence:
    - if:
        condition: $table
        then: scan
        else: {ask: {what: make_room}}
    - if:
        condition: $caregiver
        then: {sequence: [{ask: {what: stand_in_front}}, face_person]}
    - parallel:
        success: 1
        failure: 1
        children:
          - notice_wave
          - recognise: {wanted: wave, seconds: null, library: $library}
          - if:
              condition: $caregiver
              else: idle
              then:
                parallel:
                  - watch_arm
                  - sequence:
                      - ask:
                          what: gesture
                          details:
                            seconds: 3
                            postures:
                              [[75, 80, 10, 65], [75, 80, 10, 120], [75, 80, 10, 65],
                               [75, 80, 10, 120], [75, 80, 10, 65], [75, 80, 10, 120]]
                      - fail: {reason: the caregiver's wave went unnoticed}
    - perform: {gesture: wave, library: $library}
    - rest
