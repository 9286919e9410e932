inputs:
  toys: [red, blue, red]
  wanted: red
root:
  sequence:
    - set: {count: 0}
    - for_each:
        items: $toys
        as: $toy
        child:
          if:
            condition: $toy == $wanted
            then:
              set: {count: $count + 1}
    - condition: $count > 0
