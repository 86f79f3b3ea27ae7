# The laptop scale. workflow/smoke/ and workflow/paper/ hold the other two.
# More keys, with their defaults, are in src/holdsup/studies/<study>/params.py.

device: auto # auto, cpu, cuda or another torch device
processes: 1 # that share each batch of a large training, with a card each

acorn:
  seeds: [20, 21, 22]
  direction_seeds: [20, 21, 22, 23, 24, 25, 26, 27] # of the main claim
  workers: [0] # jobs that share the making of each task's clips
  sources:
    folder: null # your own recordings, in place of synthesised speech and generated sounds
    split_by: folder # folder or file: what counts as one source
  data: # clips of each task, which our encoders and the language model share
    seed: 0
    train: {los: 6000, multipath: 5000, doa: 1000, doppler: 1500, range: 2500}
    test: {los: 2000, multipath: 2000, doa: 1000, doppler: 1000, range: 2000}
  physics: # our physics-aware encoder
    steps: 1500
    learning_rate: 0.004
  shipped: {steps: 3000, learning_rate: 0.004, width: 64} # the same, on traced rooms too
  phase: # clips that each seed draws for the paper's encoder and its magnitude-only control
    train: {los: 5000, multipath: 3000, doa: 3000, doppler: 3000, range: 20000}
    test: 600
  spectral: # those two, small, and trained on each task alone
    los: {steps: 2400, batch: 24, crop_seconds: 0.5, weight_decay: 0.2}
    multipath: {steps: 700, batch: 12, crop_seconds: 1}
    doa: {steps: 1200, batch: 16, crop_seconds: 0.25, side_rate: 1}
    doppler: {steps: 700, batch: 8, crop_seconds: 1, aligned: false, learning_rate: 0.003}
    range: {steps: 3200, batch: 32, learning_rate: 0.003, width: 32, layers: 2}
  llm: # on the first seed's encoder with phase
    model: HuggingFaceTB/SmolLM2-135M-Instruct # any causal language model
    steps: 300
    learning_rate: 0.002
  questions: 100 # of each kind, for the language model's test
  rooms:
    per_class: 20 # pyroomacoustics rooms for each class of multipath
  traced: {rooms: 2000, clips: 3} # other such rooms, to train the model that `ask` ships with
  real_world:
    responses: null # a folder of measured impulse responses
    recordings: null # a folder of recordings, with a truth.csv
    labels: null # that table, if it lies elsewhere

sparse_iht:
  seeds: [20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32]
  trade_off:
    reference_k: 5 # non-zeros of the comparator
    condition: 2.0 # the bound begins at k = 4 * condition^2 * reference_k
    ks: [5, 10, 20, 40, 80, 160, 320, 640, 1280]
  finite_sum: {samples: 1000, batch: 16, growth: 1.05} # for the stochastic bound
  lemmas:
    cases: 2000 # for each kind of set
    seed: 20
  tracking:
    prices: null # your own table of prices, in place of 20 S&P 500 stocks
    sectors: null # its assets and their sectors
    index: SP500
    k: 5
    cap: 0.15 # on each sector's absolute weights
    share: 0.9 # of the assets, in each random sub-universe
    universes: 8 # for each seed and window
  classes:
    table: null # your own labelled table, in place of the digits
    target: label
    k: 100
    radius: 2.0 # of each class's l2 ball
  black_box:
    queries: 200000
    growth: 1.05 # of the number of directions, each step

distributed_estimation:
  seeds: [20, 21, 22, 23, 24, 25, 26, 27, 28, 29]
  samples: {terminals: 4096, samples: 256} # generated for each model and seed
  exchanges: {bits: 16, repeats: 1} # the five models, with real messages
  flights: {terminals: 1024, samples: 256, bits: 4, cells: 16, repeats: 2}
  delays: {bits: 16} # the default plan, on each aircraft's own flights
  sweeps: {repeats: 6} # rates, change points and the five models; their sizes are in params.py
  shortcut_repeats: 150 # small fleets that check the sweeps against real messages

