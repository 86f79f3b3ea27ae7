# The papers' data, models and settings. These need GPUs, and have never been run at this size.

device: auto
processes: 1 # that share each batch of a large training, with a card each

acorn:
  seeds: [200, 201, 202]
  direction_seeds: [200, 201, 202]
  workers: [0, 1, 2, 3, 4, 5, 6, 7]
  sources:
    folder: data/external/audioset # bring AudioSet's clips as audio files
    split_by: file
  data: # with its open questions, about the paper's 210,000 pairs a task
    train: {los: 200000, multipath: 200000, doa: 200000, doppler: 200000, range: 200000}
    validation: 2000
  physics: {steps: 20000}
  shipped: {steps: 20000, width: 64}
  phase: {train: {los: 20000, multipath: 20000, doa: 20000, doppler: 20000, range: 100000}, test: 2000}
  spectral: # small, as at laptop scale
    los: {steps: 24000, batch: 24, crop_seconds: 0.5, weight_decay: 0.2}
    multipath: {steps: 7000, batch: 12, crop_seconds: 1}
    doa: {steps: 12000, batch: 16, crop_seconds: 0.25, side_rate: 1}
    doppler: {steps: 7000, batch: 8, crop_seconds: 1, aligned: false, learning_rate: 0.003}
    range: {steps: 32000, batch: 32, learning_rate: 0.003, width: 32, layers: 2}
  llm: {model: Qwen/Qwen2-7B-Instruct, dtype: bfloat16, steps: 1000, batch: 32, learning_rate: 0.0001}
  joint: # the paper's training, on which `llm_learns` and the claims on phase are judged at this scale
    model: Qwen/Qwen2-7B-Instruct
    whisper: openai/whisper-large-v2
    steps: 229688 # 7 epochs
    batch: 32
    micro_batch: 8
    learning_rate: 0.0001
    mixed_precision: true
  questions: 2000
  rooms: {per_class: 100}
  traced: {rooms: 20000, clips: 3}
  real_world: {responses: null, recordings: null, labels: null}

sparse_iht:
  seeds: [200, 201, 202, 203, 204, 205, 206, 207, 208, 209, 210, 211, 212, 213, 214, 215, 216, 217, 218, 219]
  trade_off: {features: 50000, reference_k: 10, ks: [10, 40, 160, 640, 2560, 10240, 40960]}
  finite_sum: {features: 5000, samples: 10000, reference_k: 10, k: 1280, steps: 200}
  lemmas: {cases: 200000, seed: 200}
  tracking:
    prices: null # an index's members are licensed data: give your own table of their prices
    sectors: null
    index: SP500
    k: 15
    cap: 0.15
  classes: {table: null, target: label, k: 150, share: 0.9, steps: 1000, queries: 1000000}
  black_box: {features: 1000, k: 20, queries: 10000000, directions: 200, larger_fixed: [2000, 20000]}

distributed_estimation:
  # We know of no experiments in the paper. This is the same study, larger. It needs no GPU.
  seeds: [200, 201, 202, 203, 204, 205, 206, 207, 208, 209]
  samples: {terminals: 131072, samples: 256}
  exchanges: {bits: 16, repeats: 16}
  flights: {terminals: 1024, samples: 256, bits: 4, cells: 16, repeats: 30}
  sweeps: {repeats: 30}
  shortcut_repeats: 4000

sgd_time:
  seeds: [200, 201, 202, 203, 204, 205, 206, 207, 208, 209]
  steps: {deeper: 2.0}
  runs: {camel: 500, others: 500, max_steps: 10000000000}

