# The files in this folder are only read: they give the readers' fuzz test the keys that no example has.
target: uno
firmware: none.elf
supply: 5V
allow: [{ floating-input: A1 }]
parts:
  lamp: { type: led, anode: D13 }
  go: { type: button, pin: D2 }
  gps: { type: serial, rx: D7, tx: D8, baud: 4800, format: 9E2 }
