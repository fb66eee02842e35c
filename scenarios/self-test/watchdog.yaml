name: The watchdog ends a hang within about a second, and the records and the game are as before
eeprom: ../records/version-1.hex
steps:
  # This stops the main loop, and leaves the tick running.
  - down: [start, cell5]
  - expect: { status: white }
    within: 100ms
  - up: [start, cell5]
  - expect: { reset: watchdog }
    after: 950ms
    within: 1050ms
    allow: passes-without-input
  - expect: { serial: "watchdog reset\r\nstats games=257 " }
  - include: ../_expert.yaml
  - { play: [1], firmware-plays: O }
  - expect: { board: X../.O./... }
    for: 3s