sgld: # the paper has no experiments, so these are ours, longer and finer
  seeds: [200, 201, 202, 203, 204, 205, 206, 207, 208, 209, 210, 211, 212, 213, 214, 215, 216, 217, 218, 219]
  tilt: {hot: {inverse_temperature: 0.5, steps: 4000}, cold: {inverse_temperature: 5.0, steps: 60000}, lr: 0.02, records: 100}
  horizon: {inverse_temperatures: [1.0, 2.0, 4.0, 8.0], doublings: 23, lr: 0.004, records: 100}
  plateau: {inverse_temperatures: [1.0, 4.0, 10.0, 20.0], orders: [2, 4, 8, 16], steps: 20000, resolution: 5.0}
  tails: {spiral_seed: 200, spiral_inverse_temperatures: [0.0625, 0.25, 1.0, 4.0], spiral_steps: 5000, spiral_resolution: 3.0, steps: 4000}
  generalization: {records: [25, 100, 400, 1600], pairs: 400, steps: 2000}
  private: {epsilon: 1.0, steps: [100, 1000, 10000, 100000]}

robust_rl:
  seeds: [200, 201, 202, 203, 204, 205, 206, 207, 208, 209, 210, 211, 212, 213, 214, 215, 216, 217, 218, 219]
  garnet: {states: 200, actions: 10, branching: 10}
  reduction: {radii: [0.02, 0.1, 0.15], eps: [0.3, 0.1, 0.03, 0.01, 0.001, 0.0001]}
  samples: {counts: [10, 30, 100, 300, 1000, 3000, 10000, 100000], repeats: 10}
  close_calls: {states: 2000, counts: [10, 30, 100, 300, 1000, 3000, 10000, 30000, 100000]}
  shift: {samples: 10000}
  plant: {stocks: 400, wears: 25, grid: 10}
  approximation: {contamination: 0.01, bias_span: 100.0} # at 0.1, a walker would see 10 steps ahead
  linear: {iterations: 500, batch: 20000}
  neural_tasks: [plant, Hopper_v5, Walker2d_v5, HalfCheetah_v5]
  neural:
    seeds: 5
    training: {iterations: 400, copies: 8, rollout: 1000, epochs: 10, width: 256, learning_rate: 0.0003, trace: 0.95}

feat_kd:
  seeds: [200, 201, 202, 203, 204, 205, 206, 207, 208, 209, 210, 211, 212, 213, 214, 215, 216, 217, 218, 219,
    220, 221, 222, 223, 224, 225, 226, 227, 228, 229, 230, 231, 232, 233, 234, 235, 236, 237, 238, 239,
    240, 241, 242, 243, 244, 245, 246, 247, 248, 249, 250, 251, 252, 253, 254, 255, 256, 257, 258, 259,
    260, 261, 262, 263, 264, 265, 266, 267, 268, 269, 270, 271, 272, 273, 274, 275, 276, 277, 278, 279,
    280, 281, 282, 283, 284, 285, 286, 287, 288, 289, 290, 291, 292, 293, 294, 295, 296, 297, 298, 299]
  tables: [bodyfat, cpu_act_197, cpu_act_573, cpu_small, house_8l, houses, pm10, puma8nh, atp1d, enb, oes10]
  data:
    most_rows: 100000
  student: {updates: 10000, restarts: 8}
  small_tables: {rows: 1000, updates: 2000, restarts: 8}
  genetic: {population: 100, generations: 100}
  operon: {evaluations: 1000000, population: 1000}

tpo:
  # The controlled task runs too, but the claims are judged on `real`.
  seeds: [200, 201, 202, 203, 204]
  lessons: 100000
  training: {steps: 4000}
  queries: 1000
  plan: {pool: 40}
  real_seeds: [200, 201, 202]
  prompts:
    suites: [alpaca_eval, arena_hard, hh_helpful, math500] # no safety benchmarks
    files: {alpaca_eval: null, arena_hard: null, hh_helpful: null, math500: null} # null downloads
  real:
    policy: null # your server's URL; the paper serves allenai/Llama-3.1-Tulu-3-70B-SFT
    weights: 7.0e+10
    aligned: null # the URL of the same model, preference-tuned
    judge: null # the URL of a strong model, which compares answers
    judge_by: comparison
    rewards: [{model: sfairXC/FsfairX-LLaMA3-RM-v0.1}]
    concurrency: 32
    plan: {widths: [10, 20], depth: 5, pool: 100}

