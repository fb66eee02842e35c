steps:
  - expect: { serial: ready }
  - &light { send: "l5\n" }
  - expect: { lamp: On, lämpchen zwei: TRUE, d22: HIGH }
  - wait: 50ms
  - snapshot: all leds
  - send: "l0\n"
  - expect: { lamp: OFF }
  - *light
  - expect:	{ lamp: on }	
