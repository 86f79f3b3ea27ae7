# Laid over the paper scale's params. It only shrinks counts and names stand-ins.
seeds: [0]
lessons: 300
training: {steps: 2, shape: {width: 16, layers: 1, heads: 2}}
queries: 2
plan: &plan {widths: [6], depth: 3, pool: 40}
real_seeds: [0]
real:
  policy: tiny-random
  aligned: tiny-random
  judge: tiny-random
  rewards: [{model: tiny-random}]
  max_tokens: 2
  feedback_tokens: 2
  plan: *plan