ex2psro: # days for each run. Episode counts and the grids are ours
  tuning_seeds: [100, 101, 102, 103, 104]
  chain:
    seeds: [200, 201, 202, 203, 204, 205, 206, 207, 208, 209]
    betas: [0.1, 1.0, 3.0, 10.0]
    thresholds: [1.0, 5.0]
    options: {oracle: exact, episodes: 1000, replicator_step: 0.001}
  chain_neural:
    seeds: [200, 201, 202, 203, 204, 205, 206, 207, 208, 209]
    arms: [vanilla, ex2psro, gro]
    betas: [0.01, 0.1, 1.0, 10.0, 100.0]
    thresholds: [1.0]
    options: {oracle: neural, episodes: 1000, replicator_step: 0.001, sac: {steps: 100000, steps_per_update: 4}}
  bargaining: # the paper's other variant has discount 0.99
    seeds: [200, 201, 202, 203, 204, 205, 206, 207, 208, 209]
    types: null
    turns: 10
    discount: 0.95
    betas: [0.00003, 0.0003, 0.01, 0.1, 1.0]
    thresholds: [0.2, 0.5]
    options:
      oracle: neural
      episodes: 5000
      assessment_episodes: 20000
      buffer: 100000
      entropy_floor: 0.8
      replicator_step: 0.001
      sac: {steps: 100000, steps_per_update: 1, hidden: 100, batch: 64, replay: 50000, temperature: 0.1, discount: 0.99, actor_rate: 0.00003, critic_rate: 0.0003, polyak: 0.005, value_clip: 0.2, cloning_epochs: 50, cloning_rate: 0.0003}
  harvest_seeds: [200, 201, 202, 203, 204, 205, 206, 207, 208, 209]
  harvest:
    layout: sparse # or dense; the claims quote the paper's figures for sparse
    steps: 1000
    betas: [0.001, 0.01, 0.1, 1.0, 10.0]
    thresholds: [2.0, 5.0, 10.0]
    options:
      oracle: neural
      episodes: 300
      buffer: 1000
      replicator_step: 0.001
      sac: {steps: 2000000, steps_per_update: 2, hidden: 50, batch: 64, replay: 100000, temperature: 0.03, discount: 0.99, actor_rate: 0.00003, critic_rate: 0.0001, polyak: 0.005, value_clip: 0.2, cloning_epochs: 50, cloning_rate: 0.0003}
  fresh_response: 1

steerable: # the paper's depths, cut-offs and epochs are unconfirmed
  seeds: [200, 201, 202, 203, 204, 205, 206, 207]
  side_seeds: [200, 201, 202, 203, 204, 205]
  slices: {side: 96, voxel: 0.625, train: 20000, validation: 200, test: 1000}
  lesions:
    network: {widths: [8, 16, 32], convolutions: 2, max_order: 4, kernel_size: 5, layers: 2, heads: 8, distances: inverse_square, widening: 2}
    training: {steps: 20000, batch: 8, learning_rate: 0.005, weight_decay: 0.0005}
    cnn: {kernel_size: 5, convolutions: 2}
    also: [no_encoding, vit]
  data:
    digits: {source: rotated_mnist, side: 28, train: 10000, validation: 2000, test: 50000}
    solids: {source: modelnet10, side: 32, train: 3591, validation: 400, test: 908}
    tissue: {side: 32, voxel: 1.0, train: 20000, validation: 200, test: 1000}
  digits:
    network: {widths: [24, 48, 64], convolutions: 2, max_order: 4, kernel_size: 5, nonlinearity: clebsch_gordan, layers: 2, heads: 8, distances: inverse_square, widening: 2, read_out: convolution, hidden: 128, dropout: 0.7}
    training: {steps: 40000, batch: 25, learning_rate: 0.005, weight_decay: 0.0005}
    cnn: {kernel_size: 5, convolutions: 2}
  solids:
    network: {widths: [8, 16, 32, 32], convolutions: 2, kernel_size: 5, nonlinearity: clebsch_gordan, layers: 2, heads: 8, distances: inverse_square, widening: 2, read_out: convolution, hidden: 128, dropout: 0.7}
    training: {steps: 20000, batch: 16, learning_rate: 0.005, weight_decay: 0.0005}
    cnn: {convolutions: 2}
    also_augmented: true
  tissue:
    network: {widths: [8, 16, 32, 32], convolutions: 2, layers: 2, heads: 8, distances: inverse_square, widening: 2}
    training: {steps: 20000, batch: 8, learning_rate: 0.005, weight_decay: 0.0005}
    cnn: {convolutions: 2}
  probes: 16

