target: MEGA2560
firmware: ..\..\firmware\board.hex
parts:
  lamp: &lamp { type: LED, anode: d22 }
  lämpchen zwei: { <<: *lamp, anode: pa2 }
