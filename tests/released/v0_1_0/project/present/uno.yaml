name: The present console reads the released one's records whole
rig: _uno.yaml
eeprom: ../console/records-uno.hex
steps:
  - include: ../console/_records.yaml
