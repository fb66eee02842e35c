name: The expert answers without a pause, and takes the next press from then on
steps:
  - include: ../_expert.yaml
  - { down: cell1, bounce: 0ms }
  - wait: 5ms
  # This counts just after the answer, which comes from the book.
  - { down: cell2, bounce: 0ms }
  - expect: { board: X../.O./... }
    within: 48ms
    allow: passes-without-input
  - expect: { board: XXO/.O./... }
    within: 20ms