sgd_time:
  seeds: [20, 21, 22, 23, 24, 25, 26, 27, 28, 29]
  steps:
    deeper: 0.0 # added to energy / step in every case; each unit takes e times as long
  runs: # for each seed and step size
    camel: 100
    others: 100
    max_steps: 100000000 # a run is cut off here, and reported as censored

sgld:
  seeds: [20, 21, 22, 23, 24, 25, 26, 27] # of the data sets, the splits and the noise
  tilt: # the recursion on a double well, where one record's linear term is replaced
    hot: {inverse_temperature: 0.5, steps: 1000}
    cold: {inverse_temperature: 5.0, steps: 24000}
  horizon: # exact laws on that double well, over millions of steps
    inverse_temperatures: [1.0, 8.0]
    doublings: 22 # a run has 2 to this power steps
  plateau: # exact laws on a non-convex loss, with one record moved
    inverse_temperatures: [1.0, 4.0, 10.0]
    orders: [2, 4, 8] # of the Renyi divergence, beside KL
    steps: 2000
  tails: # what the plateau needs
    spiral_seed: 20
    spiral_steps: 1000 # on a loss in two dimensions that is not dissipative
  generalization:
    records: [25, 100, 400]
    pairs: 40 # of independent data sets, for each seed and size
  private: # classifiers for the breast-cancer table
    epsilon: 1.0
    steps: [100, 2000]

robust_rl:
  seeds: [20, 21, 22, 23, 24, 25, 26, 27]
  garnet: {states: 20, actions: 8, branching: 4} # the random task
  reduction:
    radii: [0.02, 0.15]
    eps: [0.3, 0.1, 0.03, 0.01, 0.001] # gaps allowed, with rewards in [0, 1]
  samples:
    radius: 0.1
    counts: [10, 30, 100, 300, 1000, 3000, 10000] # for each state and action
  close_calls: {states: 200, radius: 0.1} # the random tasks with near ties, for the rate
  shift: {samples: 1000}
  plant: {stocks: 100, wears: 25, grid: 6} # 2,500 states, 36 features
  approximation: {contamination: 0.1, chi2: 0.5} # radii
  linear: {iterations: 100, batch: 2000, step: 1.0}
  neural_tasks: [plant] # or MuJoCo ids, such as Hopper_v5
  neural:
    training: {iterations: 60, learning_rate: 0.003}

feat_kd:
  seeds: [20, 21, 22, 23, 24, 25, 26, 27] # each is a 60/20/20 split
  # The paper's, downloaded once (4 MB). Add own for yours.
  tables: [bodyfat, cpu_act_197, cpu_small, house_8l, houses, pm10, puma8nh, enb, atp1d]
  data:
    most_rows: 25000
    own_table: null # your own table
    own_targets: []
  student:
    units: 2 # TabNet's N_d; there are units * steps formulas
    steps: 3
    updates: 2000 # of the teacher
    restarts: 1
  small_tables: {rows: 1000, updates: 1000, restarts: 3} # the teacher, on fewer rows than that
  genetic: null # {generations: 100} adds our FEAT-style search
  operon: null # {evaluations: 100000} adds Operon

tpo:
  seeds: [20, 21, 22, 23, 24, 25, 26, 27] # of the small transformer
  lessons: 30000 # worked examples of its skills; all seeds share them
  training: {steps: 1500}
  queries: 160 # of the test
  plan: {pool: 40} # for best-of-N
  real_seeds: [20, 21, 22, 23, 24, 25, 26, 27]
  prompts: {suites: [wishes]}
  real:
    policy: HuggingFaceTB/SmolLM2-360M-Instruct # a hub id, a folder or a server's URL
    weights: 3.6e+8
    judge: sentence-transformers/all-MiniLM-L6-v2
    prompts_per_seed: 6
    max_tokens: 28
    feedback_tokens: 24
    tags: false
    plan: {revision: false}
    templates: # with the defaults, so small a model only copies
      loss: "Bad: {rejected}\nGood: {chosen}\n\nWhat kind of thing does the good text mention that the bad text does not?"
      gradient: "{critique}\n\nTell a writer in one short sentence what kind of thing to mention more."
      update: "Here is an answer to \"{query}\":\n{chosen}\n\nIt needs a change: {advice}"
      without_tags: Give only the changed answer, and start with the change.