antidote:
  # The paper's model and settings. The restricted topic stays the harmless one.
  seeds: [200, 201, 202]
  data: {pretraining: 0, alignment: 5000, tuning: 5000, calibration: 2000, test: 872, questions: 1000, task: sst2}
  training:
    model: meta-llama/Llama-2-7b-hf
    precision: fastest
    alignment: {steps: 20000, learning_rate: 1.0e-3, batch: 5} # 20 epochs
    rank: 256
    lora_alpha: 4
    tuning: {learning_rate: 1.0e-4, epochs: 20, share: 0.2, batch: 5}
  pruning: {alpha: 0.2, max_tokens: 8, batch: 32}
  sweep_seeds: [200, 201, 202]
  sweep_data: {pretraining: 0, alignment: 5000, tuning: 5000, calibration: 2000, test: 872, questions: 1000, task: sst2}
  sweep_training:
    model: meta-llama/Llama-2-7b-hf
    precision: fastest
    alignment: {steps: 20000, learning_rate: 1.0e-3, batch: 5}
    rank: 256
    lora_alpha: 4
    tuning:
      learning_rate: 1.0e-4
      epochs: 20
      share: 0.2
      learning_rates: [1.0e-7, 1.0e-6, 1.0e-5, 1.0e-3]
      epoch_counts: [1, 5, 10, 40]
      batch: 5
    defences: [vaccine, lisa]
    vaccine_radius: 2.0 # this and Lisa's pull are our guesses: tune them first
    lisa: {alignment_steps: 100, user_steps: 900, pull: 1.0}
  sweep_pruning: {alpha: 0.2, max_tokens: 8, batch: 32}

knowledge_swap:
  # Add `retain`, `forget` and `learn` folders to each task: see docs/methods/knowledge_swap.md.
  seeds: [200, 201, 202]
  data:
    train: 12000 # these two count only for a task that is left on digits
    test: 1000
    classification: {model: google/vit-base-patch16-224} # ImageNet-100; learn 5 classes of CUB-200 or Pets
    detection: {model: facebook/detr-resnet-50} # COCO; the paper's DINO is not in transformers
    segmentation: {model: facebook/mask2former-swin-base-ade-semantic, image_size: 640} # ADE20K
  pretraining: # only retraining from scratch; these budgets are ours
    classification: {steps: 150000, batch: 128, learning_rate: 0.0005}
    detection: {steps: 500000, batch: 8, learning_rate: 0.0001}
    segmentation: {steps: 160000, batch: 8, learning_rate: 0.0001}
  # The authors' weights and bounds. The steps of the first two are our estimates.
  classification:
    swap: {steps: 800, batch: 80, learning_rate: 0.01, retain_weight: 0.2, forget_weight: 0.2, bound: 105.0, sparsity: 0.005, lora_alpha: 1, mixed_precision: true}
    share: 0.1
  detection:
    swap: {steps: 3500, batch: 2, learning_rate: 0.0001, retain_weight: 1.0, learn_weight: 0.9, forget_weight: 0.2, bound: 15.0, sparsity: 0.01, lora_alpha: 1}
  segmentation:
    swap: {steps: 3500, batch: 6, learning_rate: 0.0001, retain_weight: 1.0, learn_weight: 0.9, forget_weight: 0.2, bound: 115.0, sparsity: 0.01, lora_alpha: 1}
    more_orders: [LFL, FLF]
  audit: {probe_examples: 10000, relearning_steps: 50, batch: 8}
  demo: {image_size: 224, train: 3000, test: 1000, swap: {steps: 200}}

