# yaml-language-server: $schema=../.avrig/scenario.schema.json
# This is what the firmware was seen to do. Change it to what the firmware must do.
name: It starts
steps:
  - expect: { D41: high }
    within: 100ms
  - expect: { serial: ready }
    within: 100ms
  - expect: { D41: low }
    within: 100ms
  - expect: { D41: high }
    within: 100ms
  - wait: 1s # a crash or a watchdog reset fails any step
