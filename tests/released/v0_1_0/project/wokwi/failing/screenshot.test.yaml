version: 1
steps:
  - write-serial: "o60\n"
  - delay: 100ms
  - take-screenshot: { part-id: screen, compare-with: ../board/letter.png } # fails here