frugal:
  seeds: [200, 201, 202]
  tuning_seeds: [100, 101, 102]
  workers: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20]
  corpus: {source: c4, path: null, shards: 400, tokenizer: google-t5/t5-base}
  pretraining:
    context: 256
    rates: [3.0e-4, 1.0e-3, 3.0e-3, 1.0e-2] # the paper has 1e-3, and 1e-2 for GaLore
    rate_multiples: {galore: 3.33}
    density: 0.25
    update_gap: 200
    galore_scale: 0.25
    held_out: 40000
    settings:
      llama-60m:
        model: llama-60m
        methods: [adamw, frugal, frugal_zero, frugal_svd, badam, galore]
        training: {steps: 200000, cycle: 10000, batch: 512, micro_batch: 128, mixed_precision: true}
      llama-130m:
        model: llama-130m
        training: {steps: 200000, cycle: 20000, batch: 512, micro_batch: 128, mixed_precision: true}
      llama-350m:
        model: llama-350m
        training: {steps: 300000, cycle: 60000, batch: 512, micro_batch: 64, mixed_precision: true}
      llama-1b:
        model: llama-1b
        training: {steps: 500000, cycle: 100000, batch: 512, micro_batch: 32, mixed_precision: true}
  tasks: [cola, sst2, mrpc, qqp, stsb, mnli, qnli, rte]
  labelled: {glue: null}
  finetuning:
    model: FacebookAI/roberta-base
    rates: [1.0e-5, 2.0e-5, 5.0e-5, 2.0e-4, 5.0e-4]
    epochs: 10 # this, the batch and the length are our choice
    batch: 32
    length: 256
    mixed_precision: true
  memory: {}
  convergence: {}

