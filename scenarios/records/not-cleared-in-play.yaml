name: Cell 9 clears nothing once a game has begun
eeprom: version-1.hex
steps:
  - down: cell9
  - wait: 1s
  - press: start
  - wait: 4s
  - up: cell9
  - { press: cell9, hold: 4s, allow: passes-without-input }
  - power-cycle
  - expect: { serial: "stats games=257 " }