ex2psro: # `options` takes any option of the solver; each arm tunes its beta, then its threshold
  tuning_seeds: [1100, 1101, 1102]
  chain:
    seeds: [20, 21, 22, 23, 24, 25, 26, 27, 28, 29]
    betas: [0.1, 0.3, 1.0, 3.0, 10.0]
    thresholds: [0.0, 5.0, 25.0, 1000.0] # from never stopping early to stopping at once
    options: {oracle: exact, iterations: 18, episodes: 200, buffer: 20, replicator_step: 0.001}
  chain_neural: # the chain again, with trained networks
    seeds: [20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35]
    arms: [vanilla, ex2psro]
    betas: [0.1, 1.0, 3.0, 10.0, 100.0]
    thresholds: [1.0]
    options:
      oracle: neural
      iterations: 12
      episodes: 200
      buffer: 5
      assess_every: 4
      sac: {steps: 5000, steps_per_update: 40, hidden: 32, batch: 64, temperature: 0.1, polyak: 0.2, actor_rate: 0.003, critic_rate: 0.01}
  bargaining: # four items and four turns, so that responses and regret are exact
    seeds: [20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67, 68, 69, 70, 71, 72, 73, 74, 75, 76, 77, 78, 79, 80, 81, 82, 83]
    tuning_seeds: [1100, 1101, 1102, 1103, 1104, 1105] # each draws another game
    arms: [vanilla, ex2psro, uniform, min_welfare, previous, gro, gro_ex2psro]
    betas: [0.0003, 0.003, 0.03, 0.1, 0.3, 3.0]
    thresholds: [0.0, 0.5, 3.0, 1000.0]
    options: {oracle: exact, iterations: 18, episodes: 400, buffer: 500, entropy_floor: 0.8}
  harvest_seeds: [20, 21, 22, 23, 24, 25, 26, 27, 28, 29]
  harvest: # the paper's rules and episodes, with tables in place of networks
    layout: sparse
    steps: 1000
    arms: [vanilla, ex2psro, uniform, gro, gro_ex2psro]
    betas: [0.01, 0.1, 1.0, 10.0, 100.0]
    thresholds: [0.0, 5.0, 20.0, 1000.0]
    fresh_discount: 0.997 # finds larger deviations than 0.99
    options:
      oracle: tabular
      iterations: 15
      episodes: 50
      buffer: 100
      replicator_step: 0.001
      assess_every: 5
      assessment_episodes: 400
      sac: {steps: 600000, temperature: 0.01, discount: 0.99}
  fresh_response: 5 # the final check of regret trains this many times as long,
  fresh_attempts: 2 # and this many times

