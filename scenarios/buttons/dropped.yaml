name: A press that counts in the firmware's turn is dropped
steps:
  - include: ../_expert.yaml
  - { down: [cell8, cell9], bounce: 0ms }
  - expect: { board: .../.O./.X. }
    within: 500ms
    for: 500ms
  - up: [cell8, cell9]
  - wait: 50ms
  # This answer takes a search of over 2 ms, in which cell 3 counts.
  - { down: cell1, bounce: 0ms }
  - wait: 2ms
  - { down: cell3, bounce: 0ms }
  - expect: { board: X../OO./.X. }
    allow: passes-without-input
    within: 500ms
    for: 500ms
