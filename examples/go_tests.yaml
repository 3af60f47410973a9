format: 1
rules: go.yaml
tests:
  a stone may not take its own last liberty:
    steps: [place B1, pass, place A2, illegal place A1]
  a ko may not be taken back at once:
    steps: [place A2, place B2, place B1, place C1, pass, place A1, expect B1.stone == none, illegal place B1]
  two passes end the game:
    steps: [place J10, pass, pass, scores 722 15]
