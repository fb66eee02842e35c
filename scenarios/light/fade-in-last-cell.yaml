name: The ninth cell fades in too, and the marks before it stay full
steps:
  - include: ../_two-people.yaml
  - play: [8]
  - wait: 200ms
  - press: cell9
  - expect: { led9: blue }
    within: 53ms
    id: lit
  - expect:
      led8: { brightness: 100%, colour: green }
      led9: { brightness: 6.25%, colour: blue }
    within: 25ms
  - expect: { led9: { brightness: 100%, colour: blue } }
    since: lit
    after: 75ms
    within: 150ms