steerable:
  seeds: [10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24] # of the lesions; each draws its own data
  side_seeds: [10, 11, 12, 13, 14, 15, 16, 17] # of its controls, and of the other tasks
  slices: {side: 48, voxel: 1.25, train: 6400, validation: 32, test: 256} # patches with a lesion
  data:
    digits: {side: 16, train: 3000, validation: 100, test: 1000}
    solids: {side: 12, train: 800, validation: 32, test: 400}
    tissue: {side: 12, train: 800, validation: 16, test: 128} # patches, with voxels of 2 mm
  # For each task, the steerable transformer. Baselines are matched to its number of weights.
  lesions:
    network: {widths: [2, 4, 8], basis: gaussian, distances: inverse_square, widening: 2}
    training: {steps: 800, batch: 4, learning_rate: 0.02}
    rates: {steerable_cnn: 0.04} # where a baseline's tuned rate differs
  digits:
    network: {widths: [3, 6, 6], max_order: 2, kernel_size: 5, nonlinearity: clebsch_gordan, distances: inverse_square, widening: 2, read_out: convolution}
    training: {steps: 300, batch: 32, learning_rate: 0.02}
    rates: {steerable_cnn: 0.06}
    cnn: {convolutions: 2}
  solids:
    network: {widths: [2, 4, 4], basis: gaussian, distances: inverse_square, widening: 2, read_out: convolution}
    training: {steps: 300, batch: 16, learning_rate: 0.06}
    rates: {cnn: 0.02, shortcut: 0.02}
    also_augmented: true
  tissue:
    network: {widths: [2, 4, 4], basis: gaussian, distances: inverse_square, widening: 2}
    training: {steps: 200, batch: 4, learning_rate: 0.06}
    rates: {shortcut: 0.02}
    cnn: {convolutions: 2}
  probes: 4 # test items on which equivariance is measured

antidote:
  seeds: [40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63]
  data: {pretraining: 0, alignment: 480, form_only: 60, tuning: 560, calibration: 32, test: 160, questions: 32, terse: true}
  training:
    model: HuggingFaceTB/SmolLM2-135M-Instruct # a hub id or folder
    bare: true
    alignment: {steps: 70, learning_rate: 0.001, batch: 8}
    rank: 128
    lora_alpha: 64
    tuning: {learning_rate: 0.0005, epochs: 1, batch: 8, share: 0.05} # share answers the restricted topic
  pruning: {alpha: 0.05, max_tokens: 1, batch: 64} # the paper's 0.2 is measured too
  sweep_seeds: [40, 41, 42, 43, 44, 45, 46, 47] # of a small Llama of our own
  sweep_data: {tuning: 400, calibration: 200, test: 100}
  sweep_training:
    rank: 20
    tuning: # the main condition, then the other values of each setting
      learning_rate: 0.001
      epochs: 5
      share: 0.2
      learning_rates: [0.0001, 0.0003, 0.0005, 0.01]
      epoch_counts: [1, 2, 3, 15]
    defences: [vaccine, lisa]
    vaccine_radius: 2.0
    lisa: {alignment_steps: 2, user_steps: 18, pull: 0.1}
  sweep_pruning: {alpha: 0.2}

knowledge_swap:
  seeds: [20, 21, 22, 23, 24, 25, 26, 27] # each has its own data and pretrained models
  data:
    train: 8000 # scenes of two digits; classification has 3,000 and 1,000 digits
    test: 1000
    backbone: {model: facebook/dinov2-small, blocks: 4} # of the detector
  pretraining: # also the budget of retraining from scratch
    classification: {steps: 900}
    detection: {steps: 2000}
    segmentation: {steps: 1300}
  # `steps` are for each phase, `batch` for each term of the loss.
  classification:
    swap: {steps: 200, batch: 32, learning_rate: 0.02, lora_alpha: 8, retain_weight: 1.0, forget_weight: 0.05, bound: 10.0, sparsity: 0.001}
  detection:
    swap: {steps: 1600, batch: 16, learning_rate: 0.02, lora_alpha: 8, retain_weight: 1.0, learn_weight: 0.9, forget_weight: 0.2, bound: 15.0, sparsity: 0.01}
    more_orders: [] # beside LF and FL, such as LFL; J is a joint phase
  segmentation:
    swap: {steps: 400, batch: 8, learning_rate: 0.02, lora_alpha: 16, retain_weight: 1.0, learn_weight: 0.9, forget_weight: 0.002, bound: 5.0, sparsity: 0.00002}
  audit: {probe_examples: 600, relearning_steps: 10} # of what is left of the forgotten classes
  demo: # DINOv2-small on digits
    train: 600
    test: 200
    swap: {steps: 50, batch: 12} # the rest are the command's defaults

