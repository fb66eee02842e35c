name: The released console reads its own records
eeprom: records-mega.hex
steps:
  - include: _records.yaml
