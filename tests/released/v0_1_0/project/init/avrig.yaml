# yaml-language-server: $schema=.avrig/rig.schema.json
target: mega2560
firmware: ../firmware/board.elf
parts:
  # led: { type: led, anode: D13 }
  # button: { type: button, pin: D2 }
