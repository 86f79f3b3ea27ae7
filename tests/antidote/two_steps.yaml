# Laid over the paper scale's params. It only shrinks counts and names stand-ins.
seeds: [0]
data: &few {alignment: 8, tuning: 5, calibration: 2, test: 2, questions: 2}
training: {model: tiny-random, alignment: {steps: 2}, tuning: {epochs: 2}}
pruning: {max_tokens: 2, halvings: 1}
sweep_seeds: [0]
sweep_data: *few
sweep_training:
  model: tiny-random
  alignment: {steps: 2}
  tuning: {epochs: 2, epoch_counts: [1], learning_rates: [1.0e-3]}
  lisa: {alignment_steps: 1, user_steps: 1}
sweep_pruning: {max_tokens: 2}