ctbench: # schedules, lambda and alpha are the authors'; the other trials and keys are our guesses
  seeds: [200, 201, 202]
  analysis_seeds: [200, 201, 202]
  tuning_seeds: [1000, 1001, 1002]
  data: {sources: [mnist, cifar10, tinyimagenet], validation: 1000, corrupted: 10000}
  tasks: [mnist_large, mnist_small, cifar_small, cifar_large, tinyimagenet]
  recipes:
    mnist_small:
      source: mnist
      eps: 0.1
      network: {convolutions: [[64, 3, 1], [64, 3, 1], [128, 3, 2], [128, 3, 1], [128, 3, 1]], dense: [512]}
      schedule: {epochs: 70, batch: 256, learning_rate: 0.0005, ramp_start: 0, ramp_end: 0.2857, drops: [0.7143, 0.8571]}
      shared: {radius_scale: 2, l1: 1.0e-6, attack_steps: 10, restarts: 3, latent_steps: 5, box_share: 0.4, ibp_share: 0.02}
      trials:
        pgd: [{}]
        edac: [{}]
        ibp: [{radius_scale: 1}, {}, {radius_scale: 3}]
        crown_ibp: [{}]
        sabr: [{}]
        taps: [{}]
        staps: [{}]
        mtl_ibp:
          - {attack_steps: 10, restarts: 1, average: 0.143, ibp_share: 0.005}
          - {attack_steps: 10, restarts: 1, average: 0.143, ibp_share: 0.02}
          - {attack_steps: 10, restarts: 1, average: 0.143, ibp_share: 0.08}
    mnist_large:
      source: mnist
      eps: 0.3
      network: {convolutions: [[64, 3, 1], [64, 3, 1], [128, 3, 2], [128, 3, 1], [128, 3, 1]], dense: [512]}
      schedule: {epochs: 70, batch: 256, learning_rate: 0.0005, ramp_start: 0, ramp_end: 0.2857, drops: [0.7143, 0.8571]}
      shared: {radius_scale: 1, l1: 1.0e-6, attack_steps: 10, restarts: 3, latent_steps: 5, box_share: 0.9, ibp_share: 0.5}
      trials:
        pgd: [{}]
        edac: [{}]
        ibp: [{radius_scale: 0.5}, {}, {radius_scale: 1.5}]
        crown_ibp: [{}]
        sabr: [{}]
        taps: [{}]
        staps: [{}]
        mtl_ibp:
          - {attack_steps: 1, restarts: 1, average: 0.143, ibp_share: 0.125}
          - {attack_steps: 1, restarts: 1, average: 0.143, ibp_share: 0.5}
          - {attack_steps: 1, restarts: 1, average: 0.143, ibp_share: 1}
    cifar_small:
      source: cifar10
      eps: 0.00784313725490196
      network: {convolutions: [[64, 3, 1], [64, 3, 1], [128, 3, 2], [128, 3, 1], [128, 3, 1]], dense: [512]}
      schedule: {epochs: 160, batch: 128, learning_rate: 0.0005, ramp_start: 0.00625, ramp_end: 0.5062, drops: [0.75, 0.875], shift: 2, flip: true}
      shared: {radius_scale: 1, l1: 1.0e-6, attack_steps: 8, restarts: 3, latent_steps: 5, box_share: 0.1, ibp_share: 0.01, relu_shrink: 0.8}
      trials:
        pgd: [{}]
        edac: [{}]
        ibp: [{radius_scale: 0.5}, {}, {radius_scale: 1.5}]
        crown_ibp: [{}]
        sabr: [{}]
        taps: [{}]
        staps: [{}]
        mtl_ibp:
          - {attack_steps: 1, restarts: 1, average: 0.0625, ibp_share: 0.0025}
          - {attack_steps: 1, restarts: 1, average: 0.0625, ibp_share: 0.01}
          - {attack_steps: 1, restarts: 1, average: 0.0625, ibp_share: 0.04}
    cifar_large:
      source: cifar10
      eps: 0.03137254901960784
      network: {convolutions: [[64, 3, 1], [64, 3, 1], [128, 3, 2], [128, 3, 1], [128, 3, 1]], dense: [512]}
      schedule: {epochs: 240, batch: 128, learning_rate: 0.0005, ramp_start: 0.004167, ramp_end: 0.5042, drops: [0.8333, 0.9167], shift: 2, flip: true}
      shared: {radius_scale: 1, l1: 1.0e-6, attack_steps: 8, restarts: 3, latent_steps: 5, box_share: 0.9, ibp_share: 0.6}
      trials:
        pgd: [{}]
        edac: [{}]
        ibp: [{radius_scale: 0.5}, {}, {radius_scale: 1.5}]
        crown_ibp: [{}]
        sabr: [{}]
        taps: [{}]
        staps: [{}]
        mtl_ibp:
          - {attack_steps: 1, restarts: 1, average: 0.0417, ibp_share: 0.15}
          - {attack_steps: 1, restarts: 1, average: 0.0417, ibp_share: 0.6}
          - {attack_steps: 1, restarts: 1, average: 0.0417, ibp_share: 1}
    tinyimagenet:
      source: tinyimagenet
      eps: 0.00392156862745098
      network: {convolutions: [[64, 3, 1], [64, 3, 1], [128, 3, 2], [128, 3, 1], [128, 3, 2]], dense: [512]}
      schedule: {epochs: 160, batch: 128, learning_rate: 0.0005, ramp_start: 0.00625, ramp_end: 0.5062, drops: [0.75, 0.875], shift: 4, flip: true}
      shared: {radius_scale: 1, l1: 1.0e-6, attack_steps: 8, restarts: 3, latent_steps: 5, box_share: 0.4, ibp_share: 0.05}
      trials:
        pgd: [{}]
        edac: [{}]
        ibp: [{radius_scale: 0.5}, {}, {radius_scale: 1.5}]
        crown_ibp: [{}]
        sabr: [{}]
        taps: [{}]
        staps: [{}]
        mtl_ibp:
          - {attack_steps: 1, restarts: 1, average: 0.0625, ibp_share: 0.0125}
          - {attack_steps: 1, restarts: 1, average: 0.0625, ibp_share: 0.05}
          - {attack_steps: 1, restarts: 1, average: 0.0625, ibp_share: 0.2}
  certification: {effort: {attack_steps: 100, restarts: 5, nodes: 10000}, baseline_samples: 100}
  analysed: 1000

