name: The present console reads the released one's records whole
rig: _mega.yaml
eeprom: ../console/records-mega.hex
steps:
  - include: ../console/_records.yaml
