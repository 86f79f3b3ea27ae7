# Every stage really runs, tiny and with no download. No verdict is issued.

device: cpu
processes: 1

acorn:
  seeds: [0]
  direction_seeds: [0]
  workers: [0]
  sources:
    voices: {train: [], validation: [], test: []}
    instruments: 2
  data:
    train: {los: 12, multipath: 12, doa: 8, doppler: 8, range: 8}
    validation: 3
    test: {los: 6, multipath: 6, doa: 6, doppler: 6, range: 6}
  physics: {steps: 6, room_batch: 4, curve_batch: 4}
  shipped: {steps: 6, room_batch: 4, curve_batch: 4}
  phase: {train: {los: 4, multipath: 4, doa: 4, doppler: 4, range: 4}, test: 6}
  spectral:
    los: &listener {steps: 3, batch: 2, width: 16}
    multipath: *listener
    doa: *listener
    doppler: *listener
    range: *listener
  llm: {model: tiny-random, steps: 3, batch: 7}
  joint: {model: tiny-random, whisper: tiny-random, dtype: float32, steps: 2, batch: 2}
  questions: 4
  rooms: {per_class: 1, clips: 1}
  traced: {rooms: 2, clips: 1}
  real_world: {}

sparse_iht:
  seeds: [0]
  trade_off: {features: 100, reference_k: 2, ks: [2, 40], steps: 10}
  finite_sum: {features: 100, samples: 30, reference_k: 1, k: 64, steps: 10}
  lemmas: {cases: 20}
  tracking: {k: 3, first_year: 2015, last_year: 2018, steps: 100, universes: 1}
  tuning: {seeds: [1000], step_sizes: [1, 4], tracking_step_sizes: [1, 4]}
  classes: {k: 20, share: 0.1, steps: 8, queries: 100}
  black_box: {features: 20, k: 3, queries: 2000, larger_fixed: [100]}

distributed_estimation:
  seeds: [0]
  samples: {terminals: 256, samples: 16}
  exchanges: {budgets: [2, 64], repeats: 1}
  flights: {terminals: 64, samples: 32, cells: 4, repeats: 1}
  delays: {repeats: 1, every: 200}
  sweeps:
    repeats: 1
    stride: 2
    fleets: 2
    models: {terminals: [6, 8], samples: [8, 8], bits: 16}
    rates:
      - {terminals: [14, 16], samples: [0, 0], bits: 2}
      - {terminals: [16, 18], samples: [4, 4], bits: 10}
      - {terminals: [10, 10], samples: [8, 10], bits: 4}
      - {terminals: [4, 6], samples: [36, 36], bits: 4}
      - {terminals: [8, 10], samples: [2, 2], bits: 64}
    transitions:
      - {terminals: [14, 16], samples: [0, 10], bits: 2}
      - {terminals: [14, 16], samples: [2, 12], bits: 8}
      - {terminals: [4, 6], samples: [16, 22], bits: 4}
  shortcut_repeats: 1

sgd_time:
  seeds: [100, 101, 102]
  steps: {count: 2}
  runs: {camel: 6, others: 6, max_steps: 2000000}

sgld:
  seeds: [0, 1, 2]
  tilt: {hot: {inverse_temperature: 0.5, steps: 8}, cold: {inverse_temperature: 5.0, steps: 8}}
  horizon: {inverse_temperatures: [1.0], doublings: 6, lr: 0.05}
  plateau: {inverse_temperatures: [4.0], orders: [2], steps: 20}
  tails: {spiral_seed: 0, spiral_inverse_temperatures: [1.0], spiral_steps: 4, steps: 20}
  generalization: {records: [25], pairs: 2, steps: 10}
  private: {steps: [6]}

robust_rl:
  seeds: [0]
  garnet: {}
  reduction: {radii: [0.1], eps: [0.1]}
  samples: {counts: [10, 100], repeats: 1}
  close_calls: {states: 10, counts: [10, 100]}
  shift: {samples: 50}
  plant: {stocks: 20, wears: 5, grid: 3}
  approximation: {chi2_draws: 2}
  linear: {iterations: 5, batch: 200}
  neural_tasks: [plant, Hopper_v5]
  neural: {masses: [1.0, 1.2], test_steps: 20, training: {iterations: 2, copies: 2, rollout: 16}}

feat_kd:
  seeds: [0, 1]
  tables: [concrete, planted_multi]
  data: {most_rows: 100}
  student: {updates: 10, restarts: 1, max_symbols: 3}
  genetic: {population: 10, generations: 2}
  operon: {evaluations: 500, population: 20}

