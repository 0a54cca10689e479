input: rows
detection:
  classes: 2    # disc, square
  heads:
    - {output: 0, anchors: [12, 12, 24, 24]}
