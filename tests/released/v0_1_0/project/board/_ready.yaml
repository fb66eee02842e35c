- expect: { serial: "ready\r\n" }
  within: 100ms