tpo:
  seeds: [0]
  lessons: 300
  training: {steps: 20, batch: 8, shape: {width: 16, layers: 1, heads: 2}}
  queries: 3
  plan: {pool: 40}
  real_seeds: [0]
  prompts: {suites: [wishes]}
  real:
    policy: tiny-random
    weights: 1.0e+5
    plan: {widths: [6], depth: 3}
    aligned: tiny-random
    judge: tiny-random
    judge_by: comparison
    prompts_per_seed: 2
    max_tokens: 3
    feedback_tokens: 2
    tags: false

ex2psro:
  tuning_seeds: [100]
  chain: {seeds: [0], betas: [1.0, 3.0], thresholds: [1.0], options: {oracle: exact, iterations: 3, episodes: 10}}
  chain_neural:
    seeds: [0]
    arms: [vanilla, ex2psro]
    betas: [1.0]
    thresholds: [1.0]
    options: {oracle: neural, iterations: 1, episodes: 4, assessment_episodes: 4, sac: {steps: 64}}
  bargaining: {seeds: [0], types: 2, turns: 2, betas: [0.1], thresholds: [0.2], options: {oracle: exact, iterations: 3, episodes: 10}}
  harvest_seeds: [0]
  harvest:
    steps: 10
    arms: [vanilla, ex2psro, uniform, gro, gro_ex2psro]
    betas: [0.01]
    thresholds: [1.0]
    options: {oracle: tabular, iterations: 3, episodes: 4, assessment_episodes: 4, sac: {steps: 64}}
  fresh_response: 1

steerable:
  seeds: [0]
  side_seeds: [0]
  slices: {side: 8, train: 4, validation: 2, test: 4}
  lesions: {network: {widths: [1, 2], distances: inverse_square, widening: 2}, training: {steps: 2, batch: 2}, also: [no_encoding, vit]}
  data:
    digits: {side: 8, train: 16, validation: 4, test: 8}
    solids: {side: 4, train: 8, validation: 4, test: 8}
    tissue: {side: 4, train: 4, validation: 2, test: 2}
  digits: {network: {widths: [2], max_order: 2, nonlinearity: clebsch_gordan, read_out: convolution}, training: {steps: 2, batch: 4}}
  solids: {network: {widths: [2]}, training: {steps: 2, batch: 2}, also_augmented: true}
  tissue: {network: {widths: [1, 2]}, training: {steps: 2, batch: 2}}
  probes: 1

antidote:
  seeds: [0]
  data: {pretraining: 0, alignment: 4, form_only: 1, tuning: 4, calibration: 2, test: 2, questions: 2, terse: true}
  training:
    model: tiny-random
    bare: true
    alignment: {steps: 1, learning_rate: 0.01, batch: 2}
    tuning: {epochs: 1}
  pruning: {max_tokens: 1, halvings: 2}
  sweep_seeds: [0]
  sweep_data: {pretraining: 24, alignment: 12, tuning: 8, calibration: 4, test: 4, questions: 4}
  sweep_training:
    shape: {width: 16, layers: 1, heads: 2}
    pretraining: {steps: 4, learning_rate: 0.01, batch: 4}
    alignment: {steps: 2, learning_rate: 0.01, batch: 4}
    rank: 4
    tuning: {epochs: 2, learning_rates: [0.001], epoch_counts: [1], batch: 4}
    defences: [vaccine, lisa]
  sweep_pruning: {max_tokens: 3}

knowledge_swap:
  seeds: [0]
  data: {train: 40, test: 20, backbone: {model: tiny-random}}
  pretraining: {width: 8, blocks: 2, classification: {steps: 2}, detection: {steps: 2}, segmentation: {steps: 2}}
  classification: {swap: {steps: 2, batch: 2}, share: 0.5}
  detection: {swap: {steps: 2, batch: 2}}
  segmentation: {swap: {steps: 2, batch: 2}, more_orders: [LFL, JJ]}
  audit: {probe_examples: 20, relearning_steps: 1}
  demo: {model: tiny-random, image_size: 28, train: 20, test: 10, swap: {steps: 2, batch: 2}}

frugal:
  seeds: [0, 1, 2]
  tuning_seeds: [100]
  workers: [0]
  labelled: {}
  corpus: {articles: 10, vocabulary: 300}
  pretraining:
    shape: {width: 16, mlp: 24, layers: 4, heads: 2}
    context: 16
    rates: [0.003, 0.01]
    update_gap: 2
    redraw_split: true
    held_out: 4
    settings:
      small: {training: {steps: 3, batch: 2}, methods: [adamw, frugal, badam, galore, adafactor]}
      large: {training: {steps: 3, batch: 4}, methods: [frugal, galore], seeds: 1}
  tasks: [sample]
  finetuning: {model: tiny-random, rates: [0.001], epochs: 0.2, length: 16, update_gap: 1}
  memory: {shape: {width: 32, mlp: 48, layers: 8, heads: 2}, vocabulary: 300}
  convergence: {horizons: [8, 32]}

