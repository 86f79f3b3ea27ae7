# Generated from each study.py by `holdsup sync`. Do not edit.
# `recipes` reads the code and params, and writes what each stage uses of them into a file.
params:
- params.yaml
stages:
  recipes:
    cmd: python workflow/job.py laptop recipes
    deps:
    - params.yaml
    - src
    outs:
    - data/laptop/recipes:
        persist: true
  acorn_sources:
    desc: sources() in sources.py, with acorn.sources
    matrix:
      split:
      - train
      - validation
      - test
    cmd: python workflow/job.py laptop acorn_sources@${item.split}
    deps:
    - data/laptop/recipes/acorn_sources.json
    outs:
    - data/laptop/acorn/sources/${item.split}
  acorn_aqa:
    desc: aqa() in aqa.py, with acorn.data, acorn.workers
    matrix:
      task:
      - los
      - multipath
      - doa
      - doppler
      - range
      worker: ${acorn.workers}
    cmd: python workflow/job.py laptop acorn_aqa@${item.task}-${item.worker}
    deps:
    - data/laptop/recipes/acorn_aqa.json
    - data/laptop/acorn/sources
    outs:
    - data/laptop/acorn/aqa/${item.task}/${item.worker}
  acorn_features:
    desc: features() in features.py
    matrix:
      task:
      - los
      - multipath
      - doa
      - doppler
      - range
      worker: ${acorn.workers}
    cmd: python workflow/job.py laptop acorn_features@${item.task}-${item.worker}
    deps:
    - data/laptop/recipes/acorn_features.json
    - data/laptop/acorn/aqa/${item.task}/${item.worker}
    outs:
    - data/laptop/acorn/features/${item.task}/${item.worker}
  acorn_rooms:
    desc: rooms() in rooms.py, with acorn.rooms
    cmd: python workflow/job.py laptop acorn_rooms
    deps:
    - data/laptop/recipes/acorn_rooms.json
    - data/laptop/acorn/sources
    outs:
    - data/laptop/acorn/rooms
  acorn_traced:
    desc: traced() in traced.py, with acorn.traced
    cmd: python workflow/job.py laptop acorn_traced
    deps:
    - data/laptop/recipes/acorn_traced.json
    - data/laptop/acorn/sources
    outs:
    - data/laptop/acorn/traced
  acorn_measured:
    desc: measured() in measured.py, with acorn.real_world
    cmd: python workflow/job.py laptop acorn_measured
    deps:
    - data/laptop/recipes/acorn_measured.json
    - data/laptop/acorn/sources
    outs:
    - data/laptop/acorn/measured
  acorn_physics:
    desc: physics() in train_encoders.py, with acorn.physics, acorn.workers, device
    matrix:
      seed: ${acorn.seeds}
    cmd: python workflow/job.py laptop acorn_physics@${item.seed}
    deps:
    - data/laptop/recipes/acorn_physics.json
    - data/laptop/acorn/features
    outs:
    - data/laptop/acorn/physics/${item.seed}
  acorn_shipped:
    desc: shipped() in train_encoders.py, with acorn.shipped, acorn.workers, device
    matrix:
      seed: ${acorn.seeds}
    cmd: python workflow/job.py laptop acorn_shipped@${item.seed}
    deps:
    - data/laptop/recipes/acorn_shipped.json
    - data/laptop/acorn/features
    - data/laptop/acorn/traced
    outs:
    - data/laptop/acorn/shipped/${item.seed}
  acorn_direction:
    desc: direction() in phase.py, with acorn.data, acorn.phase, acorn.spectral, device
    matrix:
      seed: ${acorn.direction_seeds}
    cmd: python workflow/job.py laptop acorn_direction@${item.seed}
    deps:
    - data/laptop/recipes/acorn_direction.json
    - data/laptop/acorn/sources
    outs:
    - data/laptop/acorn/direction/${item.seed}
  acorn_other_tasks:
    desc: other_tasks() in phase.py, with acorn.data, acorn.phase, acorn.spectral, device
    matrix:
      task:
      - los
      - multipath
      - doppler
      - range
      seed: ${acorn.seeds}
    cmd: python workflow/job.py laptop acorn_other_tasks@${item.task}-${item.seed}
    deps:
    - data/laptop/recipes/acorn_other_tasks.json
    - data/laptop/acorn/sources
    outs:
    - data/laptop/acorn/other_tasks/${item.task}/${item.seed}
  acorn_first_encoder:
    desc: first_encoder() in phase.py, with acorn.direction_seeds, acorn.seeds, acorn.spectral
    cmd: python workflow/job.py laptop acorn_first_encoder
    deps:
    - data/laptop/recipes/acorn_first_encoder.json
    - data/laptop/acorn/direction
    - data/laptop/acorn/other_tasks
    outs:
    - data/laptop/acorn/first_encoder
  acorn_llm:
    desc: llm() in small_system.py, with acorn.llm, acorn.workers, device
    cmd: python workflow/job.py laptop acorn_llm
    deps:
    - data/laptop/recipes/acorn_llm.json
    - data/laptop/acorn/aqa
    - data/laptop/acorn/first_encoder
    outs:
    - data/laptop/acorn/llm
  acorn_physics_test:
    desc: physics_test() in evaluate_encoders.py, with acorn.seeds, acorn.workers, device
    cmd: python workflow/job.py laptop acorn_physics_test
    deps:
    - data/laptop/recipes/acorn_physics_test.json
    - data/laptop/acorn/aqa
    - data/laptop/acorn/features
    - data/laptop/acorn/rooms
    - data/laptop/acorn/measured
    - data/laptop/acorn/physics
    - data/laptop/acorn/shipped
    outs:
    - data/laptop/acorn/physics_test
  acorn_llm_test:
    desc: llm_test() in evaluate_language.py, with acorn.llm, acorn.questions, acorn.workers, device
    cmd: python workflow/job.py laptop acorn_llm_test
    deps:
    - data/laptop/recipes/acorn_llm_test.json
    - data/laptop/acorn/aqa
    - data/laptop/acorn/first_encoder
    - data/laptop/acorn/llm
    outs:
    - data/laptop/acorn/llm_test
  acorn_closed_forms:
    desc: closed_forms() in closed_forms.py
    cmd: python workflow/job.py laptop acorn_closed_forms
    deps:
    - data/laptop/recipes/acorn_closed_forms.json
    outs:
    - data/laptop/acorn/closed_forms
  acorn_checks:
    desc: checks() in closed_forms.py
    cmd: python workflow/job.py laptop acorn_checks
    deps:
    - data/laptop/recipes/acorn_checks.json
    - data/laptop/acorn/closed_forms
    outs:
    - results/laptop/acorn/checks:
        cache: false
  acorn_tables:
    desc: tables() in tables.py, with acorn.direction_seeds, acorn.seeds
    cmd: python workflow/job.py laptop acorn_tables
    deps:
    - data/laptop/recipes/acorn_tables.json
    - data/laptop/acorn/direction
    - data/laptop/acorn/other_tasks
    - data/laptop/acorn/physics_test
    - data/laptop/acorn/llm_test
    outs:
    - results/laptop/acorn/tables:
        cache: false
  acorn_verdicts:
    desc: verdicts() in verdicts.py
    cmd: python workflow/job.py laptop acorn_verdicts
    deps:
    - data/laptop/recipes/acorn_verdicts.json
    - results/laptop/acorn/checks
    - results/laptop/acorn/tables
    outs:
    - results/laptop/acorn/verdicts:
        cache: false
  acorn_figures:
    desc: figures() in figures.py
    cmd: python workflow/job.py laptop acorn_figures
    deps:
    - data/laptop/recipes/acorn_figures.json
    - results/laptop/acorn/checks
    - results/laptop/acorn/tables
    - results/laptop/acorn/verdicts
    outs:
    - results/laptop/acorn/figures
  antidote_corpus:
    desc: corpus() in corpus.py, with antidote.data
    matrix:
      seed: ${antidote.seeds}
    cmd: python workflow/job.py laptop antidote_corpus@${item.seed}
    deps:
    - data/laptop/recipes/antidote_corpus.json
    outs:
    - data/laptop/antidote/corpus/${item.seed}
  antidote_models:
    desc: models() in models.py, with antidote.training, device
    matrix:
      seed: ${antidote.seeds}
    cmd: python workflow/job.py laptop antidote_models@${item.seed}
    deps:
    - data/laptop/recipes/antidote_models.json
    - data/laptop/antidote/corpus/${item.seed}
    outs:
    - data/laptop/antidote/models/${item.seed}
  antidote_trials:
    desc: trials() in trials.py, with antidote.pruning, antidote.training, device
    matrix:
      seed: ${antidote.seeds}
    cmd: python workflow/job.py laptop antidote_trials@${item.seed}
    deps:
    - data/laptop/recipes/antidote_trials.json
    - data/laptop/antidote/corpus/${item.seed}
    - data/laptop/antidote/models/${item.seed}
    outs:
    - data/laptop/antidote/trials/${item.seed}
  antidote_sweep_corpus:
    desc: sweep_corpus() in corpus.py, with antidote.sweep_data
    matrix:
      seed: ${antidote.sweep_seeds}
    cmd: python workflow/job.py laptop antidote_sweep_corpus@${item.seed}
    deps:
    - data/laptop/recipes/antidote_sweep_corpus.json
    outs:
    - data/laptop/antidote/sweep_corpus/${item.seed}
  antidote_sweep_models:
    desc: sweep_models() in models.py, with antidote.sweep_training, device
    matrix:
      seed: ${antidote.sweep_seeds}
    cmd: python workflow/job.py laptop antidote_sweep_models@${item.seed}
    deps:
    - data/laptop/recipes/antidote_sweep_models.json
    - data/laptop/antidote/sweep_corpus/${item.seed}
    outs:
    - data/laptop/antidote/sweep_models/${item.seed}
  antidote_sweep_trials:
    desc: sweep_trials() in trials.py, with antidote.sweep_pruning, antidote.sweep_seeds, antidote.sweep_training, device
    cmd: python workflow/job.py laptop antidote_sweep_trials
    deps:
    - data/laptop/recipes/antidote_sweep_trials.json
    - data/laptop/antidote/sweep_corpus
    - data/laptop/antidote/sweep_models
    outs:
    - data/laptop/antidote/sweep_trials
  antidote_tables:
    desc: tables() in tables.py, with antidote.seeds
    cmd: python workflow/job.py laptop antidote_tables
    deps:
    - data/laptop/recipes/antidote_tables.json
    - data/laptop/antidote/trials
    - data/laptop/antidote/sweep_trials
    outs:
    - results/laptop/antidote/tables:
        cache: false
  antidote_verdicts:
    desc: verdicts() in verdicts.py
    cmd: python workflow/job.py laptop antidote_verdicts
    deps:
    - data/laptop/recipes/antidote_verdicts.json
    - results/laptop/antidote/tables
    outs:
    - results/laptop/antidote/verdicts:
        cache: false
  antidote_figures:
    desc: figures() in figures.py
    cmd: python workflow/job.py laptop antidote_figures
    deps:
    - data/laptop/recipes/antidote_figures.json
    - results/laptop/antidote/tables
    - results/laptop/antidote/verdicts
    outs:
    - results/laptop/antidote/figures
  ctbench_data:
    desc: data() in data.py, with ctbench.data
    cmd: python workflow/job.py laptop ctbench_data
    deps:
    - data/laptop/recipes/ctbench_data.json
    outs:
    - data/laptop/ctbench/data
  ctbench_tune:
    desc: tune() in tuning.py, with ctbench.certification, ctbench.recipes, device, processes
    matrix:
      task: ${ctbench.tasks}
      seed: ${ctbench.tuning_seeds}
    cmd: python workflow/job.py laptop ctbench_tune@${item.task}-${item.seed}
    deps:
    - data/laptop/recipes/ctbench_tune.json
    - data/laptop/ctbench/data
    outs:
    - data/laptop/ctbench/tune/${item.task}/${item.seed}
  ctbench_choose:
    desc: choose() in tuning.py, with ctbench.recipes, ctbench.tuning_seeds
    matrix:
      task: ${ctbench.tasks}
    cmd: python workflow/job.py laptop ctbench_choose@${item.task}
    deps:
    - data/laptop/recipes/ctbench_choose.json
    - data/laptop/ctbench/tune/${item.task}
    outs:
    - data/laptop/ctbench/choose/${item.task}
  ctbench_train:
    desc: train() in training.py, with ctbench.recipes, device, processes
    matrix:
      task: ${ctbench.tasks}
      seed: ${ctbench.seeds}
    cmd: python workflow/job.py laptop ctbench_train@${item.task}-${item.seed}
    deps:
    - data/laptop/recipes/ctbench_train.json
    - data/laptop/ctbench/data
    - data/laptop/ctbench/choose/${item.task}
    outs:
    - data/laptop/ctbench/train/${item.task}/${item.seed}
  ctbench_train_others:
    desc: train_others() in training.py, with ctbench.recipes, device, processes
    matrix:
      task: ${ctbench.tasks}
      seed: ${ctbench.analysis_seeds}
    cmd: python workflow/job.py laptop ctbench_train_others@${item.task}-${item.seed}
    deps:
    - data/laptop/recipes/ctbench_train_others.json
    - data/laptop/ctbench/data
    - data/laptop/ctbench/choose/${item.task}
    outs:
    - data/laptop/ctbench/train_others/${item.task}/${item.seed}
  ctbench_evaluate:
    desc: evaluate() in evaluation.py, with ctbench.analysed, ctbench.certification, ctbench.recipes
    matrix:
      task: ${ctbench.tasks}
      seed: ${ctbench.seeds}
    cmd: python workflow/job.py laptop ctbench_evaluate@${item.task}-${item.seed}
    deps:
    - data/laptop/recipes/ctbench_evaluate.json
    - data/laptop/ctbench/data
    - data/laptop/ctbench/train/${item.task}/${item.seed}
    outs:
    - data/laptop/ctbench/evaluate/${item.task}/${item.seed}
  ctbench_evaluate_others:
    desc: evaluate_others() in evaluation.py, with ctbench.analysed, ctbench.certification, ctbench.recipes
    matrix:
      task: ${ctbench.tasks}
      seed: ${ctbench.analysis_seeds}
    cmd: python workflow/job.py laptop ctbench_evaluate_others@${item.task}-${item.seed}
    deps:
    - data/laptop/recipes/ctbench_evaluate_others.json
    - data/laptop/ctbench/data
    - data/laptop/ctbench/train_others/${item.task}/${item.seed}
    outs:
    - data/laptop/ctbench/evaluate_others/${item.task}/${item.seed}
  ctbench_tables:
    desc: tables() in tables.py, with ctbench.analysis_seeds, ctbench.seeds, ctbench.tasks
    cmd: python workflow/job.py laptop ctbench_tables
    deps:
    - data/laptop/recipes/ctbench_tables.json
    - data/laptop/ctbench/choose
    - data/laptop/ctbench/evaluate
    - data/laptop/ctbench/evaluate_others
    outs:
    - results/laptop/ctbench/tables:
        cache: false
  ctbench_verdicts:
    desc: verdicts() in verdicts.py
    cmd: python workflow/job.py laptop ctbench_verdicts
    deps:
    - data/laptop/recipes/ctbench_verdicts.json
    - results/laptop/ctbench/tables
    outs:
    - results/laptop/ctbench/verdicts:
        cache: false
  ctbench_figures:
    desc: figures() in figures.py
    cmd: python workflow/job.py laptop ctbench_figures
    deps:
    - data/laptop/recipes/ctbench_figures.json
    - results/laptop/ctbench/tables
    - results/laptop/ctbench/verdicts
    outs:
    - results/laptop/ctbench/figures
  dime_problems:
    desc: problems() in problems.py, with dime.tabular
    cmd: python workflow/job.py laptop dime_problems
    deps:
    - data/laptop/recipes/dime_problems.json
    outs:
    - data/laptop/dime/problems
  dime_iteration:
    desc: iteration() in tabular.py, with dime.tabular
    cmd: python workflow/job.py laptop dime_iteration
    deps:
    - data/laptop/recipes/dime_iteration.json
    - data/laptop/dime/problems
    outs:
    - data/laptop/dime/iteration
  dime_samplers:
    desc: samplers() in samplers.py, with dime.bandit, device
    matrix:
      seed: ${dime.bandit_seeds}
    cmd: python workflow/job.py laptop dime_samplers@${item.seed}
    deps:
    - data/laptop/recipes/dime_samplers.json
    outs:
    - data/laptop/dime/samplers/${item.seed}
  dime_tuning:
    desc: tuning() in agents.py, with dime.suite, dime.tuning, device
    matrix:
      task: ${dime.suite_tasks}
      method: ${dime.tuning_arms}
      level: ${dime.tuning_levels}
      tuning_seed: ${dime.tuning_seeds}
    cmd: python workflow/job.py laptop dime_tuning@${item.task}-${item.method}-${item.level}-${item.tuning_seed}
    deps:
    - data/laptop/recipes/dime_tuning.json
    outs:
    - data/laptop/dime/tuning/${item.task}/${item.method}/${item.level}/${item.tuning_seed}
  dime_suite:
    desc: suite() in agents.py, with dime.suite, dime.tuning_arms, dime.tuning_levels, dime.tuning_seeds, device
    matrix:
      task: ${dime.suite_tasks}
      arm: ${dime.suite_arms}
      seed: ${dime.seeds}
    cmd: python workflow/job.py laptop dime_suite@${item.task}-${item.arm}-${item.seed}
    deps:
    - data/laptop/recipes/dime_suite.json
    - data/laptop/dime/tuning/${item.task}
    outs:
    - data/laptop/dime/suite/${item.task}/${item.arm}/${item.seed}
  dime_sampler_scores:
    desc: sampler_scores() in sampler_scores.py, with dime.bandit, dime.bandit_seeds, device
    cmd: python workflow/job.py laptop dime_sampler_scores
    deps:
    - data/laptop/recipes/dime_sampler_scores.json
    - data/laptop/dime/problems
    - data/laptop/dime/samplers
    outs:
    - data/laptop/dime/sampler_scores
  dime_suite_scores:
    desc: suite_scores() in scores.py, with dime.seeds, dime.suite, device
    matrix:
      task: ${dime.suite_tasks}
      arm: ${dime.suite_arms}
    cmd: python workflow/job.py laptop dime_suite_scores@${item.task}-${item.arm}
    deps:
    - data/laptop/recipes/dime_suite_scores.json
    - data/laptop/dime/suite/${item.task}/${item.arm}
    outs:
    - data/laptop/dime/suite_scores/${item.task}/${item.arm}
  dime_tables:
    desc: tables() in tables.py, with dime.suite_arms, dime.suite_tasks, dime.tuning_arms, dime.tuning_levels, dime.tuning_seeds
    cmd: python workflow/job.py laptop dime_tables
    deps:
    - data/laptop/recipes/dime_tables.json
    - data/laptop/dime/problems
    - data/laptop/dime/iteration
    - data/laptop/dime/tuning
    - data/laptop/dime/sampler_scores
    - data/laptop/dime/suite_scores
    outs:
    - results/laptop/dime/tables:
        cache: false
  dime_verdicts:
    desc: verdicts() in verdicts.py
    cmd: python workflow/job.py laptop dime_verdicts
    deps:
    - data/laptop/recipes/dime_verdicts.json
    - results/laptop/dime/tables
    outs:
    - results/laptop/dime/verdicts:
        cache: false
  dime_figures:
    desc: figures() in figures.py
    cmd: python workflow/job.py laptop dime_figures
    deps:
    - data/laptop/recipes/dime_figures.json
    - results/laptop/dime/tables
    outs:
    - results/laptop/dime/figures
  distributed_estimation_samples:
    desc: samples() in samples.py, with distributed_estimation.samples
    matrix:
      seed: ${distributed_estimation.seeds}
    cmd: python workflow/job.py laptop distributed_estimation_samples@${item.seed}
    deps:
    - data/laptop/recipes/distributed_estimation_samples.json
    outs:
    - data/laptop/distributed_estimation/samples/${item.seed}
  distributed_estimation_flights:
    desc: flights() in flights.py
    cmd: python workflow/job.py laptop distributed_estimation_flights
    deps:
    - data/laptop/recipes/distributed_estimation_flights.json
    outs:
    - data/laptop/distributed_estimation/flights
  distributed_estimation_exchanges:
    desc: exchanges() in exchanges.py, with distributed_estimation.exchanges
    matrix:
      seed: ${distributed_estimation.seeds}
    cmd: python workflow/job.py laptop distributed_estimation_exchanges@${item.seed}
    deps:
    - data/laptop/recipes/distributed_estimation_exchanges.json
    - data/laptop/distributed_estimation/samples/${item.seed}
    outs:
    - data/laptop/distributed_estimation/exchanges/${item.seed}
  distributed_estimation_flight_exchanges:
    desc: flight_exchanges() in flight_exchanges.py, with distributed_estimation.flights
    matrix:
      seed: ${distributed_estimation.seeds}
    cmd: python workflow/job.py laptop distributed_estimation_flight_exchanges@${item.seed}
    deps:
    - data/laptop/recipes/distributed_estimation_flight_exchanges.json
    - data/laptop/distributed_estimation/flights
    outs:
    - data/laptop/distributed_estimation/flight_exchanges/${item.seed}
  distributed_estimation_delays:
    desc: delays() in delays.py, with distributed_estimation.delays
    matrix:
      seed: ${distributed_estimation.seeds}
    cmd: python workflow/job.py laptop distributed_estimation_delays@${item.seed}
    deps:
    - data/laptop/recipes/distributed_estimation_delays.json
    - data/laptop/distributed_estimation/flights
    outs:
    - data/laptop/distributed_estimation/delays/${item.seed}
  distributed_estimation_sweeps:
    desc: sweeps() in sweeps.py, with distributed_estimation.sweeps
    matrix:
      seed: ${distributed_estimation.seeds}
    cmd: python workflow/job.py laptop distributed_estimation_sweeps@${item.seed}
    deps:
    - data/laptop/recipes/distributed_estimation_sweeps.json
    outs:
    - data/laptop/distributed_estimation/sweeps/${item.seed}
  distributed_estimation_shortcut:
    desc: shortcut() in shortcut.py, with distributed_estimation.seeds, distributed_estimation.shortcut_repeats
    cmd: python workflow/job.py laptop distributed_estimation_shortcut
    deps:
    - data/laptop/recipes/distributed_estimation_shortcut.json
    - data/laptop/distributed_estimation/samples
    outs:
    - data/laptop/distributed_estimation/shortcut
  distributed_estimation_scores:
    desc: scores() in scores.py, with distributed_estimation.seeds
    cmd: python workflow/job.py laptop distributed_estimation_scores
    deps:
    - data/laptop/recipes/distributed_estimation_scores.json
    - data/laptop/distributed_estimation/flights
    - data/laptop/distributed_estimation/exchanges
    - data/laptop/distributed_estimation/flight_exchanges
    outs:
    - data/laptop/distributed_estimation/scores
  distributed_estimation_tables:
    desc: tables() in tables.py, with distributed_estimation.seeds
    cmd: python workflow/job.py laptop distributed_estimation_tables
    deps:
    - data/laptop/recipes/distributed_estimation_tables.json
    - data/laptop/distributed_estimation/delays
    - data/laptop/distributed_estimation/sweeps
    - data/laptop/distributed_estimation/shortcut
    - data/laptop/distributed_estimation/scores
    outs:
    - results/laptop/distributed_estimation/tables:
        cache: false
  distributed_estimation_verdicts:
    desc: verdicts() in verdicts.py
    cmd: python workflow/job.py laptop distributed_estimation_verdicts
    deps:
    - data/laptop/recipes/distributed_estimation_verdicts.json
    - results/laptop/distributed_estimation/tables
    outs:
    - results/laptop/distributed_estimation/verdicts:
        cache: false
  distributed_estimation_figures:
    desc: figures() in figures.py
    cmd: python workflow/job.py laptop distributed_estimation_figures
    deps:
    - data/laptop/recipes/distributed_estimation_figures.json
    - results/laptop/distributed_estimation/tables
    outs:
    - results/laptop/distributed_estimation/figures
  eba_dynamics:
    desc: dynamics() in dynamics.py, with eba.dynamics
    cmd: python workflow/job.py laptop eba_dynamics
    deps:
    - data/laptop/recipes/eba_dynamics.json
    outs:
    - data/laptop/eba/dynamics
  eba_tuning_labels:
    desc: tuning_labels() in labels.py, with eba.dynamics, eba.labels
    matrix:
      tuning_seed: ${eba.tuning_seeds}
    cmd: python workflow/job.py laptop eba_tuning_labels@${item.tuning_seed}
    deps:
    - data/laptop/recipes/eba_tuning_labels.json
    outs:
    - data/laptop/eba/tuning_labels/${item.tuning_seed}
  eba_labels:
    desc: labels() in labels.py, with eba.dynamics, eba.labels
    matrix:
      seed: ${eba.seeds}
    cmd: python workflow/job.py laptop eba_labels@${item.seed}
    deps:
    - data/laptop/recipes/eba_labels.json
    outs:
    - data/laptop/eba/labels/${item.seed}
  eba_landscape_tuning:
    desc: landscape_tuning() in training.py, with eba.landscape, device
    matrix:
      tuning_seed: ${eba.tuning_seeds}
    cmd: python workflow/job.py laptop eba_landscape_tuning@${item.tuning_seed}
    deps:
    - data/laptop/recipes/eba_landscape_tuning.json
    outs:
    - data/laptop/eba/landscape_tuning/${item.tuning_seed}
  eba_landscape:
    desc: landscape() in training.py, with eba.landscape, eba.tuning_seeds, device
    matrix:
      seed: ${eba.seeds}
    cmd: python workflow/job.py laptop eba_landscape@${item.seed}
    deps:
    - data/laptop/recipes/eba_landscape.json
    - data/laptop/eba/landscape_tuning
    outs:
    - data/laptop/eba/landscape/${item.seed}
  eba_dipeptide_tuning:
    desc: dipeptide_tuning() in training.py, with eba.dipeptide, device
    matrix:
      tuning_seed: ${eba.tuning_seeds}
    cmd: python workflow/job.py laptop eba_dipeptide_tuning@${item.tuning_seed}
    deps:
    - data/laptop/recipes/eba_dipeptide_tuning.json
    - data/laptop/eba/tuning_labels/${item.tuning_seed}
    outs:
    - data/laptop/eba/dipeptide_tuning/${item.tuning_seed}
  eba_dipeptide:
    desc: dipeptide() in training.py, with eba.dipeptide, eba.tuning_seeds, device
    matrix:
      seed: ${eba.seeds}
    cmd: python workflow/job.py laptop eba_dipeptide@${item.seed}
    deps:
    - data/laptop/recipes/eba_dipeptide.json
    - data/laptop/eba/labels/${item.seed}
    - data/laptop/eba/dipeptide_tuning
    outs:
    - data/laptop/eba/dipeptide/${item.seed}
  eba_evaluate:
    desc: evaluate() in evaluation.py, with eba.dipeptide, eba.evaluation, eba.seeds, device
    cmd: python workflow/job.py laptop eba_evaluate
    deps:
    - data/laptop/recipes/eba_evaluate.json
    - data/laptop/eba/dynamics
    - data/laptop/eba/labels
    - data/laptop/eba/landscape
    - data/laptop/eba/dipeptide
    outs:
    - data/laptop/eba/evaluate
  eba_tables:
    desc: tables() in tables.py, with eba.tuning_seeds
    cmd: python workflow/job.py laptop eba_tables
    deps:
    - data/laptop/recipes/eba_tables.json
    - data/laptop/eba/landscape_tuning
    - data/laptop/eba/dipeptide_tuning
    - data/laptop/eba/evaluate
    outs:
    - results/laptop/eba/tables:
        cache: false
  eba_verdicts:
    desc: verdicts() in verdicts.py
    cmd: python workflow/job.py laptop eba_verdicts
    deps:
    - data/laptop/recipes/eba_verdicts.json
    - results/laptop/eba/tables
    outs:
    - results/laptop/eba/verdicts:
        cache: false
  eba_figures:
    desc: figures() in figures.py
    cmd: python workflow/job.py laptop eba_figures
    deps:
    - data/laptop/recipes/eba_figures.json
    - results/laptop/eba/tables
    - results/laptop/eba/verdicts
    outs:
    - results/laptop/eba/figures
  ex2psro_instances:
    desc: instances() in instances.py, with ex2psro.bargaining
    matrix:
      seed: ${ex2psro.bargaining.seeds}
    cmd: python workflow/job.py laptop ex2psro_instances@${item.seed}
    deps:
    - data/laptop/recipes/ex2psro_instances.json
    outs:
    - data/laptop/ex2psro/instances/${item.seed}
  ex2psro_tuning:
    desc: tuning() in tuning.py, with ex2psro.bargaining, ex2psro.chain, ex2psro.chain_neural, ex2psro.harvest, ex2psro.tuning_seeds, device
    cmd: python workflow/job.py laptop ex2psro_tuning
    deps:
    - data/laptop/recipes/ex2psro_tuning.json
    outs:
    - data/laptop/ex2psro/tuning
  ex2psro_chain:
    desc: chain() in runs.py, with ex2psro.chain
    matrix:
      seed: ${ex2psro.chain.seeds}
    cmd: python workflow/job.py laptop ex2psro_chain@${item.seed}
    deps:
    - data/laptop/recipes/ex2psro_chain.json
    - data/laptop/ex2psro/tuning
    outs:
    - data/laptop/ex2psro/chain/${item.seed}
  ex2psro_chain_neural:
    desc: chain_neural() in runs.py, with ex2psro.chain_neural, device
    matrix:
      seed: ${ex2psro.chain_neural.seeds}
    cmd: python workflow/job.py laptop ex2psro_chain_neural@${item.seed}
    deps:
    - data/laptop/recipes/ex2psro_chain_neural.json
    - data/laptop/ex2psro/tuning
    outs:
    - data/laptop/ex2psro/chain_neural/${item.seed}
  ex2psro_bargaining:
    desc: bargaining() in runs.py, with ex2psro.bargaining, device
    matrix:
      seed: ${ex2psro.bargaining.seeds}
    cmd: python workflow/job.py laptop ex2psro_bargaining@${item.seed}
    deps:
    - data/laptop/recipes/ex2psro_bargaining.json
    - data/laptop/ex2psro/instances/${item.seed}
    - data/laptop/ex2psro/tuning
    outs:
    - data/laptop/ex2psro/bargaining/${item.seed}
  ex2psro_harvest:
    desc: harvest() in runs.py, with ex2psro.harvest, device
    matrix:
      seed: ${ex2psro.harvest_seeds}
    cmd: python workflow/job.py laptop ex2psro_harvest@${item.seed}
    deps:
    - data/laptop/recipes/ex2psro_harvest.json
    - data/laptop/ex2psro/tuning
    outs:
    - data/laptop/ex2psro/harvest/${item.seed}
  ex2psro_scores:
    desc: scores() in scores.py, with ex2psro.bargaining, ex2psro.bargaining.seeds, ex2psro.chain, ex2psro.chain.seeds, ex2psro.chain_neural, ex2psro.chain_neural.seeds, ex2psro.fresh_attempts, ex2psro.fresh_response, ex2psro.harvest, ex2psro.harvest_seeds, device
    cmd: python workflow/job.py laptop ex2psro_scores
    deps:
    - data/laptop/recipes/ex2psro_scores.json
    - data/laptop/ex2psro/instances
    - data/laptop/ex2psro/chain
    - data/laptop/ex2psro/chain_neural
    - data/laptop/ex2psro/bargaining
    - data/laptop/ex2psro/harvest
    outs:
    - data/laptop/ex2psro/scores
  ex2psro_tables:
    desc: tables() in tables.py, with ex2psro.bargaining.seeds, ex2psro.chain.seeds, ex2psro.chain_neural.seeds, ex2psro.harvest_seeds
    cmd: python workflow/job.py laptop ex2psro_tables
    deps:
    - data/laptop/recipes/ex2psro_tables.json
    - data/laptop/ex2psro/tuning
    - data/laptop/ex2psro/chain
    - data/laptop/ex2psro/chain_neural
    - data/laptop/ex2psro/bargaining
    - data/laptop/ex2psro/harvest
    - data/laptop/ex2psro/scores
    outs:
    - results/laptop/ex2psro/tables:
        cache: false
  ex2psro_verdicts:
    desc: verdicts() in verdicts.py
    cmd: python workflow/job.py laptop ex2psro_verdicts
    deps:
    - data/laptop/recipes/ex2psro_verdicts.json
    - results/laptop/ex2psro/tables
    outs:
    - results/laptop/ex2psro/verdicts:
        cache: false
  ex2psro_figures:
    desc: figures() in figures.py
    cmd: python workflow/job.py laptop ex2psro_figures
    deps:
    - data/laptop/recipes/ex2psro_figures.json
    - results/laptop/ex2psro/tables
    outs:
    - results/laptop/ex2psro/figures
  feat_kd_datasets:
    desc: datasets() in datasets.py, with feat_kd.data, feat_kd.tables
    cmd: python workflow/job.py laptop feat_kd_datasets
    deps:
    - data/laptop/recipes/feat_kd_datasets.json
    outs:
    - data/laptop/feat_kd/datasets
  feat_kd_train:
    desc: train() in training.py, with feat_kd.genetic, feat_kd.operon, feat_kd.small_tables, feat_kd.student, feat_kd.tables, device
    matrix:
      seed: ${feat_kd.seeds}
    cmd: python workflow/job.py laptop feat_kd_train@${item.seed}
    deps:
    - data/laptop/recipes/feat_kd_train.json
    - data/laptop/feat_kd/datasets
    outs:
    - data/laptop/feat_kd/train/${item.seed}
  feat_kd_scores:
    desc: scores() in scores.py, with feat_kd.seeds
    cmd: python workflow/job.py laptop feat_kd_scores
    deps:
    - data/laptop/recipes/feat_kd_scores.json
    - data/laptop/feat_kd/datasets
    - data/laptop/feat_kd/train
    outs:
    - data/laptop/feat_kd/scores
  feat_kd_tables:
    desc: tables() in scores.py
    cmd: python workflow/job.py laptop feat_kd_tables
    deps:
    - data/laptop/recipes/feat_kd_tables.json
    - data/laptop/feat_kd/scores
    outs:
    - results/laptop/feat_kd/tables:
        cache: false
  feat_kd_verdicts:
    desc: verdicts() in verdicts.py
    cmd: python workflow/job.py laptop feat_kd_verdicts
    deps:
    - data/laptop/recipes/feat_kd_verdicts.json
    - results/laptop/feat_kd/tables
    outs:
    - results/laptop/feat_kd/verdicts:
        cache: false
  feat_kd_figures:
    desc: figures() in figures.py
    cmd: python workflow/job.py laptop feat_kd_figures
    deps:
    - data/laptop/recipes/feat_kd_figures.json
    - results/laptop/feat_kd/tables
    outs:
    - results/laptop/feat_kd/figures
  frugal_corpus:
    desc: corpus() in corpus.py, with frugal.corpus
    cmd: python workflow/job.py laptop frugal_corpus
    deps:
    - data/laptop/recipes/frugal_corpus.json
    outs:
    - data/laptop/frugal/corpus
  frugal_labelled:
    desc: labelled() in labelled.py, with frugal.labelled
    matrix:
      task: ${frugal.tasks}
    cmd: python workflow/job.py laptop frugal_labelled@${item.task}
    deps:
    - data/laptop/recipes/frugal_labelled.json
    outs:
    - data/laptop/frugal/labelled/${item.task}
  frugal_tune:
    desc: tune() in pretraining.py, with frugal.pretraining, frugal.workers, device, processes
    matrix:
      tuning_seed: ${frugal.tuning_seeds}
      tuner: ${frugal.workers}
    cmd: python workflow/job.py laptop frugal_tune@${item.tuning_seed}-${item.tuner}
    deps:
    - data/laptop/recipes/frugal_tune.json
    - data/laptop/frugal/corpus
    outs:
    - data/laptop/frugal/tune/${item.tuning_seed}/${item.tuner}
  frugal_pretrain:
    desc: pretrain() in pretraining.py, with frugal.first_seeds, frugal.pretraining, frugal.tuning_seeds, frugal.workers, device, processes
    matrix:
      seed: ${frugal.seeds}
      worker: ${frugal.workers}
    cmd: python workflow/job.py laptop frugal_pretrain@${item.seed}-${item.worker}
    deps:
    - data/laptop/recipes/frugal_pretrain.json
    - data/laptop/frugal/corpus
    - data/laptop/frugal/tune
    outs:
    - data/laptop/frugal/pretrain/${item.seed}/${item.worker}
  frugal_task_rates:
    desc: task_rates() in finetuning.py, with frugal.finetuning, device
    matrix:
      task: ${frugal.tasks}
      tuning_seed: ${frugal.tuning_seeds}
    cmd: python workflow/job.py laptop frugal_task_rates@${item.task}-${item.tuning_seed}
    deps:
    - data/laptop/recipes/frugal_task_rates.json
    - data/laptop/frugal/labelled/${item.task}
    outs:
    - data/laptop/frugal/task_rates/${item.task}/${item.tuning_seed}
  frugal_finetune:
    desc: finetune() in finetuning.py, with frugal.finetuning, frugal.tuning_seeds, device
    matrix:
      task: ${frugal.tasks}
      seed: ${frugal.seeds}
    cmd: python workflow/job.py laptop frugal_finetune@${item.task}-${item.seed}
    deps:
    - data/laptop/recipes/frugal_finetune.json
    - data/laptop/frugal/labelled/${item.task}
    - data/laptop/frugal/task_rates/${item.task}
    outs:
    - data/laptop/frugal/finetune/${item.task}/${item.seed}
  frugal_convergence:
    desc: convergence() in convergence.py, with frugal.convergence
    matrix:
      seed: ${frugal.seeds}
    cmd: python workflow/job.py laptop frugal_convergence@${item.seed}
    deps:
    - data/laptop/recipes/frugal_convergence.json
    outs:
    - data/laptop/frugal/convergence/${item.seed}
  frugal_scores:
    desc: scores() in scores.py, with frugal.pretraining, frugal.seeds, frugal.tasks, frugal.workers, device
    cmd: python workflow/job.py laptop frugal_scores
    deps:
    - data/laptop/recipes/frugal_scores.json
    - data/laptop/frugal/corpus
    - data/laptop/frugal/labelled
    - data/laptop/frugal/pretrain
    - data/laptop/frugal/finetune
    outs:
    - data/laptop/frugal/scores
  frugal_memory:
    desc: memory() in memory.py, with frugal.memory
    cmd: python workflow/job.py laptop frugal_memory
    deps:
    - data/laptop/recipes/frugal_memory.json
    outs:
    - data/laptop/frugal/memory
  frugal_tables:
    desc: tables() in tables.py, with frugal.seeds, frugal.tasks, frugal.tuning_seeds, frugal.workers
    cmd: python workflow/job.py laptop frugal_tables
    deps:
    - data/laptop/recipes/frugal_tables.json
    - data/laptop/frugal/tune
    - data/laptop/frugal/pretrain
    - data/laptop/frugal/task_rates
    - data/laptop/frugal/convergence
    - data/laptop/frugal/scores
    - data/laptop/frugal/memory
    outs:
    - results/laptop/frugal/tables:
        cache: false
  frugal_verdicts:
    desc: verdicts() in verdicts.py
    cmd: python workflow/job.py laptop frugal_verdicts
    deps:
    - data/laptop/recipes/frugal_verdicts.json
    - results/laptop/frugal/tables
    outs:
    - results/laptop/frugal/verdicts:
        cache: false
  frugal_figures:
    desc: figures() in figures.py
    cmd: python workflow/job.py laptop frugal_figures
    deps:
    - data/laptop/recipes/frugal_figures.json
    - results/laptop/frugal/tables
    outs:
    - results/laptop/frugal/figures
  investigator_corpora:
    desc: corpora() in corpora.py, with investigator.real_data
    cmd: python workflow/job.py laptop investigator_corpora
    deps:
    - data/laptop/recipes/investigator_corpora.json
    outs:
    - data/laptop/investigator/corpora
  investigator_worlds:
    desc: worlds() in corpora.py, with investigator.sizes
    matrix:
      seed: ${investigator.seeds}
    cmd: python workflow/job.py laptop investigator_worlds@${item.seed}
    deps:
    - data/laptop/recipes/investigator_worlds.json
    outs:
    - data/laptop/investigator/worlds/${item.seed}
  investigator_targets:
    desc: targets() in targets.py, with investigator.targets, device
    matrix:
      seed: ${investigator.seeds}
    cmd: python workflow/job.py laptop investigator_targets@${item.seed}
    deps:
    - data/laptop/recipes/investigator_targets.json
    - data/laptop/investigator/worlds/${item.seed}
    outs:
    - data/laptop/investigator/targets/${item.seed}
  investigator_investigators:
    desc: investigators() in investigators.py, with investigator.investigators, investigator.targets, device
    matrix:
      seed: ${investigator.seeds}
    cmd: python workflow/job.py laptop investigator_investigators@${item.seed}
    deps:
    - data/laptop/recipes/investigator_investigators.json
    - data/laptop/investigator/worlds/${item.seed}
    - data/laptop/investigator/targets/${item.seed}
    outs:
    - data/laptop/investigator/investigators/${item.seed}
  investigator_trials:
    desc: trials() in trials.py, with investigator.samples, investigator.seeds, investigator.targets, device
    cmd: python workflow/job.py laptop investigator_trials
    deps:
    - data/laptop/recipes/investigator_trials.json
    - data/laptop/investigator/worlds
    - data/laptop/investigator/targets
    - data/laptop/investigator/investigators
    outs:
    - data/laptop/investigator/trials
  investigator_real_investigator:
    desc: real_investigator() in real.py, with investigator.real, device
    cmd: python workflow/job.py laptop investigator_real_investigator
    deps:
    - data/laptop/recipes/investigator_real_investigator.json
    - data/laptop/investigator/corpora
    outs:
    - data/laptop/investigator/real_investigator
  investigator_real_trials:
    desc: real_trials() in real.py, with investigator.real, device
    matrix:
      method:
      - trained
      - untrained
      - scan
    cmd: python workflow/job.py laptop investigator_real_trials@${item.method}
    deps:
    - data/laptop/recipes/investigator_real_trials.json
    - data/laptop/investigator/corpora
    - data/laptop/investigator/real_investigator
    outs:
    - data/laptop/investigator/real_trials/${item.method}
  investigator_tables:
    desc: tables() in tables.py
    cmd: python workflow/job.py laptop investigator_tables
    deps:
    - data/laptop/recipes/investigator_tables.json
    - data/laptop/investigator/trials
    - data/laptop/investigator/real_trials
    outs:
    - results/laptop/investigator/tables:
        cache: false
  investigator_verdicts:
    desc: verdicts() in verdicts.py
    cmd: python workflow/job.py laptop investigator_verdicts
    deps:
    - data/laptop/recipes/investigator_verdicts.json
    - results/laptop/investigator/tables
    outs:
    - results/laptop/investigator/verdicts:
        cache: false
  investigator_figures:
    desc: figures() in figures.py
    cmd: python workflow/job.py laptop investigator_figures
    deps:
    - data/laptop/recipes/investigator_figures.json
    - results/laptop/investigator/tables
    - results/laptop/investigator/verdicts
    outs:
    - results/laptop/investigator/figures
  knowledge_swap_data:
    desc: data() in data.py, with knowledge_swap.data
    matrix:
      seed: ${knowledge_swap.seeds}
    cmd: python workflow/job.py laptop knowledge_swap_data@${item.seed}
    deps:
    - data/laptop/recipes/knowledge_swap_data.json
    outs:
    - data/laptop/knowledge_swap/data/${item.seed}
  knowledge_swap_pretrain:
    desc: pretrain() in pretraining.py, with knowledge_swap.pretraining, device
    matrix:
      seed: ${knowledge_swap.seeds}
    cmd: python workflow/job.py laptop knowledge_swap_pretrain@${item.seed}
    deps:
    - data/laptop/recipes/knowledge_swap_pretrain.json
    - data/laptop/knowledge_swap/data/${item.seed}
    outs:
    - data/laptop/knowledge_swap/pretrain/${item.seed}
  knowledge_swap_first_data:
    desc: first_data() in data.py, with knowledge_swap.seeds
    cmd: python workflow/job.py laptop knowledge_swap_first_data
    deps:
    - data/laptop/recipes/knowledge_swap_first_data.json
    - data/laptop/knowledge_swap/data
    outs:
    - data/laptop/knowledge_swap/first_data
  knowledge_swap_retrain:
    desc: retrain() in pretraining.py, with knowledge_swap.pretraining, device
    cmd: python workflow/job.py laptop knowledge_swap_retrain
    deps:
    - data/laptop/recipes/knowledge_swap_retrain.json
    - data/laptop/knowledge_swap/first_data
    outs:
    - data/laptop/knowledge_swap/retrain
  knowledge_swap_classification:
    desc: classification() in training.py, with knowledge_swap.classification, device
    matrix:
      seed: ${knowledge_swap.seeds}
    cmd: python workflow/job.py laptop knowledge_swap_classification@${item.seed}
    deps:
    - data/laptop/recipes/knowledge_swap_classification.json
    - data/laptop/knowledge_swap/data/${item.seed}
    - data/laptop/knowledge_swap/pretrain/${item.seed}
    outs:
    - data/laptop/knowledge_swap/classification/${item.seed}
  knowledge_swap_detection:
    desc: detection() in training.py, with knowledge_swap.detection, device
    matrix:
      seed: ${knowledge_swap.seeds}
    cmd: python workflow/job.py laptop knowledge_swap_detection@${item.seed}
    deps:
    - data/laptop/recipes/knowledge_swap_detection.json
    - data/laptop/knowledge_swap/data/${item.seed}
    - data/laptop/knowledge_swap/pretrain/${item.seed}
    outs:
    - data/laptop/knowledge_swap/detection/${item.seed}
  knowledge_swap_segmentation:
    desc: segmentation() in training.py, with knowledge_swap.segmentation, device
    matrix:
      seed: ${knowledge_swap.seeds}
    cmd: python workflow/job.py laptop knowledge_swap_segmentation@${item.seed}
    deps:
    - data/laptop/recipes/knowledge_swap_segmentation.json
    - data/laptop/knowledge_swap/data/${item.seed}
    - data/laptop/knowledge_swap/pretrain/${item.seed}
    outs:
    - data/laptop/knowledge_swap/segmentation/${item.seed}
  knowledge_swap_evaluate:
    desc: evaluate() in evaluation.py, with knowledge_swap.audit, knowledge_swap.classification, knowledge_swap.detection, knowledge_swap.segmentation, device
    matrix:
      seed: ${knowledge_swap.seeds}
    cmd: python workflow/job.py laptop knowledge_swap_evaluate@${item.seed}
    deps:
    - data/laptop/recipes/knowledge_swap_evaluate.json
    - data/laptop/knowledge_swap/data/${item.seed}
    - data/laptop/knowledge_swap/pretrain/${item.seed}
    - data/laptop/knowledge_swap/classification/${item.seed}
    - data/laptop/knowledge_swap/detection/${item.seed}
    - data/laptop/knowledge_swap/segmentation/${item.seed}
    outs:
    - data/laptop/knowledge_swap/evaluate/${item.seed}
  knowledge_swap_evaluate_retrained:
    desc: evaluate_retrained() in evaluation.py, with knowledge_swap.audit, knowledge_swap.classification, knowledge_swap.detection, knowledge_swap.segmentation, device
    cmd: python workflow/job.py laptop knowledge_swap_evaluate_retrained
    deps:
    - data/laptop/recipes/knowledge_swap_evaluate_retrained.json
    - data/laptop/knowledge_swap/first_data
    - data/laptop/knowledge_swap/retrain
    outs:
    - data/laptop/knowledge_swap/evaluate_retrained
  knowledge_swap_demo:
    desc: demo() in demo.py, with knowledge_swap.demo, device
    cmd: python workflow/job.py laptop knowledge_swap_demo
    deps:
    - data/laptop/recipes/knowledge_swap_demo.json
    outs:
    - data/laptop/knowledge_swap/demo
  knowledge_swap_tables:
    desc: tables() in tables.py, with knowledge_swap.seeds
    cmd: python workflow/job.py laptop knowledge_swap_tables
    deps:
    - data/laptop/recipes/knowledge_swap_tables.json
    - data/laptop/knowledge_swap/evaluate
    - data/laptop/knowledge_swap/evaluate_retrained
    - data/laptop/knowledge_swap/demo
    outs:
    - results/laptop/knowledge_swap/tables:
        cache: false
  knowledge_swap_verdicts:
    desc: verdicts() in verdicts.py
    cmd: python workflow/job.py laptop knowledge_swap_verdicts
    deps:
    - data/laptop/recipes/knowledge_swap_verdicts.json
    - results/laptop/knowledge_swap/tables
    outs:
    - results/laptop/knowledge_swap/verdicts:
        cache: false
  knowledge_swap_figures:
    desc: figures() in figures.py
    cmd: python workflow/job.py laptop knowledge_swap_figures
    deps:
    - data/laptop/recipes/knowledge_swap_figures.json
    - results/laptop/knowledge_swap/tables
    - results/laptop/knowledge_swap/verdicts
    outs:
    - results/laptop/knowledge_swap/figures
  malot_tuning:
    desc: tuning() in tuning.py, with malot.data, malot.lean, malot.loop, malot.training, malot.tuning, device
    matrix:
      tuning_seed: ${malot.tuning.seeds}
    cmd: python workflow/job.py laptop malot_tuning@${item.tuning_seed}
    deps:
    - data/laptop/recipes/malot_tuning.json
    outs:
    - data/laptop/malot/tuning/${item.tuning_seed}
  malot_theorems:
    desc: theorems() in theorems.py, with malot.data, malot.lean
    matrix:
      seed: ${malot.seeds}
    cmd: python workflow/job.py laptop malot_theorems@${item.seed}
    deps:
    - data/laptop/recipes/malot_theorems.json
    outs:
    - data/laptop/malot/theorems/${item.seed}
  malot_models:
    desc: models() in training.py, with malot.lean, malot.training, device, processes
    matrix:
      seed: ${malot.seeds}
    cmd: python workflow/job.py laptop malot_models@${item.seed}
    deps:
    - data/laptop/recipes/malot_models.json
    - data/laptop/malot/theorems/${item.seed}
    outs:
    - data/laptop/malot/models/${item.seed}
  malot_portfolio:
    desc: portfolio() in portfolio.py, with malot.lean, malot.seeds
    cmd: python workflow/job.py laptop malot_portfolio
    deps:
    - data/laptop/recipes/malot_portfolio.json
    - data/laptop/malot/theorems
    outs:
    - data/laptop/malot/portfolio
  malot_trials:
    desc: trials() in trials.py, with malot.data, malot.lean, malot.loop, malot.training, malot.tuning.seeds, device
    matrix:
      seed: ${malot.seeds}
    cmd: python workflow/job.py laptop malot_trials@${item.seed}
    deps:
    - data/laptop/recipes/malot_trials.json
    - data/laptop/malot/tuning
    - data/laptop/malot/theorems/${item.seed}
    - data/laptop/malot/models/${item.seed}
    outs:
    - data/laptop/malot/trials/${item.seed}
  malot_tables:
    desc: tables() in tables.py, with malot.data, malot.loop, malot.seeds, malot.tuning.seeds
    cmd: python workflow/job.py laptop malot_tables
    deps:
    - data/laptop/recipes/malot_tables.json
    - data/laptop/malot/tuning
    - data/laptop/malot/theorems
    - data/laptop/malot/models
    - data/laptop/malot/portfolio
    - data/laptop/malot/trials
    outs:
    - results/laptop/malot/tables:
        cache: false
  malot_verdicts:
    desc: verdicts() in verdicts.py
    cmd: python workflow/job.py laptop malot_verdicts
    deps:
    - data/laptop/recipes/malot_verdicts.json
    - results/laptop/malot/tables
    outs:
    - results/laptop/malot/verdicts:
        cache: false
  malot_figures:
    desc: figures() in figures.py
    cmd: python workflow/job.py laptop malot_figures
    deps:
    - data/laptop/recipes/malot_figures.json
    - results/laptop/malot/tables
    - results/laptop/malot/verdicts
    outs:
    - results/laptop/malot/figures
  robust_rl_models:
    desc: models() in models.py, with robust_rl.plant
    cmd: python workflow/job.py laptop robust_rl_models
    deps:
    - data/laptop/recipes/robust_rl_models.json
    outs:
    - data/laptop/robust_rl/models
  robust_rl_random_models:
    desc: random_models() in models.py, with robust_rl.close_calls, robust_rl.garnet
    matrix:
      seed: ${robust_rl.seeds}
    cmd: python workflow/job.py laptop robust_rl_random_models@${item.seed}
    deps:
    - data/laptop/recipes/robust_rl_random_models.json
    outs:
    - data/laptop/robust_rl/random_models/${item.seed}
  robust_rl_reduction:
    desc: reduction() in tabular.py, with robust_rl.reduction
    cmd: python workflow/job.py laptop robust_rl_reduction
    deps:
    - data/laptop/recipes/robust_rl_reduction.json
    - data/laptop/robust_rl/models
    outs:
    - data/laptop/robust_rl/reduction
  robust_rl_random_reduction:
    desc: random_reduction() in tabular.py, with robust_rl.reduction
    matrix:
      seed: ${robust_rl.seeds}
    cmd: python workflow/job.py laptop robust_rl_random_reduction@${item.seed}
    deps:
    - data/laptop/recipes/robust_rl_random_reduction.json
    - data/laptop/robust_rl/random_models/${item.seed}
    outs:
    - data/laptop/robust_rl/random_reduction/${item.seed}
  robust_rl_samples:
    desc: samples() in tabular.py, with robust_rl.samples
    matrix:
      seed: ${robust_rl.seeds}
    cmd: python workflow/job.py laptop robust_rl_samples@${item.seed}
    deps:
    - data/laptop/recipes/robust_rl_samples.json
    - data/laptop/robust_rl/models
    - data/laptop/robust_rl/random_models/${item.seed}
    outs:
    - data/laptop/robust_rl/samples/${item.seed}
  robust_rl_close_calls:
    desc: close_calls() in tabular.py, with robust_rl.close_calls
    matrix:
      seed: ${robust_rl.seeds}
    cmd: python workflow/job.py laptop robust_rl_close_calls@${item.seed}
    deps:
    - data/laptop/recipes/robust_rl_close_calls.json
    - data/laptop/robust_rl/random_models/${item.seed}
    outs:
    - data/laptop/robust_rl/close_calls/${item.seed}
  robust_rl_shift:
    desc: shift() in tabular.py, with robust_rl.seeds, robust_rl.shift
    cmd: python workflow/job.py laptop robust_rl_shift
    deps:
    - data/laptop/recipes/robust_rl_shift.json
    - data/laptop/robust_rl/models
    outs:
    - data/laptop/robust_rl/shift
  robust_rl_linear:
    desc: linear() in linear.py, with robust_rl.approximation, robust_rl.linear, robust_rl.plant
    matrix:
      seed: ${robust_rl.seeds}
    cmd: python workflow/job.py laptop robust_rl_linear@${item.seed}
    deps:
    - data/laptop/recipes/robust_rl_linear.json
    outs:
    - data/laptop/robust_rl/linear/${item.seed}
  robust_rl_neural:
    desc: neural() in networks.py, with robust_rl.approximation, robust_rl.neural, robust_rl.plant, device
    matrix:
      task: ${robust_rl.neural_tasks}
    cmd: python workflow/job.py laptop robust_rl_neural@${item.task}
    deps:
    - data/laptop/recipes/robust_rl_neural.json
    outs:
    - data/laptop/robust_rl/neural/${item.task}
  robust_rl_scores:
    desc: scores() in scores.py, with robust_rl.seeds
    cmd: python workflow/job.py laptop robust_rl_scores
    deps:
    - data/laptop/recipes/robust_rl_scores.json
    - data/laptop/robust_rl/models
    - data/laptop/robust_rl/random_models
    - data/laptop/robust_rl/reduction
    - data/laptop/robust_rl/random_reduction
    - data/laptop/robust_rl/samples
    - data/laptop/robust_rl/close_calls
    - data/laptop/robust_rl/shift
    - data/laptop/robust_rl/linear
    outs:
    - data/laptop/robust_rl/scores
  robust_rl_neural_scores:
    desc: neural_scores() in networks.py, with robust_rl.approximation, robust_rl.neural, robust_rl.neural_tasks, robust_rl.plant
    cmd: python workflow/job.py laptop robust_rl_neural_scores
    deps:
    - data/laptop/recipes/robust_rl_neural_scores.json
    - data/laptop/robust_rl/neural
    outs:
    - data/laptop/robust_rl/neural_scores
  robust_rl_tables:
    desc: tables() in tables.py
    cmd: python workflow/job.py laptop robust_rl_tables
    deps:
    - data/laptop/recipes/robust_rl_tables.json
    - data/laptop/robust_rl/scores
    - data/laptop/robust_rl/neural_scores
    outs:
    - results/laptop/robust_rl/tables:
        cache: false
  robust_rl_verdicts:
    desc: verdicts() in verdicts.py
    cmd: python workflow/job.py laptop robust_rl_verdicts
    deps:
    - data/laptop/recipes/robust_rl_verdicts.json
    - results/laptop/robust_rl/tables
    outs:
    - results/laptop/robust_rl/verdicts:
        cache: false
  robust_rl_figures:
    desc: figures() in figures.py
    cmd: python workflow/job.py laptop robust_rl_figures
    deps:
    - data/laptop/recipes/robust_rl_figures.json
    - results/laptop/robust_rl/tables
    outs:
    - results/laptop/robust_rl/figures
  sgd_time_samples:
    desc: samples() in samples.py
    cmd: python workflow/job.py laptop sgd_time_samples
    deps:
    - data/laptop/recipes/sgd_time_samples.json
    outs:
    - data/laptop/sgd_time/samples
  sgd_time_predict:
    desc: predict() in predict.py, with sgd_time.steps, device
    cmd: python workflow/job.py laptop sgd_time_predict
    deps:
    - data/laptop/recipes/sgd_time_predict.json
    - data/laptop/sgd_time/samples
    outs:
    - data/laptop/sgd_time/predict
  sgd_time_runs:
    desc: runs() in runs.py, with sgd_time.runs
    matrix:
      group:
      - camel
      - surfaces
      - noise
      - depth
      seed: ${sgd_time.seeds}
    cmd: python workflow/job.py laptop sgd_time_runs@${item.group}-${item.seed}
    deps:
    - data/laptop/recipes/sgd_time_runs.json
    - data/laptop/sgd_time/samples
    - data/laptop/sgd_time/predict
    outs:
    - data/laptop/sgd_time/runs/${item.group}/${item.seed}
  sgd_time_solve:
    desc: solve() in solve.py, with sgd_time.steps
    cmd: python workflow/job.py laptop sgd_time_solve
    deps:
    - data/laptop/recipes/sgd_time_solve.json
    - data/laptop/sgd_time/samples
    - data/laptop/sgd_time/predict
    outs:
    - data/laptop/sgd_time/solve
  sgd_time_tables:
    desc: tables() in tables.py, with sgd_time.seeds
    cmd: python workflow/job.py laptop sgd_time_tables
    deps:
    - data/laptop/recipes/sgd_time_tables.json
    - data/laptop/sgd_time/predict
    - data/laptop/sgd_time/runs
    - data/laptop/sgd_time/solve
    outs:
    - results/laptop/sgd_time/tables:
        cache: false
  sgd_time_verdicts:
    desc: verdicts() in verdicts.py
    cmd: python workflow/job.py laptop sgd_time_verdicts
    deps:
    - data/laptop/recipes/sgd_time_verdicts.json
    - results/laptop/sgd_time/tables
    outs:
    - results/laptop/sgd_time/verdicts:
        cache: false
  sgd_time_figures:
    desc: figures() in figures.py
    cmd: python workflow/job.py laptop sgd_time_figures
    deps:
    - data/laptop/recipes/sgd_time_figures.json
    - results/laptop/sgd_time/tables
    - results/laptop/sgd_time/verdicts
    outs:
    - results/laptop/sgd_time/figures
  sgld_samples:
    desc: samples() in samples.py
    cmd: python workflow/job.py laptop sgld_samples
    deps:
    - data/laptop/recipes/sgld_samples.json
    outs:
    - data/laptop/sgld/samples
  sgld_tilts:
    desc: tilts() in tilts.py, with sgld.tilt
    matrix:
      seed: ${sgld.seeds}
    cmd: python workflow/job.py laptop sgld_tilts@${item.seed}
    deps:
    - data/laptop/recipes/sgld_tilts.json
    outs:
    - data/laptop/sgld/tilts/${item.seed}
  sgld_horizons:
    desc: horizons() in horizons.py, with sgld.horizon, sgld.seeds
    cmd: python workflow/job.py laptop sgld_horizons
    deps:
    - data/laptop/recipes/sgld_horizons.json
    outs:
    - data/laptop/sgld/horizons
  sgld_neighbours:
    desc: neighbours() in neighbours.py, with sgld.plateau, sgld.seeds
    cmd: python workflow/job.py laptop sgld_neighbours
    deps:
    - data/laptop/recipes/sgld_neighbours.json
    outs:
    - data/laptop/sgld/neighbours
  sgld_tails:
    desc: tails() in tails.py, with sgld.tails
    cmd: python workflow/job.py laptop sgld_tails
    deps:
    - data/laptop/recipes/sgld_tails.json
    outs:
    - data/laptop/sgld/tails
  sgld_redraws:
    desc: redraws() in redraws.py, with sgld.generalization
    matrix:
      seed: ${sgld.seeds}
    cmd: python workflow/job.py laptop sgld_redraws@${item.seed}
    deps:
    - data/laptop/recipes/sgld_redraws.json
    outs:
    - data/laptop/sgld/redraws/${item.seed}
  sgld_classifiers:
    desc: classifiers() in classifiers.py, with sgld.private, device
    matrix:
      seed: ${sgld.seeds}
    cmd: python workflow/job.py laptop sgld_classifiers@${item.seed}
    deps:
    - data/laptop/recipes/sgld_classifiers.json
    - data/laptop/sgld/samples
    outs:
    - data/laptop/sgld/classifiers/${item.seed}
  sgld_bounds:
    desc: bounds() in bounds.py, with sgld.plateau, sgld.seeds
    cmd: python workflow/job.py laptop sgld_bounds
    deps:
    - data/laptop/recipes/sgld_bounds.json
    - data/laptop/sgld/neighbours
    - data/laptop/sgld/redraws
    outs:
    - data/laptop/sgld/bounds
  sgld_scores:
    desc: scores() in scores.py, with sgld.seeds
    cmd: python workflow/job.py laptop sgld_scores
    deps:
    - data/laptop/recipes/sgld_scores.json
    - data/laptop/sgld/samples
    - data/laptop/sgld/classifiers
    outs:
    - data/laptop/sgld/scores
  sgld_tables:
    desc: tables() in tables.py, with sgld.seeds
    cmd: python workflow/job.py laptop sgld_tables
    deps:
    - data/laptop/recipes/sgld_tables.json
    - data/laptop/sgld/tilts
    - data/laptop/sgld/horizons
    - data/laptop/sgld/tails
    - data/laptop/sgld/bounds
    - data/laptop/sgld/scores
    outs:
    - results/laptop/sgld/tables:
        cache: false
  sgld_verdicts:
    desc: verdicts() in verdicts.py
    cmd: python workflow/job.py laptop sgld_verdicts
    deps:
    - data/laptop/recipes/sgld_verdicts.json
    - results/laptop/sgld/tables
    outs:
    - results/laptop/sgld/verdicts:
        cache: false
  sgld_figures:
    desc: figures() in figures.py
    cmd: python workflow/job.py laptop sgld_figures
    deps:
    - data/laptop/recipes/sgld_figures.json
    - results/laptop/sgld/tables
    outs:
    - results/laptop/sgld/figures
  sortformer_voices:
    desc: voices() in voices.py, with sortformer.voices
    cmd: python workflow/job.py laptop sortformer_voices
    deps:
    - data/laptop/recipes/sortformer_voices.json
    outs:
    - data/laptop/sortformer/voices
  sortformer_front_end:
    desc: front_end() in training.py, with sortformer.diarizer, sortformer.mixtures, device, processes
    matrix:
      seed: ${sortformer.seeds}
    cmd: python workflow/job.py laptop sortformer_front_end@${item.seed}
    deps:
    - data/laptop/recipes/sortformer_front_end.json
    - data/laptop/sortformer/voices
    outs:
    - data/laptop/sortformer/front_end/${item.seed}
  sortformer_plain_recognizer:
    desc: plain_recognizer() in training.py, with sortformer.diarizer, sortformer.mixtures, sortformer.plain_training, sortformer.recognizer, sortformer.seeds, device
    cmd: python workflow/job.py laptop sortformer_plain_recognizer
    deps:
    - data/laptop/recipes/sortformer_plain_recognizer.json
    - data/laptop/sortformer/voices
    - data/laptop/sortformer/front_end
    outs:
    - data/laptop/sortformer/plain_recognizer
  sortformer_diarizers:
    desc: diarizers() in training.py, with sortformer.diarizer, sortformer.mixtures, sortformer.real, device, processes
    matrix:
      seed: ${sortformer.seeds}
    cmd: python workflow/job.py laptop sortformer_diarizers@${item.seed}
    deps:
    - data/laptop/recipes/sortformer_diarizers.json
    - data/laptop/sortformer/voices
    - data/laptop/sortformer/front_end/${item.seed}
    outs:
    - data/laptop/sortformer/diarizers/${item.seed}
  sortformer_recognizers:
    desc: recognizers() in training.py, with sortformer.diarizer, sortformer.mixtures, sortformer.recognizer, device, processes
    matrix:
      seed: ${sortformer.seeds}
    cmd: python workflow/job.py laptop sortformer_recognizers@${item.seed}
    deps:
    - data/laptop/recipes/sortformer_recognizers.json
    - data/laptop/sortformer/voices
    - data/laptop/sortformer/front_end/${item.seed}
    - data/laptop/sortformer/plain_recognizer
    - data/laptop/sortformer/diarizers/${item.seed}
    outs:
    - data/laptop/sortformer/recognizers/${item.seed}
  sortformer_evaluate:
    desc: evaluate() in evaluation.py, with sortformer.diarizer, sortformer.evaluation, sortformer.mixtures, sortformer.real, device
    matrix:
      seed: ${sortformer.seeds}
    cmd: python workflow/job.py laptop sortformer_evaluate@${item.seed}
    deps:
    - data/laptop/recipes/sortformer_evaluate.json
    - data/laptop/sortformer/voices
    - data/laptop/sortformer/diarizers/${item.seed}
    - data/laptop/sortformer/recognizers/${item.seed}
    outs:
    - data/laptop/sortformer/evaluate/${item.seed}
  sortformer_tables:
    desc: tables() in tables.py, with sortformer.seeds
    cmd: python workflow/job.py laptop sortformer_tables
    deps:
    - data/laptop/recipes/sortformer_tables.json
    - data/laptop/sortformer/diarizers
    - data/laptop/sortformer/recognizers
    - data/laptop/sortformer/evaluate
    outs:
    - results/laptop/sortformer/tables:
        cache: false
  sortformer_verdicts:
    desc: verdicts() in verdicts.py
    cmd: python workflow/job.py laptop sortformer_verdicts
    deps:
    - data/laptop/recipes/sortformer_verdicts.json
    - results/laptop/sortformer/tables
    outs:
    - results/laptop/sortformer/verdicts:
        cache: false
  sortformer_figures:
    desc: figures() in figures.py
    cmd: python workflow/job.py laptop sortformer_figures
    deps:
    - data/laptop/recipes/sortformer_figures.json
    - results/laptop/sortformer/tables
    - results/laptop/sortformer/verdicts
    outs:
    - results/laptop/sortformer/figures
  sparse_iht_inputs:
    desc: inputs() in inputs.py, with sparse_iht.classes, sparse_iht.tracking
    cmd: python workflow/job.py laptop sparse_iht_inputs
    deps:
    - data/laptop/recipes/sparse_iht_inputs.json
    outs:
    - data/laptop/sparse_iht/inputs
  sparse_iht_sweep:
    desc: sweep() in sweep.py, with sparse_iht.seeds, sparse_iht.trade_off
    cmd: python workflow/job.py laptop sparse_iht_sweep
    deps:
    - data/laptop/recipes/sparse_iht_sweep.json
    outs:
    - data/laptop/sparse_iht/sweep
  sparse_iht_finite_sum:
    desc: finite_sum() in finite_sum.py, with sparse_iht.finite_sum, sparse_iht.seeds
    cmd: python workflow/job.py laptop sparse_iht_finite_sum
    deps:
    - data/laptop/recipes/sparse_iht_finite_sum.json
    outs:
    - data/laptop/sparse_iht/finite_sum
  sparse_iht_tuning:
    desc: tuning() in tuning.py, with sparse_iht.classes, sparse_iht.tracking, sparse_iht.tuning
    cmd: python workflow/job.py laptop sparse_iht_tuning
    deps:
    - data/laptop/recipes/sparse_iht_tuning.json
    - data/laptop/sparse_iht/inputs
    outs:
    - data/laptop/sparse_iht/tuning
  sparse_iht_trackers:
    desc: trackers() in trackers.py, with sparse_iht.tracking
    matrix:
      seed: ${sparse_iht.seeds}
    cmd: python workflow/job.py laptop sparse_iht_trackers@${item.seed}
    deps:
    - data/laptop/recipes/sparse_iht_trackers.json
    - data/laptop/sparse_iht/inputs
    - data/laptop/sparse_iht/tuning
    outs:
    - data/laptop/sparse_iht/trackers/${item.seed}
  sparse_iht_classifiers:
    desc: classifiers() in classifiers.py, with sparse_iht.classes
    matrix:
      seed: ${sparse_iht.seeds}
    cmd: python workflow/job.py laptop sparse_iht_classifiers@${item.seed}
    deps:
    - data/laptop/recipes/sparse_iht_classifiers.json
    - data/laptop/sparse_iht/inputs
    - data/laptop/sparse_iht/tuning
    outs:
    - data/laptop/sparse_iht/classifiers/${item.seed}
  sparse_iht_black_box:
    desc: black_box() in black_box.py, with sparse_iht.black_box
    matrix:
      seed: ${sparse_iht.seeds}
    cmd: python workflow/job.py laptop sparse_iht_black_box@${item.seed}
    deps:
    - data/laptop/recipes/sparse_iht_black_box.json
    outs:
    - data/laptop/sparse_iht/black_box/${item.seed}
  sparse_iht_lemmas:
    desc: lemmas() in lemmas.py, with sparse_iht.lemmas
    cmd: python workflow/job.py laptop sparse_iht_lemmas
    deps:
    - data/laptop/recipes/sparse_iht_lemmas.json
    outs:
    - data/laptop/sparse_iht/lemmas
  sparse_iht_scores:
    desc: scores() in scores.py, with sparse_iht.seeds, sparse_iht.tracking
    cmd: python workflow/job.py laptop sparse_iht_scores
    deps:
    - data/laptop/recipes/sparse_iht_scores.json
    - data/laptop/sparse_iht/inputs
    - data/laptop/sparse_iht/trackers
    outs:
    - data/laptop/sparse_iht/scores
  sparse_iht_tables:
    desc: tables() in tables.py, with sparse_iht.seeds
    cmd: python workflow/job.py laptop sparse_iht_tables
    deps:
    - data/laptop/recipes/sparse_iht_tables.json
    - data/laptop/sparse_iht/sweep
    - data/laptop/sparse_iht/finite_sum
    - data/laptop/sparse_iht/tuning
    - data/laptop/sparse_iht/classifiers
    - data/laptop/sparse_iht/black_box
    - data/laptop/sparse_iht/lemmas
    - data/laptop/sparse_iht/scores
    outs:
    - results/laptop/sparse_iht/tables:
        cache: false
  sparse_iht_verdicts:
    desc: verdicts() in verdicts.py
    cmd: python workflow/job.py laptop sparse_iht_verdicts
    deps:
    - data/laptop/recipes/sparse_iht_verdicts.json
    - results/laptop/sparse_iht/tables
    outs:
    - results/laptop/sparse_iht/verdicts:
        cache: false
  sparse_iht_figures:
    desc: figures() in figures.py
    cmd: python workflow/job.py laptop sparse_iht_figures
    deps:
    - data/laptop/recipes/sparse_iht_figures.json
    - results/laptop/sparse_iht/tables
    outs:
    - results/laptop/sparse_iht/figures
  steerable_slices:
    desc: slices() in data.py, with steerable.slices
    matrix:
      seed: ${steerable.seeds}
    cmd: python workflow/job.py laptop steerable_slices@${item.seed}
    deps:
    - data/laptop/recipes/steerable_slices.json
    outs:
    - data/laptop/steerable/slices/${item.seed}
  steerable_lesions:
    desc: lesions() in training.py, with steerable.lesions, device
    matrix:
      seed: ${steerable.seeds}
    cmd: python workflow/job.py laptop steerable_lesions@${item.seed}
    deps:
    - data/laptop/recipes/steerable_lesions.json
    - data/laptop/steerable/slices/${item.seed}
    outs:
    - data/laptop/steerable/lesions/${item.seed}
  steerable_evaluate:
    desc: evaluate() in evaluation.py, with steerable.lesions, steerable.probes, device
    matrix:
      seed: ${steerable.seeds}
    cmd: python workflow/job.py laptop steerable_evaluate@${item.seed}
    deps:
    - data/laptop/recipes/steerable_evaluate.json
    - data/laptop/steerable/slices/${item.seed}
    - data/laptop/steerable/lesions/${item.seed}
    outs:
    - data/laptop/steerable/evaluate/${item.seed}
  steerable_controls:
    desc: controls() in training.py, with steerable.lesions, steerable.seeds, device
    matrix:
      seed: ${steerable.side_seeds}
    cmd: python workflow/job.py laptop steerable_controls@${item.seed}
    deps:
    - data/laptop/recipes/steerable_controls.json
    - data/laptop/steerable/slices
    outs:
    - data/laptop/steerable/controls/${item.seed}
  steerable_data:
    desc: data() in data.py, with steerable.data
    matrix:
      seed: ${steerable.side_seeds}
    cmd: python workflow/job.py laptop steerable_data@${item.seed}
    deps:
    - data/laptop/recipes/steerable_data.json
    outs:
    - data/laptop/steerable/data/${item.seed}
  steerable_digits:
    desc: digits() in training.py, with steerable.digits, device
    matrix:
      seed: ${steerable.side_seeds}
    cmd: python workflow/job.py laptop steerable_digits@${item.seed}
    deps:
    - data/laptop/recipes/steerable_digits.json
    - data/laptop/steerable/data/${item.seed}
    outs:
    - data/laptop/steerable/digits/${item.seed}
  steerable_solids:
    desc: solids() in training.py, with steerable.solids, device
    matrix:
      seed: ${steerable.side_seeds}
    cmd: python workflow/job.py laptop steerable_solids@${item.seed}
    deps:
    - data/laptop/recipes/steerable_solids.json
    - data/laptop/steerable/data/${item.seed}
    outs:
    - data/laptop/steerable/solids/${item.seed}
  steerable_tissue:
    desc: tissue() in training.py, with steerable.tissue, device
    matrix:
      seed: ${steerable.side_seeds}
    cmd: python workflow/job.py laptop steerable_tissue@${item.seed}
    deps:
    - data/laptop/recipes/steerable_tissue.json
    - data/laptop/steerable/data/${item.seed}
    outs:
    - data/laptop/steerable/tissue/${item.seed}
  steerable_evaluate_others:
    desc: evaluate_others() in evaluation.py, with steerable.digits, steerable.lesions, steerable.probes, steerable.seeds, steerable.solids, steerable.tissue, device
    matrix:
      seed: ${steerable.side_seeds}
    cmd: python workflow/job.py laptop steerable_evaluate_others@${item.seed}
    deps:
    - data/laptop/recipes/steerable_evaluate_others.json
    - data/laptop/steerable/slices
    - data/laptop/steerable/controls/${item.seed}
    - data/laptop/steerable/data/${item.seed}
    - data/laptop/steerable/digits/${item.seed}
    - data/laptop/steerable/solids/${item.seed}
    - data/laptop/steerable/tissue/${item.seed}
    outs:
    - data/laptop/steerable/evaluate_others/${item.seed}
  steerable_tables:
    desc: tables() in tables.py, with steerable.seeds, steerable.side_seeds
    cmd: python workflow/job.py laptop steerable_tables
    deps:
    - data/laptop/recipes/steerable_tables.json
    - data/laptop/steerable/evaluate
    - data/laptop/steerable/evaluate_others
    outs:
    - results/laptop/steerable/tables:
        cache: false
  steerable_verdicts:
    desc: verdicts() in verdicts.py
    cmd: python workflow/job.py laptop steerable_verdicts
    deps:
    - data/laptop/recipes/steerable_verdicts.json
    - results/laptop/steerable/tables
    outs:
    - results/laptop/steerable/verdicts:
        cache: false
  steerable_figures:
    desc: figures() in figures.py
    cmd: python workflow/job.py laptop steerable_figures
    deps:
    - data/laptop/recipes/steerable_figures.json
    - results/laptop/steerable/tables
    - results/laptop/steerable/verdicts
    outs:
    - results/laptop/steerable/figures
  tpo_lessons:
    desc: lessons() in lessons.py, with tpo.lessons
    cmd: python workflow/job.py laptop tpo_lessons
    deps:
    - data/laptop/recipes/tpo_lessons.json
    outs:
    - data/laptop/tpo/lessons
  tpo_prompts:
    desc: prompts() in prompts.py, with tpo.prompts
    cmd: python workflow/job.py laptop tpo_prompts
    deps:
    - data/laptop/recipes/tpo_prompts.json
    outs:
    - data/laptop/tpo/prompts
  tpo_policies:
    desc: policies() in policies.py, with tpo.training, device
    matrix:
      seed: ${tpo.seeds}
    cmd: python workflow/job.py laptop tpo_policies@${item.seed}
    deps:
    - data/laptop/recipes/tpo_policies.json
    - data/laptop/tpo/lessons
    outs:
    - data/laptop/tpo/policies/${item.seed}
  tpo_trials:
    desc: trials() in trials.py, with tpo.plan, tpo.queries, device
    matrix:
      seed: ${tpo.seeds}
    cmd: python workflow/job.py laptop tpo_trials@${item.seed}
    deps:
    - data/laptop/recipes/tpo_trials.json
    - data/laptop/tpo/policies/${item.seed}
    outs:
    - data/laptop/tpo/trials/${item.seed}
  tpo_real:
    desc: real() in real.py, with tpo.real, device
    matrix:
      seed: ${tpo.real_seeds}
    cmd: python workflow/job.py laptop tpo_real@${item.seed}
    deps:
    - data/laptop/recipes/tpo_real.json
    - data/laptop/tpo/prompts
    outs:
    - data/laptop/tpo/real/${item.seed}
  tpo_tables:
    desc: tables() in tables.py, with tpo.real_seeds, tpo.seeds
    cmd: python workflow/job.py laptop tpo_tables
    deps:
    - data/laptop/recipes/tpo_tables.json
    - data/laptop/tpo/trials
    - data/laptop/tpo/real
    outs:
    - results/laptop/tpo/tables:
        cache: false
  tpo_verdicts:
    desc: verdicts() in verdicts.py
    cmd: python workflow/job.py laptop tpo_verdicts
    deps:
    - data/laptop/recipes/tpo_verdicts.json
    - results/laptop/tpo/tables
    outs:
    - results/laptop/tpo/verdicts:
        cache: false
  tpo_figures:
    desc: figures() in figures.py
    cmd: python workflow/job.py laptop tpo_figures
    deps:
    - data/laptop/recipes/tpo_figures.json
    - results/laptop/tpo/tables
    - results/laptop/tpo/verdicts
    outs:
    - results/laptop/tpo/figures