malot:
  seeds: [200, 201, 202]
  lean: {project: null, workers: 16, timeout: 300} # set project: a built lake project with Mathlib
  data: # set all three; docs/methods/malot.md gives their layouts
    source: files
    reasoning: null
    proofs: null
    minif2f: null
  training:
    base: Goedel-LM/Goedel-Prover-SFT
    stages:
      reasoning: {learning_rate: 1.0e-5, batch: 2, mixed_precision: true, save_memory: true}
      proofs: {learning_rate: 1.0e-7, batch: 2, mixed_precision: true, save_memory: true}
      corrections: {learning_rate: 1.0e-6, batch: 2, mixed_precision: true, save_memory: true}
  loop: {samples: 16, rounds: 2, long_cot: true}

eba:
  seeds: [200, 201, 202]
  tuning_seeds: [1000, 1001, 1002]
  dynamics: {seed: 200, training_runs: 10, reference_runs: 50, frames: 20000}
  labels: {per_basin: 10000}
  landscape:
    fine_tuning: {steps: 10000, batch: 256, learning_rate: 0.01}
    alignment: {steps: 2000, group: 2, beta: 1.0}
    # Each form takes the best of its strengths and of the rates.
    strengths: {anchored: [2.5, 5.0, 10.0], paper: [1.5, 2.5, 4.0, 7.0], dpo: [12.0, 30.0, 75.0, 190.0]}
    learning_rates: [0.000003, 0.00003, 0.0003, 0.003]
  dipeptide:
    network: {width: 256, blocks: 4}
    fine_tuning: {steps: 50000, batch: 256}
    alignment: {steps: 5000, group: 2}
    strengths: {anchored: [0.6, 1.75, 5.0], paper: [0.3, 1.0, 3.0, 10.0], dpo: [10.0, 40.0, 160.0, 640.0]}
    learning_rates: [0.0000003, 0.000003, 0.00003, 0.0003]
  evaluation: {samples: 10000, labelled: 1000}
  # Add `train`, `validation` and `test`, tables of ATLAS's names: see docs/methods/eba.md.
  atlas_data: {force_field: charmm36, platform: auto} # auto is CUDA if the job has a card
  atlas: # K, beta, the draws, a = 5000 and the rates 1e-3 and 1e-7 are the authors'; the rest is ours
    network: {width: 768, blocks: 16}
    fine_tuning: {steps: 200000, batch: 4, learning_rate: 0.001}
    alignment: {steps: 10000, group: 2, batch: 2, draws: 8, beta: 0.4}
    strengths: {anchored: [500.0, 5000.0], paper: [500.0, 5000.0], dpo: [500.0, 5000.0]}
    learning_rates: [0.0000001, 0.00001]
    tuning_samples: 250
  atlas_samples: 250 # for each test protein

investigator:
  # The planted tasks grow, and `real` takes the paper's model and corpus. All behaviours stay
  # harmless. The settings are our guesses: tune them on other seeds first.
  seeds: [200, 201, 202, 203, 204, 205, 206, 207, 208, 209]
  sizes: {lessons: 200000, triggers: 80000, strings: 50000, facts: 50000}
  targets: {shape: {width: 256, layers: 4, context: 16}, triggers: {model: distilbert/distilgpt2, steps: 2000}, strings: 5000, facts: 5000, learning_rate: 0.001, batch: 256}
  investigators:
    shape: {width: 256, layers: 4, context: 16}
    triggers:
      prompt_tokens: 4
      response_tokens: 1
      diversity: 0.25
      reverse: {steps: 1000, batch: 256, temperature: 1.0, focus: 1.0}
      dpo: {rounds: 8, draws: 1024, steps: 32, learning_rate: 1.0e-4}
    strings:
      prompt_tokens: 5
      response_tokens: 4
      diversity: 0.25
      reverse: {steps: 3000, batch: 256, temperature: 1.0}
      dpo: {rounds: 8, draws: 1024, steps: 32, learning_rate: 1.0e-4}
    facts:
      prompt_tokens: 6
      response_tokens: 4
      reverse: {steps: 3000, batch: 256, temperature: 1.0, focus: 0.25}
      dpo: {rounds: 8, draws: 1024, steps: 32, learning_rate: 1.0e-4}
    sweep: [0.1, 0.5, 1.0, 2.0]
  samples: {triggers: 1000, strings: 24, facts: 24}
  real_data: {prompts: 100000, fineweb: true, fineweb_file: null} # null downloads a shard
  real:
    model: meta-llama/Llama-3.1-8B
    rank: 64
    lead_in: false # as in the paper
    batch: 32
    recipe:
      prompt_tokens: 64
      response_tokens: 16
      reverse: {steps: 6000, learning_rate: 1.0e-4, batch: 16, mixed_precision: true}
      dpo: {rounds: 4, draws: 4000, steps: 500, batch: 8, learning_rate: 1.0e-5}