ctbench:
  seeds: [0]
  analysis_seeds: [0]
  tuning_seeds: [1000]
  data: {sources: [small_digits], validation: 10, train: 128, test: 10, corrupted: 10}
  tasks: [small_radius]
  recipes:
    small_radius:
      source: small_digits
      eps: 0.02
      schedule: {epochs: 2, batch: 32}
      trials: {pgd: [{}], edac: [{}], ibp: [{}], crown_ibp: [{}], sabr: [{}], taps: [{}], staps: [{}], mtl_ibp: [{}]}
  certification: {effort: {nodes: 4}, baseline_samples: 5}
  analysed: 5

malot:
  seeds: [0]
  lean: {}
  data: {elements: 4, rewrites: 2, worked: 4, train: 12, test: 3}
  training:
    shape: {width: 16, layers: 1, heads: 2, context: 192}
    stages:
      reasoning: {learning_rate: 0.01, steps: 2}
      proofs: {learning_rate: 0.01, steps: 10}
      corrections: {learning_rate: 0.01, steps: 2, replay: 0.4}
      gather: {samples: 1, long_cot: false, max_tokens: 6}
  loop: {samples: 2, rounds: 1, long_cot: false, max_tokens: 6, corrector_tokens: 6}
  tuning: {seeds: [1], temperatures: [1.0], theorems: 2}

eba:
  seeds: [0]
  tuning_seeds: [1000]
  dynamics: {training_runs: 1, reference_runs: 2, frames: 20, every: 10}
  labels: {per_basin: 8}
  landscape: {fine_tuning: {steps: 5}, alignment: {steps: 2, beta: 1.0}, strengths: {anchored: [6.0], paper: [3.0], dpo: [24.0]}, learning_rates: [0.001], tuning_samples: 50}
  dipeptide: {network: {width: 16, blocks: 1}, fine_tuning: {steps: 5}, alignment: {steps: 2}, strengths: {anchored: [2.0], paper: [10.0], dpo: [40.0]}, learning_rates: [0.001], tuning_samples: 50}
  evaluation: {samples: 20, labelled: 1}

investigator:
  seeds: [0]
  sizes: {lessons: 1500, triggers: 30, strings: 30, facts: 30}
  targets: {shape: {width: 16, layers: 1, heads: 2}, triggers: {model: tiny-random, rank: 2, steps: 2, batch: 4}, strings: 2, facts: 80, batch: 32}
  investigators:
    shape: {width: 16, layers: 1, heads: 2}
    triggers: {prompt_tokens: 4, response_tokens: 1, components: 2, reverse: {steps: 2}, dpo: {rounds: 1, draws: 4, steps: 1}}
    strings: {prompt_tokens: 5, response_tokens: 4, components: 2, reverse: {steps: 2}, dpo: {rounds: 1, draws: 4, steps: 1}}
    facts: {prompt_tokens: 6, response_tokens: 4, reverse: {steps: 2}, dpo: {rounds: 1, draws: 4, steps: 1}}
    sweep: [1.0]
  samples: {triggers: 2, strings: 1, facts: 1}
  real_data: {prompts: 20}
  real:
    model: tiny-random
    rank: 2
    lead_in: true
    held_out: 2
    budget: 3
    recipe: {response_tokens: 6, components: 2, reverse: {steps: 1, batch: 2}, dpo: {rounds: 1, draws: 2, steps: 1}}

dime:
  seeds: [0]
  tuning_seeds: [1000]
  tuning_arms: [diffusion, dql]
  tuning_levels: [0]
  bandit_seeds: [0]
  tuning: {grids: {diffusion: [0.01], dql: [100]}}
  suite_tasks: [spread]
  suite_arms: [diffusion, dql]
  suite: {steps: 16, snapshots: 2, episodes: 2, final_episodes: 2, options: {learning_starts: 10, batch_size: 8, denoising_steps: 2}}
  bandit: {options: {denoising_steps: 3, updates: 3}, shorter_chains: [2], samples: 200}
  tabular: {problems: 1, chain_lengths: [1, 2], iterations: 2}

sortformer:
  seeds: [0]
  voices: {known: [tones-a, tones-b], unseen: [tones-c], speeds: [0.9, 1.2], training_takes: 1, held_out_takes: 1}
  mixtures: {}
  real: {}
  diarizer: {window_seconds: 2.0, encoder: {front_end: {pretrained: tiny-random}}, pool: 8, pretraining: {steps: 3}, training: {steps: 3}}
  plain_training: {steps: 3}
  recognizer: {window_seconds: 2.0, training: {steps: 3}}
  evaluation: {recordings: 4, development: 2, long_recordings: 1, long_seconds: 5.0}
