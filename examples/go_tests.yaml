format: 1
rules: go.yaml
tests:
  a stone may not take its own last liberty:
    steps: [place b1, pass, place a2, illegal place a1]
  a ko may not be taken back at once:
    steps: [place a2, place b2, place b1, place c1, pass, place a1, expect b1.stone == none, illegal place b1]
  two passes end the game:
    steps: [place j10, pass, pass, scores 722 15]