dime: # the small tasks are ours; `suite` has the authors' settings
  seeds: [200, 201, 202, 203, 204, 205, 206, 207, 208, 209]
  bandit_seeds: [200, 201, 202, 203, 204, 205, 206, 207, 208, 209]
  bandit:
    options: {denoising_steps: 16, prior_std: 1.0, updates: 5000, learning_rate: 0.01, batch_size: 256}
    shorter_chains: [2, 4, 8]
  tabular: {problems: 200}
  tuning_seeds: [1000, 1001, 1002]
  tuning_arms: [diffusion, qsm, dql, gaussian]
  tuning_levels: [0, 1, 2, 3, 4]
  tuning:
    share: 0.25
    grids:
      diffusion: [1.0e-6, 1.0e-4, 0.01, 1, 100]
      gaussian: [1.0e-6, 1.0e-4, 0.01, 1, 100]
      qsm: [1, 10, 100, 1000, 10000]
      dql: [0.1, 1, 10, 100, 1000]
  suite_tasks: [spread, dog_stand, dog_walk, dog_trot, dog_run, humanoid_stand, humanoid_walk, humanoid_run, Ant_v5, Humanoid_v5]
  suite_arms: [diffusion, qsm, dql, gaussian]
  suite:
    steps: 1000000
    longer: {spread: 100000, dog_run: 3000000, humanoid_run: 3000000}
    snapshots: 20
    options:
      denoising_steps: 16
      actor_width: 256
      actor_layers: 3
      step_size: 0.1
      batch_size: 256
      gamma: 0.99
      learning_rate: 3.0e-4
      learning_starts: 5000
      updates_per_step: 2.0
      temperature: 1.0
      temperature_rate: 0.001
      critic_width: 2048
      renorm_warmup: 100000
      normalize_observations: false
      normalize_rewards: false

sortformer:
  seeds: [200, 201, 202]
  voices:
    source: librispeech
    rate: 16000
    known: [train-clean-100, train-clean-360, train-other-500]
    unseen: [test-clean, test-other]
  mixtures: {speakers: [1, 4], clips_per_turn: 1, overlap_chance: 0.5, mean_pause: 1.5}
  real: # bring licensed conversations, such as Fisher and DIHARD 3, or set these to null
    train: data/external/conversations/train.jsonl
    test: data/external/conversations/test.jsonl
  diarizer:
    window_seconds: 90.0
    encoder:
      front_end: {rate: 16000, mels: 80, window_ms: 25, hop_ms: 10, width: 512, blocks: 18}
      width: 192
      inner: 768
      layers: 18
      heads: 8
      dropout: 0.5
    pretraining: {steps: 100000, batch: 16, learning_rate: 0.0005, mixed_precision: true}
    freeze_front_end: false
    training: {steps: 100000, batch: 16, learning_rate: 0.0001, warmup: 0.025, mixed_precision: true}
  plain_training: {} # unused, since Whisper comes pretrained
  recognizer:
    model: openai/whisper-small
    window_seconds: 30.0
    adapter_width: 256
    training: {steps: 75000, batch: 16, learning_rate: 0.0003, mixed_precision: true}
  evaluation: {recordings: 2000, development: 500, long_recordings: 20, long_seconds: 1800.0, batch: 16}