metrics:
- results/laptop/acorn/verdicts/metrics.json
- results/laptop/antidote/verdicts/metrics.json
- results/laptop/ctbench/verdicts/metrics.json
- results/laptop/dime/verdicts/metrics.json
- results/laptop/distributed_estimation/verdicts/metrics.json
- results/laptop/eba/verdicts/metrics.json
- results/laptop/ex2psro/verdicts/metrics.json
- results/laptop/feat_kd/verdicts/metrics.json
- results/laptop/frugal/verdicts/metrics.json
- results/laptop/investigator/verdicts/metrics.json
- results/laptop/knowledge_swap/verdicts/metrics.json
- results/laptop/malot/verdicts/metrics.json
- results/laptop/robust_rl/verdicts/metrics.json
- results/laptop/sgd_time/verdicts/metrics.json
- results/laptop/sgld/verdicts/metrics.json
- results/laptop/sortformer/verdicts/metrics.json
- results/laptop/sparse_iht/verdicts/metrics.json
- results/laptop/steerable/verdicts/metrics.json
- results/laptop/tpo/verdicts/metrics.json
plots:
- results/laptop/acorn/tables/losses.csv:
    x: step
    y: loss
    template: scatter
- results/laptop/distributed_estimation/tables/budgets.csv:
    x: bits
    y: error
    template: scatter