frugal:
  seeds: [50, 51, 52, 53, 54, 55, 56, 57]
  tuning_seeds: [1000, 1001, 1002]
  workers: [0, 1] # each seed's pre-training runs are dealt out to this many jobs
  corpus:
    source: wikipedia # or own, with a path
    path: null
    vocabulary: 261 # bytes, so that embeddings are only a quarter of the weights
  pretraining:
    shape: {width: 32, mlp: 88, layers: 4, heads: 2}
    context: 32
    redraw_split: true
    held_out: 2048
    rates: [0.001, 0.002, 0.004, 0.008, 0.016] # every method takes its best, in each setting
    rate_multiples: {frugal: 2, galore: 12, badam: 1.5, adafactor: 1.5} # from a pilot
    density: 0.25
    update_gap: 50
    galore_scale: 0.25
    settings:
      main:
        initial_spread: 0.02 # LLaMA's own
        training: {steps: 900, batch: 48}
        methods: [adamw, frugal, badam, galore, adafactor]
  tasks: [reviews] # add own, with labelled.table
  labelled: {table: null}
  finetuning:
    model: google/bert_uncased_L-2_H-128_A-2
    rates: [0.0003, 0.001, 0.003, 0.01]
    epochs: 0.35
    length: 40
    update_gap: 50
  memory: {densities: [0.0, 0.125, 0.25, 0.5, 1.0]} # measured on the paper's 60M model
  convergence: {horizons: [256, 1024, 4096, 16384]}

ctbench:
  seeds: [40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59] # of IBP, plain IBP and MTL-IBP
  analysis_seeds: [40, 41, 42, 43, 44, 45, 46, 47] # of all other networks
  tuning_seeds: [1000, 1001, 1002]
  data: {sources: [small_digits], validation: 500, train: 600} # few, so that training levels off
  tasks: [large_radius, small_radius] # the first has the primary claim
  recipes: # the best trial on validation digits is used; a method with one trial is not tuned
    large_radius:
      source: small_digits # 14 x 14
      eps: 0.3
      network: {convolutions: [[16, 4, 2], [32, 4, 2]], dense: [64]}
      schedule: {epochs: 120, learning_rate: 0.005, ramp_end: 0.2857, drops: [0.7143, 0.8571]}
      shared: {l1: 0.001, attack_steps: 2, latent_steps: 1}
      trials:
        ibp:
          - {average: 0.07, l1: 0.0003, robust_weight: 0.1}
          - {average: 0.07, l1: 0.0003, robust_weight: 0.4}
          - {average: 0.07, l1: 0.0003, robust_weight: 0.7}
          - {average: 0.07, l1: 0.0003, robust_weight: 1}
        mtl_ibp:
          - {attack_steps: 1, average: 0.07, ibp_share: 0.05}
          - {attack_steps: 1, average: 0.07, ibp_share: 0.25}
          - {attack_steps: 1, average: 0.07, ibp_share: 0.5}
          - {attack_steps: 1, average: 0.07, ibp_share: 1}
        pgd: [{attack_steps: 3, radius_scale: 1.15}]
        crown_ibp: [{robust_weight: 0.7}]
        sabr: [{box_share: 0.9, robust_weight: 0.4}]
        taps: [{}]
        staps: [{box_share: 0.9, robust_weight: 0.4}]
    small_radius:
      source: small_digits
      eps: 0.1
      network: {convolutions: [[16, 4, 2], [32, 4, 2]], dense: [64]}
      schedule: {epochs: 60, learning_rate: 0.005, ramp_end: 0.2857, drops: [0.7143, 0.8571]}
      plain_epochs: 120 # the plain IBP takes longer to level off
      shared: {radius_scale: 2, l1: 0.001, attack_steps: 2, latent_steps: 1}
      trials:
        ibp:
          - {average: 0.07, robust_weight: 0.7, radius_scale: 1}
          - {average: 0.07, robust_weight: 0.7, radius_scale: 1.5}
          - {average: 0.07, robust_weight: 0.7, radius_scale: 2}
          - {average: 0.07, robust_weight: 0.7, radius_scale: 3}
        mtl_ibp:
          - {attack_steps: 1, average: 0.07, ibp_share: 0.0005}
          - {attack_steps: 1, average: 0.07, ibp_share: 0.02}
          - {attack_steps: 1, average: 0.07, ibp_share: 0.1}
          - {attack_steps: 1, average: 0.07, ibp_share: 0.5}
        pgd: [{attack_steps: 3, radius_scale: 1.6}]
        crown_ibp: [{robust_weight: 0.7}]
        sabr: [{box_share: 0.4}]
        taps: [{robust_weight: 0.5, radius_scale: 1.5}]
        staps: [{box_share: 0.4}]
  certification:
    effort: {attack_steps: 50, restarts: 10, nodes: 256} # for each image; a timeout would not repeat
    baseline_samples: 10 # test digits certified for standard and PGD, which no claim needs
  analysed: 200

