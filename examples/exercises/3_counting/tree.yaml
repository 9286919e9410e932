# Leave in $count the number of toys that have the wanted colour. Fail if there is none.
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
          set: {count: $count + 1}
