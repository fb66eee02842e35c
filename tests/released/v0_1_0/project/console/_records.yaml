# Reads and adds to the records of eight games between two people, which `avrig play --eeprom` kept.
- expect: { serial: "stats games=8 x=5 o=2 draws=1 streak=3 last=X\r\n" }
- expect: { status: green }
# This replays the last game, which O started.
- press: [cell2, start]
- expect: { board: .../.../..O }
- expect: { board: X../.../..O }
- expect: { board: X../O../..O }
- expect: { board: XX./O../..O }
- expect: { board: XX./OO./..O }
- expect: { board: XXX/OO./..O }
- reset
- include: _two-people.yaml
- play: [1, 4, 2, 5, 3]
- wait: 200ms
- power-cycle
- expect: { serial: "stats games=9 x=6 o=2 draws=1 streak=4 last=X\r\n" }
