cases:
  two are red:
    variables: {count: 2}
  three are green:
    given: {inputs: {toys: [green, red, green, blue, green], wanted: green}}
    variables: {count: 3}
  none is yellow:
    given: {inputs: {wanted: yellow}}
    status: failure
    variables: {count: 0}
  there are no toys:
    given: {inputs: {toys: []}}
    status: failure
