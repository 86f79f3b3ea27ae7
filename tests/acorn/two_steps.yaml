# Laid over the paper scale's params. It only shrinks counts and names stand-ins.
seeds: [0]
direction_seeds: [0]
workers: [0, 1]
data:
  train: {"*": 6}
  validation: 2
  test: {los: 6, multipath: 6, doa: 4, doppler: 4, range: 4}
physics: {steps: 2}
shipped: {steps: 2}
phase: {train: {"*": 4}, test: 6}
spectral: {"*": {steps: 2, batch: 2}}
llm: {model: tiny-random, steps: 2, batch: 7}
joint: {model: tiny-random, whisper: tiny-random, steps: 2, batch: 2}
questions: 4
rooms: {per_class: 1, clips: 1}
traced: {rooms: 2, clips: 1}