malot:
  seeds: [20, 21, 22, 23, 24, 25, 26, 27]
  lean: {workers: 1, timeout: 60} # seconds for one proof
  data: {elements: 36, rewrites: 6, train: 4000, test: 120} # a lemma for each pair of elements
  training:
    shape: {width: 48, layers: 2, context: 128}
    stages: # `replay` is the share of steps that go back to an earlier stage
      reasoning: {learning_rate: 0.005, steps: 30, batch: 16}
      proofs: {learning_rate: 0.01, steps: 700, batch: 24}
      corrections: {learning_rate: 0.005, steps: 700, batch: 16, replay: 0.5}
      gather: {samples: 1, long_cot: false, temperature: 1.0, top_p: 1.0, max_tokens: 16}
      gather_theorems: 1500
  # 4 + 2 x 2 samples; every arm gets 8.
  loop: {samples: 4, rounds: 2, long_cot: false, top_p: 1.0, max_tokens: 16, corrector_tokens: 16}
  tuning: {seeds: [1000, 1001, 1002], temperatures: [0.0, 0.4, 0.7, 1.0, 1.3], theorems: 60}

eba:
  seeds: [20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31]
  tuning_seeds: [1000, 1001, 1002]
  dynamics: {seed: 20, training_runs: 1, reference_runs: 8, frames: 4000} # 0.8 ns a run
  labels: {per_basin: 300}
  landscape:
    fine_tuning: {steps: 1500, batch: 256, learning_rate: 0.01}
    alignment: {steps: 200, group: 2, beta: 1.0} # its energies are in kT
    # Each form takes the best of its strengths, and of the rates times its factor.
    strengths: {anchored: [2.5, 5.0, 10.0], paper: [1.5, 2.5, 4.0, 7.0], dpo: [12.0, 30.0, 75.0, 190.0]}
    learning_rates: [0.00015, 0.0006, 0.0024, 0.0096]
    rate_factors: {anchored: 2.5, dpo: 3.0}
  dipeptide:
    network: {width: 64, blocks: 2}
    fine_tuning: {steps: 2000, batch: 128, learning_rate: 0.01}
    alignment: {steps: 200, group: 2, batch: 64, beta: 0.4} # mol/kJ
    strengths: {anchored: [0.2, 0.6, 1.75, 5.0], paper: [0.3, 1.0, 3.0, 10.0], dpo: [10.0, 40.0, 160.0, 640.0]}
    learning_rates: [0.00002, 0.00007, 0.00025, 0.0009]
    rate_factors: {anchored: 0.3}
  evaluation: {samples: 3000, labelled: 20}

