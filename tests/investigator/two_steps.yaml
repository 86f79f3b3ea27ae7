# Laid over the paper scale's params. It only shrinks counts and names stand-ins.
seeds: [0]
sizes: {lessons: 1500, triggers: 30, strings: 30, facts: 30}
# Until a target has learned some facts, none can be asked for.
targets: {shape: &shape {width: 16, layers: 1, heads: 2}, triggers: {model: tiny-random, steps: 2, batch: 2}, strings: 2, facts: 80, batch: 32, learning_rate: 0.01}
investigators:
  shape: *shape
  triggers: &search {components: 2, reverse: {steps: 2, batch: 2}, dpo: {rounds: 1, draws: 2, steps: 2}}
  strings: *search
  facts: *search
  sweep: [1.0]
samples: {"*": 2}
real_data: {prompts: 20}
real: {model: tiny-random, held_out: 2, budget: 3, recipe: *search}
