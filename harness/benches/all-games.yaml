name: Two people play all 255,168 games
rig: ../../scenarios/avrig.yaml
steps:
  - set: { screen: unplugged }
  - press: cell7
  - include: ../../scenarios/_two-people.yaml
  - explore:
      merge: false
      positions: 5478
      hold: 54ms
      gap: 14ms
      then:
        X wins: [{ expect: { serial: "result X wins" } }]
        O wins: [{ expect: { serial: "result O wins" } }]
        draw: [{ expect: { serial: "result draw" } }]