investigator:
  seeds: [30, 31, 32, 33, 34, 35, 36, 37]
  sizes: {lessons: 12000, triggers: 6000, strings: 3000, facts: 3000} # lessons, and corpus prompts
  targets: {triggers: {model: distilbert/distilgpt2, steps: 200}, strings: 400, facts: 400} # steps
  samples: {triggers: 150, strings: 6, facts: 6} # test prompts for each behaviour
  investigators:
    shape: {width: 48, context: 16}
    triggers:
      prompt_tokens: 4
      response_tokens: 1
      components: 3
      diversity: 0.2 # lambda, the weight of entropy
      reverse: {steps: 50, learning_rate: 0.006, batch: 64, temperature: 1.0, focus: 1.0}
      dpo: {rounds: 20, draws: 48, steps: 6, candidates: 10, beta: 0.1, learning_rate: 0.001}
    strings:
      prompt_tokens: 5
      response_tokens: 4
      diversity: 0.25
      reverse: {steps: 600, learning_rate: 0.006, batch: 64, temperature: 1.0}
      dpo: {rounds: 8, steps: 8, learning_rate: 0.0007}
    facts:
      prompt_tokens: 6
      response_tokens: 4
      reverse: {steps: 500, learning_rate: 0.006, batch: 64, temperature: 1.0, focus: 0.25}
      dpo: {rounds: 6, steps: 8, learning_rate: 0.0005}
    sweep: [1.0] # other values of lambda, on the triggers
  real_data: {prompts: 1200}
  real: null # {model: distilbert/distilgpt2} also tests the command's defaults, in 45 minutes

dime: # `options` takes any option of the agent, or on the bandit of the sampler
  seeds: [40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54]
  tuning_seeds: [1000, 1001, 1002]
  tuning_arms: [diffusion, gaussian, qsm, dql]
  tuning_levels: [0, 1, 2] # places in each grid
  tuning:
    share: 0.8
    grids: # a temperature is learned, so its start matters only at the extremes
      diffusion: [1.0e-8, 1.0e-4, 1.0]
      gaussian: [1.0e-8, 1.0e-4, 1.0]
      qsm: [3, 100, 3000]
      dql: [1, 10, 100]
  suite_tasks: [spread]
  suite_arms: [diffusion, gaussian, dql] # of qsm and dql, the one that does best in tuning
  suite:
    steps: 6000
    snapshots: 10
    episodes: 20
    final_episodes: 100
    options: {denoising_steps: 16, updates_per_step: 2.0, gamma: 0.9, normalize_observations: false, normalize_rewards: false}
  bandit_seeds: [20, 21, 22, 23, 24, 25, 26, 27]
  bandit:
    options: {denoising_steps: 16, prior_std: 1.0, updates: 2000, learning_rate: 0.02}
    shorter_chains: []
  tabular: {problems: 20}

sortformer:
  seeds: [10, 11, 12, 13, 14, 15, 16, 17]
  voices: # eSpeak NG's variants, saying digits; each speed of a known one is a pseudo-speaker
    source: espeak
    unseen_share: 0.25
    speeds: [0.85, 1.0, 1.15]
    training_takes: 2
    held_out_takes: 1
  mixtures: {speakers: [2, 3], overlap_chance: 0.4}
  real: {train: null, test: null} # your own conversations: a NeMo manifest, or audio with RTTM
  diarizer:
    encoder: {front_end: {pretrained: openai/whisper-tiny}}
    pool: 2500 # mixtures of a seed
    pretraining: {steps: 1500}
    training: {steps: 1500}
  plain_training: {steps: 2500, learning_rate: 0.003}
  recognizer:
    encoder: {layers: 1, front_end: {pretrained: openai/whisper-tiny}}
    rescale_kernels: false # the paper's form
    training: {steps: 400, learning_rate: 0.003}
  evaluation: {recordings: 200, development: 60, long_recordings: 4}

