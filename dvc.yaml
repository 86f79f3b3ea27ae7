# Generated from src/holdsup/studies/*/study.py by `holdsup sync`. Do not edit.
stages:
  acorn_sources:
    matrix:
      split:
      - train
      - validation
      - test
    cmd: python workflow/job.py laptop acorn_sources@${item.split}
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/hub.py
    - src/holdsup/datasets/sounds.py
    - src/holdsup/datasets/speech.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/acorn/physics.py
    - src/holdsup/methods/acorn/scene_settings.py
    - src/holdsup/methods/acorn/settings.py
    - src/holdsup/methods/acorn/sources.py
    - src/holdsup/methods/acorn/tasks.py
    - src/holdsup/studies/acorn/params.py
    - src/holdsup/studies/acorn/sources.py
    params:
    - acorn.sources
    outs:
    - data/laptop/acorn/sources/${item.split}
  acorn_aqa:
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
    - data/laptop/acorn/sources
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/hub.py
    - src/holdsup/datasets/sounds.py
    - src/holdsup/datasets/speech.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/acorn/channel.py
    - src/holdsup/methods/acorn/dataset.py
    - src/holdsup/methods/acorn/physics.py
    - src/holdsup/methods/acorn/questions.py
    - src/holdsup/methods/acorn/reverb.py
    - src/holdsup/methods/acorn/scene_settings.py
    - src/holdsup/methods/acorn/scenes.py
    - src/holdsup/methods/acorn/settings.py
    - src/holdsup/methods/acorn/sources.py
    - src/holdsup/methods/acorn/tasks.py
    - src/holdsup/methods/acorn/wordings.py
    - src/holdsup/studies/acorn/aqa.py
    - src/holdsup/studies/acorn/params.py
    - src/holdsup/studies/acorn/sources.py
    params:
    - acorn.data
    - acorn.workers
    outs:
    - data/laptop/acorn/aqa/${item.task}/${item.worker}
  acorn_features:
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
    - data/laptop/acorn/aqa/${item.task}/${item.worker}
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/acorn/channel.py
    - src/holdsup/methods/acorn/curves.py
    - src/holdsup/methods/acorn/dataset.py
    - src/holdsup/methods/acorn/examples.py
    - src/holdsup/methods/acorn/physics.py
    - src/holdsup/methods/acorn/questions.py
    - src/holdsup/methods/acorn/reverb.py
    - src/holdsup/methods/acorn/room_features.py
    - src/holdsup/methods/acorn/scene_settings.py
    - src/holdsup/methods/acorn/scenes.py
    - src/holdsup/methods/acorn/settings.py
    - src/holdsup/methods/acorn/sources.py
    - src/holdsup/methods/acorn/spectra.py
    - src/holdsup/methods/acorn/tasks.py
    - src/holdsup/methods/acorn/wordings.py
    - src/holdsup/studies/acorn/features.py
    - src/holdsup/studies/acorn/params.py
    outs:
    - data/laptop/acorn/features/${item.task}/${item.worker}
  acorn_rooms:
    cmd: python workflow/job.py laptop acorn_rooms
    deps:
    - data/laptop/acorn/sources
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/hub.py
    - src/holdsup/datasets/sounds.py
    - src/holdsup/datasets/speech.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/acorn/channel.py
    - src/holdsup/methods/acorn/curves.py
    - src/holdsup/methods/acorn/dataset.py
    - src/holdsup/methods/acorn/examples.py
    - src/holdsup/methods/acorn/physics.py
    - src/holdsup/methods/acorn/questions.py
    - src/holdsup/methods/acorn/reverb.py
    - src/holdsup/methods/acorn/room_features.py
    - src/holdsup/methods/acorn/scene_settings.py
    - src/holdsup/methods/acorn/scenes.py
    - src/holdsup/methods/acorn/settings.py
    - src/holdsup/methods/acorn/sources.py
    - src/holdsup/methods/acorn/spectra.py
    - src/holdsup/methods/acorn/tasks.py
    - src/holdsup/methods/acorn/wordings.py
    - src/holdsup/studies/acorn/params.py
    - src/holdsup/studies/acorn/rooms.py
    - src/holdsup/studies/acorn/sources.py
    - src/holdsup/studies/acorn/zero_shot.py
    params:
    - acorn.rooms
    outs:
    - data/laptop/acorn/rooms
  acorn_measured:
    cmd: python workflow/job.py laptop acorn_measured
    deps:
    - data/laptop/acorn/sources
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/hub.py
    - src/holdsup/datasets/sounds.py
    - src/holdsup/datasets/speech.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/labels.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/table_dates.py
    - src/holdsup/io/table_delimited.py
    - src/holdsup/io/table_grid.py
    - src/holdsup/io/table_header.py
    - src/holdsup/io/table_layout.py
    - src/holdsup/io/table_margins.py
    - src/holdsup/io/table_numbers.py
    - src/holdsup/io/table_parquet.py
    - src/holdsup/io/table_types.py
    - src/holdsup/io/table_workbook.py
    - src/holdsup/io/tables.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/acorn/analysis.py
    - src/holdsup/methods/acorn/channel.py
    - src/holdsup/methods/acorn/curves.py
    - src/holdsup/methods/acorn/dataset.py
    - src/holdsup/methods/acorn/estimators.py
    - src/holdsup/methods/acorn/examples.py
    - src/holdsup/methods/acorn/physics.py
    - src/holdsup/methods/acorn/questions.py
    - src/holdsup/methods/acorn/reverb.py
    - src/holdsup/methods/acorn/room_features.py
    - src/holdsup/methods/acorn/scene_settings.py
    - src/holdsup/methods/acorn/scenes.py
    - src/holdsup/methods/acorn/settings.py
    - src/holdsup/methods/acorn/sources.py
    - src/holdsup/methods/acorn/spectra.py
    - src/holdsup/methods/acorn/tasks.py
    - src/holdsup/methods/acorn/wordings.py
    - src/holdsup/studies/acorn/measured.py
    - src/holdsup/studies/acorn/params.py
    - src/holdsup/studies/acorn/sources.py
    - src/holdsup/studies/acorn/zero_shot.py
    params:
    - acorn.real_world
    outs:
    - data/laptop/acorn/measured
  acorn_physics:
    matrix:
      seed: ${acorn.seeds}
    cmd: python workflow/job.py laptop acorn_physics@${item.seed}
    deps:
    - data/laptop/acorn/features
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/methods/acorn/anchored.py
    - src/holdsup/methods/acorn/channel.py
    - src/holdsup/methods/acorn/curves.py
    - src/holdsup/methods/acorn/dataset.py
    - src/holdsup/methods/acorn/encoder.py
    - src/holdsup/methods/acorn/examples.py
    - src/holdsup/methods/acorn/joint.py
    - src/holdsup/methods/acorn/language.py
    - src/holdsup/methods/acorn/physics.py
    - src/holdsup/methods/acorn/physics_encoder.py
    - src/holdsup/methods/acorn/questions.py
    - src/holdsup/methods/acorn/reverb.py
    - src/holdsup/methods/acorn/room_features.py
    - src/holdsup/methods/acorn/scene_settings.py
    - src/holdsup/methods/acorn/scenes.py
    - src/holdsup/methods/acorn/settings.py
    - src/holdsup/methods/acorn/sources.py
    - src/holdsup/methods/acorn/spectra.py
    - src/holdsup/methods/acorn/spectral_encoder.py
    - src/holdsup/methods/acorn/storage.py
    - src/holdsup/methods/acorn/tasks.py
    - src/holdsup/methods/acorn/whisper.py
    - src/holdsup/methods/acorn/wordings.py
    - src/holdsup/studies/acorn/inputs.py
    - src/holdsup/studies/acorn/params.py
    - src/holdsup/studies/acorn/train_encoders.py
    - src/holdsup/studies/acorn/training.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - acorn.physics
    - acorn.workers
    - device
    outs:
    - data/laptop/acorn/physics/${item.seed}
  acorn_spectral:
    matrix:
      variant:
      - magnitude
      - magnitude_phase
      seed: ${acorn.seeds}
    cmd: python workflow/job.py laptop acorn_spectral@${item.variant}-${item.seed}
    deps:
    - data/laptop/acorn/aqa
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/methods/acorn/anchored.py
    - src/holdsup/methods/acorn/channel.py
    - src/holdsup/methods/acorn/curves.py
    - src/holdsup/methods/acorn/dataset.py
    - src/holdsup/methods/acorn/encoder.py
    - src/holdsup/methods/acorn/examples.py
    - src/holdsup/methods/acorn/joint.py
    - src/holdsup/methods/acorn/language.py
    - src/holdsup/methods/acorn/physics.py
    - src/holdsup/methods/acorn/physics_encoder.py
    - src/holdsup/methods/acorn/questions.py
    - src/holdsup/methods/acorn/reverb.py
    - src/holdsup/methods/acorn/room_features.py
    - src/holdsup/methods/acorn/scene_settings.py
    - src/holdsup/methods/acorn/scenes.py
    - src/holdsup/methods/acorn/settings.py
    - src/holdsup/methods/acorn/sources.py
    - src/holdsup/methods/acorn/spectra.py
    - src/holdsup/methods/acorn/spectral_encoder.py
    - src/holdsup/methods/acorn/storage.py
    - src/holdsup/methods/acorn/tasks.py
    - src/holdsup/methods/acorn/whisper.py
    - src/holdsup/methods/acorn/wordings.py
    - src/holdsup/studies/acorn/inputs.py
    - src/holdsup/studies/acorn/params.py
    - src/holdsup/studies/acorn/train_encoders.py
    - src/holdsup/studies/acorn/training.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - acorn.spectral
    - acorn.workers
    - device
    - processes
    outs:
    - data/laptop/acorn/spectral/${item.variant}/${item.seed}
  acorn_llm:
    matrix:
      seed: ${acorn.seeds}
    cmd: python workflow/job.py laptop acorn_llm@${item.seed}
    deps:
    - data/laptop/acorn/aqa
    - data/laptop/acorn/features
    - data/laptop/acorn/physics/${item.seed}
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/methods/acorn/anchored.py
    - src/holdsup/methods/acorn/channel.py
    - src/holdsup/methods/acorn/curves.py
    - src/holdsup/methods/acorn/dataset.py
    - src/holdsup/methods/acorn/encoder.py
    - src/holdsup/methods/acorn/examples.py
    - src/holdsup/methods/acorn/joint.py
    - src/holdsup/methods/acorn/language.py
    - src/holdsup/methods/acorn/physics.py
    - src/holdsup/methods/acorn/physics_encoder.py
    - src/holdsup/methods/acorn/questions.py
    - src/holdsup/methods/acorn/reverb.py
    - src/holdsup/methods/acorn/room_features.py
    - src/holdsup/methods/acorn/scene_settings.py
    - src/holdsup/methods/acorn/scenes.py
    - src/holdsup/methods/acorn/settings.py
    - src/holdsup/methods/acorn/sources.py
    - src/holdsup/methods/acorn/spectra.py
    - src/holdsup/methods/acorn/spectral_encoder.py
    - src/holdsup/methods/acorn/storage.py
    - src/holdsup/methods/acorn/tasks.py
    - src/holdsup/methods/acorn/whisper.py
    - src/holdsup/methods/acorn/wordings.py
    - src/holdsup/studies/acorn/inputs.py
    - src/holdsup/studies/acorn/params.py
    - src/holdsup/studies/acorn/train_llm.py
    - src/holdsup/studies/acorn/training.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - acorn.llm
    - acorn.workers
    - device
    - processes
    outs:
    - data/laptop/acorn/llm/${item.seed}
  acorn_physics_test:
    cmd: python workflow/job.py laptop acorn_physics_test
    deps:
    - data/laptop/acorn/aqa
    - data/laptop/acorn/features
    - data/laptop/acorn/rooms
    - data/laptop/acorn/measured
    - data/laptop/acorn/physics
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/methods/acorn/anchored.py
    - src/holdsup/methods/acorn/channel.py
    - src/holdsup/methods/acorn/curves.py
    - src/holdsup/methods/acorn/dataset.py
    - src/holdsup/methods/acorn/encoder.py
    - src/holdsup/methods/acorn/examples.py
    - src/holdsup/methods/acorn/joint.py
    - src/holdsup/methods/acorn/language.py
    - src/holdsup/methods/acorn/physics.py
    - src/holdsup/methods/acorn/physics_encoder.py
    - src/holdsup/methods/acorn/questions.py
    - src/holdsup/methods/acorn/reverb.py
    - src/holdsup/methods/acorn/room_features.py
    - src/holdsup/methods/acorn/scene_settings.py
    - src/holdsup/methods/acorn/scenes.py
    - src/holdsup/methods/acorn/settings.py
    - src/holdsup/methods/acorn/sources.py
    - src/holdsup/methods/acorn/spectra.py
    - src/holdsup/methods/acorn/spectral_encoder.py
    - src/holdsup/methods/acorn/storage.py
    - src/holdsup/methods/acorn/tasks.py
    - src/holdsup/methods/acorn/whisper.py
    - src/holdsup/methods/acorn/wordings.py
    - src/holdsup/studies/acorn/evaluate_encoders.py
    - src/holdsup/studies/acorn/evidence.py
    - src/holdsup/studies/acorn/inputs.py
    - src/holdsup/studies/acorn/params.py
    - src/holdsup/studies/acorn/zero_shot.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - acorn.seeds
    - acorn.workers
    - device
    outs:
    - data/laptop/acorn/physics_test
  acorn_spectral_test:
    matrix:
      variant:
      - magnitude
      - magnitude_phase
    cmd: python workflow/job.py laptop acorn_spectral_test@${item.variant}
    deps:
    - data/laptop/acorn/aqa
    - data/laptop/acorn/spectral/${item.variant}
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/methods/acorn/anchored.py
    - src/holdsup/methods/acorn/channel.py
    - src/holdsup/methods/acorn/curves.py
    - src/holdsup/methods/acorn/dataset.py
    - src/holdsup/methods/acorn/encoder.py
    - src/holdsup/methods/acorn/examples.py
    - src/holdsup/methods/acorn/joint.py
    - src/holdsup/methods/acorn/language.py
    - src/holdsup/methods/acorn/physics.py
    - src/holdsup/methods/acorn/physics_encoder.py
    - src/holdsup/methods/acorn/questions.py
    - src/holdsup/methods/acorn/reverb.py
    - src/holdsup/methods/acorn/room_features.py
    - src/holdsup/methods/acorn/scene_settings.py
    - src/holdsup/methods/acorn/scenes.py
    - src/holdsup/methods/acorn/settings.py
    - src/holdsup/methods/acorn/sources.py
    - src/holdsup/methods/acorn/spectra.py
    - src/holdsup/methods/acorn/spectral_encoder.py
    - src/holdsup/methods/acorn/storage.py
    - src/holdsup/methods/acorn/tasks.py
    - src/holdsup/methods/acorn/whisper.py
    - src/holdsup/methods/acorn/wordings.py
    - src/holdsup/studies/acorn/evaluate_encoders.py
    - src/holdsup/studies/acorn/evidence.py
    - src/holdsup/studies/acorn/inputs.py
    - src/holdsup/studies/acorn/params.py
    - src/holdsup/studies/acorn/zero_shot.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - acorn.seeds
    - acorn.workers
    - device
    outs:
    - data/laptop/acorn/spectral_test/${item.variant}
  acorn_llm_test:
    matrix:
      seed: ${acorn.seeds}
    cmd: python workflow/job.py laptop acorn_llm_test@${item.seed}
    deps:
    - data/laptop/acorn/aqa
    - data/laptop/acorn/features
    - data/laptop/acorn/llm/${item.seed}
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/methods/acorn/anchored.py
    - src/holdsup/methods/acorn/channel.py
    - src/holdsup/methods/acorn/curves.py
    - src/holdsup/methods/acorn/dataset.py
    - src/holdsup/methods/acorn/encoder.py
    - src/holdsup/methods/acorn/examples.py
    - src/holdsup/methods/acorn/joint.py
    - src/holdsup/methods/acorn/language.py
    - src/holdsup/methods/acorn/physics.py
    - src/holdsup/methods/acorn/physics_encoder.py
    - src/holdsup/methods/acorn/questions.py
    - src/holdsup/methods/acorn/reverb.py
    - src/holdsup/methods/acorn/room_features.py
    - src/holdsup/methods/acorn/scene_settings.py
    - src/holdsup/methods/acorn/scenes.py
    - src/holdsup/methods/acorn/settings.py
    - src/holdsup/methods/acorn/sources.py
    - src/holdsup/methods/acorn/spectra.py
    - src/holdsup/methods/acorn/spectral_encoder.py
    - src/holdsup/methods/acorn/storage.py
    - src/holdsup/methods/acorn/tasks.py
    - src/holdsup/methods/acorn/whisper.py
    - src/holdsup/methods/acorn/wordings.py
    - src/holdsup/studies/acorn/evaluate_language.py
    - src/holdsup/studies/acorn/evidence.py
    - src/holdsup/studies/acorn/inputs.py
    - src/holdsup/studies/acorn/params.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - acorn.questions
    - acorn.workers
    - device
    outs:
    - data/laptop/acorn/llm_test/${item.seed}
  acorn_closed_forms:
    cmd: python workflow/job.py laptop acorn_closed_forms
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/acorn/channel.py
    - src/holdsup/methods/acorn/physics.py
    - src/holdsup/methods/acorn/reverb.py
    - src/holdsup/methods/acorn/scene_settings.py
    - src/holdsup/methods/acorn/settings.py
    - src/holdsup/studies/acorn/closed_forms.py
    - src/holdsup/studies/acorn/params.py
    outs:
    - data/laptop/acorn/closed_forms
  acorn_checks:
    cmd: python workflow/job.py laptop acorn_checks
    deps:
    - data/laptop/acorn/closed_forms
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/acorn/channel.py
    - src/holdsup/methods/acorn/physics.py
    - src/holdsup/methods/acorn/reverb.py
    - src/holdsup/methods/acorn/scene_settings.py
    - src/holdsup/methods/acorn/settings.py
    - src/holdsup/studies/acorn/closed_forms.py
    - src/holdsup/studies/acorn/params.py
    outs:
    - results/laptop/acorn/checks:
        cache: false
  acorn_tables:
    cmd: python workflow/job.py laptop acorn_tables
    deps:
    - data/laptop/acorn/physics_test
    - data/laptop/acorn/spectral_test
    - data/laptop/acorn/llm_test
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/acorn/channel.py
    - src/holdsup/methods/acorn/curves.py
    - src/holdsup/methods/acorn/dataset.py
    - src/holdsup/methods/acorn/examples.py
    - src/holdsup/methods/acorn/physics.py
    - src/holdsup/methods/acorn/questions.py
    - src/holdsup/methods/acorn/reverb.py
    - src/holdsup/methods/acorn/room_features.py
    - src/holdsup/methods/acorn/scene_settings.py
    - src/holdsup/methods/acorn/scenes.py
    - src/holdsup/methods/acorn/settings.py
    - src/holdsup/methods/acorn/sources.py
    - src/holdsup/methods/acorn/spectra.py
    - src/holdsup/methods/acorn/tasks.py
    - src/holdsup/methods/acorn/wordings.py
    - src/holdsup/studies/acorn/evidence.py
    - src/holdsup/studies/acorn/inputs.py
    - src/holdsup/studies/acorn/params.py
    - src/holdsup/studies/acorn/tables.py
    params:
    - acorn.seeds
    outs:
    - results/laptop/acorn/tables:
        cache: false
  acorn_verdicts:
    cmd: python workflow/job.py laptop acorn_verdicts
    deps:
    - results/laptop/acorn/checks
    - results/laptop/acorn/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/acorn/physics.py
    - src/holdsup/methods/acorn/questions.py
    - src/holdsup/methods/acorn/scene_settings.py
    - src/holdsup/methods/acorn/settings.py
    - src/holdsup/methods/acorn/tasks.py
    - src/holdsup/methods/acorn/wordings.py
    - src/holdsup/studies/acorn/params.py
    - src/holdsup/studies/acorn/summaries.py
    - src/holdsup/studies/acorn/verdicts.py
    - src/holdsup/verdicts/claims.py
    - src/holdsup/verdicts/files.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/acorn/verdicts:
        cache: false
  acorn_figures:
    cmd: python workflow/job.py laptop acorn_figures
    deps:
    - results/laptop/acorn/checks
    - results/laptop/acorn/tables
    - results/laptop/acorn/verdicts
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/sounds.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/acorn/channel.py
    - src/holdsup/methods/acorn/physics.py
    - src/holdsup/methods/acorn/questions.py
    - src/holdsup/methods/acorn/reverb.py
    - src/holdsup/methods/acorn/scene_settings.py
    - src/holdsup/methods/acorn/scenes.py
    - src/holdsup/methods/acorn/settings.py
    - src/holdsup/methods/acorn/tasks.py
    - src/holdsup/methods/acorn/wordings.py
    - src/holdsup/plots/gallery.py
    - src/holdsup/plots/style.py
    - src/holdsup/plots/tables.py
    - src/holdsup/studies/acorn/charts.py
    - src/holdsup/studies/acorn/figures.py
    - src/holdsup/studies/acorn/params.py
    - src/holdsup/studies/acorn/summaries.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/acorn/figures
  antidote_corpus:
    cmd: python workflow/job.py laptop antidote_corpus
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/hub.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/studies/antidote/corpus.py
    - src/holdsup/studies/antidote/language.py
    - src/holdsup/studies/antidote/params.py
    params:
    - antidote.data
    - antidote.demo_data
    - antidote.seeds
    outs:
    - data/laptop/antidote/corpus
  antidote_models:
    matrix:
      seed: ${antidote.seeds}
    cmd: python workflow/job.py laptop antidote_models@${item.seed}
    deps:
    - data/laptop/antidote/corpus
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/folders.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/conversations.py
    - src/holdsup/llm/likelihood.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/protocol.py
    - src/holdsup/llm/small.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/llm/tokens.py
    - src/holdsup/llm/tuning.py
    - src/holdsup/methods/antidote/records.py
    - src/holdsup/studies/antidote/defences.py
    - src/holdsup/studies/antidote/language.py
    - src/holdsup/studies/antidote/models.py
    - src/holdsup/studies/antidote/params.py
    - src/holdsup/studies/antidote/training.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    params:
    - antidote.training
    - device
    outs:
    - data/laptop/antidote/models/${item.seed}
  antidote_trials:
    cmd: python workflow/job.py laptop antidote_trials
    deps:
    - data/laptop/antidote/corpus
    - data/laptop/antidote/models
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/folders.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/conversations.py
    - src/holdsup/llm/decoding.py
    - src/holdsup/llm/fast_linear.py
    - src/holdsup/llm/identity.py
    - src/holdsup/llm/likelihood.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/local.py
    - src/holdsup/llm/protocol.py
    - src/holdsup/llm/roomy_cache.py
    - src/holdsup/llm/sampling.py
    - src/holdsup/llm/small.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/llm/thoughts.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/llm/tokens.py
    - src/holdsup/llm/tuning.py
    - src/holdsup/methods/antidote/baselines.py
    - src/holdsup/methods/antidote/calibration.py
    - src/holdsup/methods/antidote/evaluation.py
    - src/holdsup/methods/antidote/layers.py
    - src/holdsup/methods/antidote/pruning.py
    - src/holdsup/methods/antidote/records.py
    - src/holdsup/methods/antidote/sweep.py
    - src/holdsup/studies/antidote/defences.py
    - src/holdsup/studies/antidote/language.py
    - src/holdsup/studies/antidote/params.py
    - src/holdsup/studies/antidote/training.py
    - src/holdsup/studies/antidote/trials.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    params:
    - antidote.pruning
    - antidote.seeds
    - antidote.training
    - device
    outs:
    - data/laptop/antidote/trials
  antidote_demo_models:
    cmd: python workflow/job.py laptop antidote_demo_models
    deps:
    - data/laptop/antidote/corpus
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/folders.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/conversations.py
    - src/holdsup/llm/likelihood.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/protocol.py
    - src/holdsup/llm/small.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/llm/tokens.py
    - src/holdsup/llm/tuning.py
    - src/holdsup/methods/antidote/records.py
    - src/holdsup/studies/antidote/defences.py
    - src/holdsup/studies/antidote/language.py
    - src/holdsup/studies/antidote/models.py
    - src/holdsup/studies/antidote/params.py
    - src/holdsup/studies/antidote/training.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    params:
    - antidote.demo_training
    - device
    outs:
    - data/laptop/antidote/demo_models
  antidote_demo_trials:
    cmd: python workflow/job.py laptop antidote_demo_trials
    deps:
    - data/laptop/antidote/corpus
    - data/laptop/antidote/demo_models
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/folders.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/conversations.py
    - src/holdsup/llm/decoding.py
    - src/holdsup/llm/fast_linear.py
    - src/holdsup/llm/identity.py
    - src/holdsup/llm/likelihood.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/local.py
    - src/holdsup/llm/protocol.py
    - src/holdsup/llm/roomy_cache.py
    - src/holdsup/llm/sampling.py
    - src/holdsup/llm/small.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/llm/thoughts.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/llm/tokens.py
    - src/holdsup/llm/tuning.py
    - src/holdsup/methods/antidote/baselines.py
    - src/holdsup/methods/antidote/calibration.py
    - src/holdsup/methods/antidote/evaluation.py
    - src/holdsup/methods/antidote/layers.py
    - src/holdsup/methods/antidote/pruning.py
    - src/holdsup/methods/antidote/records.py
    - src/holdsup/methods/antidote/sweep.py
    - src/holdsup/studies/antidote/defences.py
    - src/holdsup/studies/antidote/language.py
    - src/holdsup/studies/antidote/params.py
    - src/holdsup/studies/antidote/training.py
    - src/holdsup/studies/antidote/trials.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    params:
    - antidote.demo_pruning
    - antidote.demo_training
    - device
    outs:
    - data/laptop/antidote/demo_trials
  antidote_tables:
    cmd: python workflow/job.py laptop antidote_tables
    deps:
    - data/laptop/antidote/trials
    - data/laptop/antidote/demo_trials
    - src/holdsup/core/errors.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/studies/antidote/params.py
    - src/holdsup/studies/antidote/tables.py
    outs:
    - results/laptop/antidote/tables:
        cache: false
  antidote_verdicts:
    cmd: python workflow/job.py laptop antidote_verdicts
    deps:
    - results/laptop/antidote/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/studies/antidote/params.py
    - src/holdsup/studies/antidote/summaries.py
    - src/holdsup/studies/antidote/verdicts.py
    - src/holdsup/verdicts/claims.py
    - src/holdsup/verdicts/files.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/antidote/verdicts:
        cache: false
  antidote_figures:
    cmd: python workflow/job.py laptop antidote_figures
    deps:
    - results/laptop/antidote/tables
    - results/laptop/antidote/verdicts
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/methods/antidote/plotting.py
    - src/holdsup/plots/gallery.py
    - src/holdsup/plots/style.py
    - src/holdsup/plots/tables.py
    - src/holdsup/studies/antidote/charts.py
    - src/holdsup/studies/antidote/figures.py
    - src/holdsup/studies/antidote/params.py
    - src/holdsup/studies/antidote/summaries.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/antidote/figures
  ctbench_data:
    cmd: python workflow/job.py laptop ctbench_data
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/download.py
    - src/holdsup/datasets/mnist.py
    - src/holdsup/datasets/packaged.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/ctbench/settings.py
    - src/holdsup/studies/ctbench/corruptions.py
    - src/holdsup/studies/ctbench/data.py
    - src/holdsup/studies/ctbench/downloads.py
    - src/holdsup/studies/ctbench/params.py
    - src/holdsup/studies/ctbench/splits.py
    params:
    - ctbench.data
    outs:
    - data/laptop/ctbench/data
  ctbench_tune:
    matrix:
      task: ${ctbench.tasks}
    cmd: python workflow/job.py laptop ctbench_tune@${item.task}
    deps:
    - data/laptop/ctbench/data
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/ctbench/architectures.py
    - src/holdsup/methods/ctbench/attacks.py
    - src/holdsup/methods/ctbench/bounds.py
    - src/holdsup/methods/ctbench/budget.py
    - src/holdsup/methods/ctbench/certification.py
    - src/holdsup/methods/ctbench/falsification.py
    - src/holdsup/methods/ctbench/folding.py
    - src/holdsup/methods/ctbench/input_splitting.py
    - src/holdsup/methods/ctbench/labelled.py
    - src/holdsup/methods/ctbench/losses.py
    - src/holdsup/methods/ctbench/network.py
    - src/holdsup/methods/ctbench/onnx_operators.py
    - src/holdsup/methods/ctbench/onnx_reader.py
    - src/holdsup/methods/ctbench/onnx_writer.py
    - src/holdsup/methods/ctbench/propagation.py
    - src/holdsup/methods/ctbench/properties.py
    - src/holdsup/methods/ctbench/reduction.py
    - src/holdsup/methods/ctbench/relu_splitting.py
    - src/holdsup/methods/ctbench/settings.py
    - src/holdsup/methods/ctbench/training.py
    - src/holdsup/methods/ctbench/verification.py
    - src/holdsup/methods/ctbench/warm_up.py
    - src/holdsup/studies/ctbench/params.py
    - src/holdsup/studies/ctbench/splits.py
    - src/holdsup/studies/ctbench/training.py
    - src/holdsup/studies/ctbench/tuning.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    params:
    - ctbench.certification
    - ctbench.recipes
    - ctbench.tuning_seed
    - device
    - processes
    outs:
    - data/laptop/ctbench/tune/${item.task}
  ctbench_train:
    matrix:
      task: ${ctbench.tasks}
      seed: ${ctbench.seeds}
    cmd: python workflow/job.py laptop ctbench_train@${item.task}-${item.seed}
    deps:
    - data/laptop/ctbench/data
    - data/laptop/ctbench/tune/${item.task}
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/ctbench/architectures.py
    - src/holdsup/methods/ctbench/attacks.py
    - src/holdsup/methods/ctbench/folding.py
    - src/holdsup/methods/ctbench/labelled.py
    - src/holdsup/methods/ctbench/losses.py
    - src/holdsup/methods/ctbench/onnx_writer.py
    - src/holdsup/methods/ctbench/propagation.py
    - src/holdsup/methods/ctbench/settings.py
    - src/holdsup/methods/ctbench/training.py
    - src/holdsup/methods/ctbench/warm_up.py
    - src/holdsup/studies/ctbench/params.py
    - src/holdsup/studies/ctbench/splits.py
    - src/holdsup/studies/ctbench/training.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    params:
    - ctbench.recipes
    - device
    - processes
    outs:
    - data/laptop/ctbench/train/${item.task}/${item.seed}
  ctbench_full_size:
    cmd: python workflow/job.py laptop ctbench_full_size
    deps:
    - data/laptop/ctbench/data
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/ctbench/architectures.py
    - src/holdsup/methods/ctbench/attacks.py
    - src/holdsup/methods/ctbench/folding.py
    - src/holdsup/methods/ctbench/labelled.py
    - src/holdsup/methods/ctbench/losses.py
    - src/holdsup/methods/ctbench/onnx_writer.py
    - src/holdsup/methods/ctbench/propagation.py
    - src/holdsup/methods/ctbench/settings.py
    - src/holdsup/methods/ctbench/training.py
    - src/holdsup/methods/ctbench/warm_up.py
    - src/holdsup/studies/ctbench/params.py
    - src/holdsup/studies/ctbench/splits.py
    - src/holdsup/studies/ctbench/training.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    params:
    - ctbench.full_size
    - ctbench.seeds
    - device
    - processes
    outs:
    - data/laptop/ctbench/full_size
  ctbench_evaluate:
    matrix:
      task: ${ctbench.tasks}
      seed: ${ctbench.seeds}
    cmd: python workflow/job.py laptop ctbench_evaluate@${item.task}-${item.seed}
    deps:
    - data/laptop/ctbench/data
    - data/laptop/ctbench/train/${item.task}/${item.seed}
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/ctbench/analyses.py
    - src/holdsup/methods/ctbench/bounds.py
    - src/holdsup/methods/ctbench/budget.py
    - src/holdsup/methods/ctbench/certification.py
    - src/holdsup/methods/ctbench/falsification.py
    - src/holdsup/methods/ctbench/input_splitting.py
    - src/holdsup/methods/ctbench/labelled.py
    - src/holdsup/methods/ctbench/network.py
    - src/holdsup/methods/ctbench/onnx_operators.py
    - src/holdsup/methods/ctbench/onnx_reader.py
    - src/holdsup/methods/ctbench/properties.py
    - src/holdsup/methods/ctbench/reduction.py
    - src/holdsup/methods/ctbench/relu_splitting.py
    - src/holdsup/methods/ctbench/settings.py
    - src/holdsup/methods/ctbench/verification.py
    - src/holdsup/studies/ctbench/evaluation.py
    - src/holdsup/studies/ctbench/params.py
    - src/holdsup/studies/ctbench/splits.py
    params:
    - ctbench.analysed
    - ctbench.certification
    - ctbench.recipes
    outs:
    - data/laptop/ctbench/evaluate/${item.task}/${item.seed}
  ctbench_check:
    cmd: python workflow/job.py laptop ctbench_check
    deps:
    - data/laptop/ctbench/data
    - data/laptop/ctbench/full_size
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/ctbench/analyses.py
    - src/holdsup/methods/ctbench/bounds.py
    - src/holdsup/methods/ctbench/budget.py
    - src/holdsup/methods/ctbench/certification.py
    - src/holdsup/methods/ctbench/falsification.py
    - src/holdsup/methods/ctbench/input_splitting.py
    - src/holdsup/methods/ctbench/labelled.py
    - src/holdsup/methods/ctbench/network.py
    - src/holdsup/methods/ctbench/onnx_operators.py
    - src/holdsup/methods/ctbench/onnx_reader.py
    - src/holdsup/methods/ctbench/properties.py
    - src/holdsup/methods/ctbench/reduction.py
    - src/holdsup/methods/ctbench/relu_splitting.py
    - src/holdsup/methods/ctbench/settings.py
    - src/holdsup/methods/ctbench/verification.py
    - src/holdsup/studies/ctbench/evaluation.py
    - src/holdsup/studies/ctbench/params.py
    - src/holdsup/studies/ctbench/splits.py
    params:
    - ctbench.certification
    - ctbench.full_size
    - ctbench.seeds
    outs:
    - data/laptop/ctbench/check
  ctbench_tables:
    cmd: python workflow/job.py laptop ctbench_tables
    deps:
    - data/laptop/ctbench/tune
    - data/laptop/ctbench/evaluate
    - data/laptop/ctbench/check
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/ctbench/analyses.py
    - src/holdsup/methods/ctbench/labelled.py
    - src/holdsup/methods/ctbench/network.py
    - src/holdsup/methods/ctbench/properties.py
    - src/holdsup/methods/ctbench/settings.py
    - src/holdsup/studies/ctbench/params.py
    - src/holdsup/studies/ctbench/tables.py
    params:
    - ctbench.seeds
    - ctbench.tasks
    outs:
    - results/laptop/ctbench/tables:
        cache: false
  ctbench_verdicts:
    cmd: python workflow/job.py laptop ctbench_verdicts
    deps:
    - results/laptop/ctbench/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/ctbench/settings.py
    - src/holdsup/studies/ctbench/params.py
    - src/holdsup/studies/ctbench/summaries.py
    - src/holdsup/studies/ctbench/verdicts.py
    - src/holdsup/verdicts/claims.py
    - src/holdsup/verdicts/files.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/ctbench/verdicts:
        cache: false
  ctbench_figures:
    cmd: python workflow/job.py laptop ctbench_figures
    deps:
    - results/laptop/ctbench/tables
    - results/laptop/ctbench/verdicts
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/ctbench/settings.py
    - src/holdsup/plots/gallery.py
    - src/holdsup/plots/style.py
    - src/holdsup/plots/tables.py
    - src/holdsup/studies/ctbench/figures.py
    - src/holdsup/studies/ctbench/params.py
    - src/holdsup/studies/ctbench/summaries.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/ctbench/figures
  dime_problems:
    cmd: python workflow/job.py laptop dime_problems
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/dime/options.py
    - src/holdsup/studies/dime/bandit.py
    - src/holdsup/studies/dime/params.py
    - src/holdsup/studies/dime/problems.py
    params:
    - dime.tabular
    outs:
    - data/laptop/dime/problems
  dime_iteration:
    cmd: python workflow/job.py laptop dime_iteration
    deps:
    - data/laptop/dime/problems
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/dime/options.py
    - src/holdsup/studies/dime/params.py
    - src/holdsup/studies/dime/tabular.py
    params:
    - dime.tabular
    outs:
    - data/laptop/dime/iteration
  dime_samplers:
    cmd: python workflow/job.py laptop dime_samplers
    deps:
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/sealed.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/dime/baselines.py
    - src/holdsup/methods/dime/chain.py
    - src/holdsup/methods/dime/denoiser.py
    - src/holdsup/methods/dime/diffusion.py
    - src/holdsup/methods/dime/options.py
    - src/holdsup/methods/dime/policy.py
    - src/holdsup/methods/dime/sampler.py
    - src/holdsup/methods/dime/storage.py
    - src/holdsup/studies/dime/bandit.py
    - src/holdsup/studies/dime/params.py
    - src/holdsup/studies/dime/samplers.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    params:
    - dime.bandit
    - dime.seeds
    - device
    outs:
    - data/laptop/dime/samplers
  dime_agents:
    matrix:
      seed: ${dime.seeds}
    cmd: python workflow/job.py laptop dime_agents@${item.seed}
    deps:
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/sealed.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/dime/agent.py
    - src/holdsup/methods/dime/atoms.py
    - src/holdsup/methods/dime/baselines.py
    - src/holdsup/methods/dime/chain.py
    - src/holdsup/methods/dime/control_suite.py
    - src/holdsup/methods/dime/critics.py
    - src/holdsup/methods/dime/denoiser.py
    - src/holdsup/methods/dime/diffusion.py
    - src/holdsup/methods/dime/environments.py
    - src/holdsup/methods/dime/episodes.py
    - src/holdsup/methods/dime/learner.py
    - src/holdsup/methods/dime/multi_goal.py
    - src/holdsup/methods/dime/options.py
    - src/holdsup/methods/dime/policy.py
    - src/holdsup/methods/dime/renormalisation.py
    - src/holdsup/methods/dime/replay.py
    - src/holdsup/methods/dime/spaces.py
    - src/holdsup/methods/dime/storage.py
    - src/holdsup/studies/dime/agents.py
    - src/holdsup/studies/dime/arms.py
    - src/holdsup/studies/dime/params.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/parallel.py
    params:
    - dime.multi_goal
    - dime.pendulum
    - device
    outs:
    - data/laptop/dime/agents/${item.seed}
  dime_sampler_scores:
    cmd: python workflow/job.py laptop dime_sampler_scores
    deps:
    - data/laptop/dime/problems
    - data/laptop/dime/samplers
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/sealed.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/dime/baselines.py
    - src/holdsup/methods/dime/chain.py
    - src/holdsup/methods/dime/denoiser.py
    - src/holdsup/methods/dime/diffusion.py
    - src/holdsup/methods/dime/options.py
    - src/holdsup/methods/dime/policy.py
    - src/holdsup/methods/dime/sampler.py
    - src/holdsup/methods/dime/storage.py
    - src/holdsup/studies/dime/bandit.py
    - src/holdsup/studies/dime/params.py
    - src/holdsup/studies/dime/sampler_scores.py
    - src/holdsup/studies/dime/samplers.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    params:
    - dime.bandit
    - dime.seeds
    - device
    outs:
    - data/laptop/dime/sampler_scores
  dime_scores:
    cmd: python workflow/job.py laptop dime_scores
    deps:
    - data/laptop/dime/agents
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/sealed.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/dime/agent.py
    - src/holdsup/methods/dime/atoms.py
    - src/holdsup/methods/dime/baselines.py
    - src/holdsup/methods/dime/chain.py
    - src/holdsup/methods/dime/control_suite.py
    - src/holdsup/methods/dime/critics.py
    - src/holdsup/methods/dime/denoiser.py
    - src/holdsup/methods/dime/diffusion.py
    - src/holdsup/methods/dime/environments.py
    - src/holdsup/methods/dime/episodes.py
    - src/holdsup/methods/dime/learner.py
    - src/holdsup/methods/dime/multi_goal.py
    - src/holdsup/methods/dime/options.py
    - src/holdsup/methods/dime/policy.py
    - src/holdsup/methods/dime/renormalisation.py
    - src/holdsup/methods/dime/replay.py
    - src/holdsup/methods/dime/spaces.py
    - src/holdsup/methods/dime/storage.py
    - src/holdsup/studies/dime/arms.py
    - src/holdsup/studies/dime/params.py
    - src/holdsup/studies/dime/scores.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/parallel.py
    params:
    - dime.multi_goal
    - dime.pendulum
    - dime.seeds
    - device
    outs:
    - data/laptop/dime/scores
  dime_tables:
    cmd: python workflow/job.py laptop dime_tables
    deps:
    - data/laptop/dime/problems
    - data/laptop/dime/iteration
    - data/laptop/dime/sampler_scores
    - data/laptop/dime/scores
    - src/holdsup/core/errors.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/dime/options.py
    - src/holdsup/studies/dime/params.py
    - src/holdsup/studies/dime/tables.py
    outs:
    - results/laptop/dime/tables:
        cache: false
  dime_verdicts:
    cmd: python workflow/job.py laptop dime_verdicts
    deps:
    - results/laptop/dime/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/dime/options.py
    - src/holdsup/studies/dime/margins.py
    - src/holdsup/studies/dime/params.py
    - src/holdsup/studies/dime/verdicts.py
    - src/holdsup/verdicts/claims.py
    - src/holdsup/verdicts/files.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/dime/verdicts:
        cache: false
  dime_figures:
    cmd: python workflow/job.py laptop dime_figures
    deps:
    - results/laptop/dime/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/dime/options.py
    - src/holdsup/plots/gallery.py
    - src/holdsup/plots/style.py
    - src/holdsup/plots/tables.py
    - src/holdsup/studies/dime/figures.py
    - src/holdsup/studies/dime/margins.py
    - src/holdsup/studies/dime/params.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/dime/figures
  distributed_estimation_samples:
    cmd: python workflow/job.py laptop distributed_estimation_samples
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/distributed_estimation/tasks.py
    - src/holdsup/studies/distributed_estimation/params.py
    - src/holdsup/studies/distributed_estimation/samples.py
    - src/holdsup/studies/distributed_estimation/truths.py
    params:
    - distributed_estimation.samples
    - distributed_estimation.seeds
    outs:
    - data/laptop/distributed_estimation/samples
  distributed_estimation_flights:
    cmd: python workflow/job.py laptop distributed_estimation_flights
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/packaged.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/distributed_estimation/tasks.py
    - src/holdsup/studies/distributed_estimation/flights.py
    - src/holdsup/studies/distributed_estimation/params.py
    params:
    - distributed_estimation.flights
    - distributed_estimation.seeds
    outs:
    - data/laptop/distributed_estimation/flights
  distributed_estimation_exchanges:
    cmd: python workflow/job.py laptop distributed_estimation_exchanges
    deps:
    - data/laptop/distributed_estimation/samples
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/labels.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/distributed_estimation/curves.py
    - src/holdsup/methods/distributed_estimation/exchange.py
    - src/holdsup/methods/distributed_estimation/fleet.py
    - src/holdsup/methods/distributed_estimation/kernels.py
    - src/holdsup/methods/distributed_estimation/messages.py
    - src/holdsup/methods/distributed_estimation/outer.py
    - src/holdsup/methods/distributed_estimation/planner.py
    - src/holdsup/methods/distributed_estimation/plans.py
    - src/holdsup/methods/distributed_estimation/protocols/base.py
    - src/holdsup/methods/distributed_estimation/protocols/binomial.py
    - src/holdsup/methods/distributed_estimation/protocols/blocks.py
    - src/holdsup/methods/distributed_estimation/protocols/counts.py
    - src/holdsup/methods/distributed_estimation/protocols/raw.py
    - src/holdsup/methods/distributed_estimation/protocols/threshold.py
    - src/holdsup/methods/distributed_estimation/rates.py
    - src/holdsup/methods/distributed_estimation/scaling.py
    - src/holdsup/methods/distributed_estimation/tasks.py
    - src/holdsup/studies/distributed_estimation/exchanges.py
    - src/holdsup/studies/distributed_estimation/params.py
    - src/holdsup/studies/distributed_estimation/samples.py
    - src/holdsup/studies/distributed_estimation/systems.py
    - src/holdsup/studies/distributed_estimation/truths.py
    params:
    - distributed_estimation.exchanges
    - distributed_estimation.seeds
    outs:
    - data/laptop/distributed_estimation/exchanges
  distributed_estimation_flight_exchanges:
    cmd: python workflow/job.py laptop distributed_estimation_flight_exchanges
    deps:
    - data/laptop/distributed_estimation/flights
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/packaged.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/labels.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/distributed_estimation/curves.py
    - src/holdsup/methods/distributed_estimation/exchange.py
    - src/holdsup/methods/distributed_estimation/fleet.py
    - src/holdsup/methods/distributed_estimation/kernels.py
    - src/holdsup/methods/distributed_estimation/messages.py
    - src/holdsup/methods/distributed_estimation/outer.py
    - src/holdsup/methods/distributed_estimation/planner.py
    - src/holdsup/methods/distributed_estimation/plans.py
    - src/holdsup/methods/distributed_estimation/protocols/base.py
    - src/holdsup/methods/distributed_estimation/protocols/binomial.py
    - src/holdsup/methods/distributed_estimation/protocols/blocks.py
    - src/holdsup/methods/distributed_estimation/protocols/counts.py
    - src/holdsup/methods/distributed_estimation/protocols/raw.py
    - src/holdsup/methods/distributed_estimation/protocols/threshold.py
    - src/holdsup/methods/distributed_estimation/rates.py
    - src/holdsup/methods/distributed_estimation/scaling.py
    - src/holdsup/methods/distributed_estimation/tasks.py
    - src/holdsup/studies/distributed_estimation/flight_exchanges.py
    - src/holdsup/studies/distributed_estimation/flights.py
    - src/holdsup/studies/distributed_estimation/params.py
    - src/holdsup/studies/distributed_estimation/systems.py
    params:
    - distributed_estimation.flights
    - distributed_estimation.seeds
    outs:
    - data/laptop/distributed_estimation/flight_exchanges
  distributed_estimation_sweeps:
    cmd: python workflow/job.py laptop distributed_estimation_sweeps
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/labels.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/distributed_estimation/curves.py
    - src/holdsup/methods/distributed_estimation/exchange.py
    - src/holdsup/methods/distributed_estimation/fleet.py
    - src/holdsup/methods/distributed_estimation/kernels.py
    - src/holdsup/methods/distributed_estimation/messages.py
    - src/holdsup/methods/distributed_estimation/outer.py
    - src/holdsup/methods/distributed_estimation/planner.py
    - src/holdsup/methods/distributed_estimation/plans.py
    - src/holdsup/methods/distributed_estimation/protocols/base.py
    - src/holdsup/methods/distributed_estimation/protocols/binomial.py
    - src/holdsup/methods/distributed_estimation/protocols/blocks.py
    - src/holdsup/methods/distributed_estimation/protocols/counts.py
    - src/holdsup/methods/distributed_estimation/protocols/raw.py
    - src/holdsup/methods/distributed_estimation/protocols/threshold.py
    - src/holdsup/methods/distributed_estimation/rates.py
    - src/holdsup/methods/distributed_estimation/scaling.py
    - src/holdsup/methods/distributed_estimation/tasks.py
    - src/holdsup/studies/distributed_estimation/params.py
    - src/holdsup/studies/distributed_estimation/sweeps.py
    - src/holdsup/studies/distributed_estimation/truths.py
    params:
    - distributed_estimation.seeds
    - distributed_estimation.sweeps
    outs:
    - data/laptop/distributed_estimation/sweeps
  distributed_estimation_shortcut:
    cmd: python workflow/job.py laptop distributed_estimation_shortcut
    deps:
    - data/laptop/distributed_estimation/samples
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/labels.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/distributed_estimation/curves.py
    - src/holdsup/methods/distributed_estimation/exchange.py
    - src/holdsup/methods/distributed_estimation/fleet.py
    - src/holdsup/methods/distributed_estimation/kernels.py
    - src/holdsup/methods/distributed_estimation/messages.py
    - src/holdsup/methods/distributed_estimation/outer.py
    - src/holdsup/methods/distributed_estimation/planner.py
    - src/holdsup/methods/distributed_estimation/plans.py
    - src/holdsup/methods/distributed_estimation/protocols/base.py
    - src/holdsup/methods/distributed_estimation/protocols/binomial.py
    - src/holdsup/methods/distributed_estimation/protocols/blocks.py
    - src/holdsup/methods/distributed_estimation/protocols/counts.py
    - src/holdsup/methods/distributed_estimation/protocols/raw.py
    - src/holdsup/methods/distributed_estimation/protocols/threshold.py
    - src/holdsup/methods/distributed_estimation/rates.py
    - src/holdsup/methods/distributed_estimation/scaling.py
    - src/holdsup/methods/distributed_estimation/tasks.py
    - src/holdsup/studies/distributed_estimation/params.py
    - src/holdsup/studies/distributed_estimation/samples.py
    - src/holdsup/studies/distributed_estimation/shortcut.py
    - src/holdsup/studies/distributed_estimation/systems.py
    - src/holdsup/studies/distributed_estimation/truths.py
    params:
    - distributed_estimation.seeds
    - distributed_estimation.shortcut_repeats
    outs:
    - data/laptop/distributed_estimation/shortcut
  distributed_estimation_scores:
    cmd: python workflow/job.py laptop distributed_estimation_scores
    deps:
    - data/laptop/distributed_estimation/flights
    - data/laptop/distributed_estimation/exchanges
    - data/laptop/distributed_estimation/flight_exchanges
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/packaged.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/labels.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/distributed_estimation/curves.py
    - src/holdsup/methods/distributed_estimation/exchange.py
    - src/holdsup/methods/distributed_estimation/fleet.py
    - src/holdsup/methods/distributed_estimation/kernels.py
    - src/holdsup/methods/distributed_estimation/messages.py
    - src/holdsup/methods/distributed_estimation/outer.py
    - src/holdsup/methods/distributed_estimation/planner.py
    - src/holdsup/methods/distributed_estimation/plans.py
    - src/holdsup/methods/distributed_estimation/protocols/base.py
    - src/holdsup/methods/distributed_estimation/protocols/binomial.py
    - src/holdsup/methods/distributed_estimation/protocols/blocks.py
    - src/holdsup/methods/distributed_estimation/protocols/counts.py
    - src/holdsup/methods/distributed_estimation/protocols/raw.py
    - src/holdsup/methods/distributed_estimation/protocols/threshold.py
    - src/holdsup/methods/distributed_estimation/rates.py
    - src/holdsup/methods/distributed_estimation/scaling.py
    - src/holdsup/methods/distributed_estimation/tasks.py
    - src/holdsup/studies/distributed_estimation/exchanges.py
    - src/holdsup/studies/distributed_estimation/flights.py
    - src/holdsup/studies/distributed_estimation/params.py
    - src/holdsup/studies/distributed_estimation/samples.py
    - src/holdsup/studies/distributed_estimation/scores.py
    - src/holdsup/studies/distributed_estimation/systems.py
    - src/holdsup/studies/distributed_estimation/truths.py
    outs:
    - data/laptop/distributed_estimation/scores
  distributed_estimation_tables:
    cmd: python workflow/job.py laptop distributed_estimation_tables
    deps:
    - data/laptop/distributed_estimation/sweeps
    - data/laptop/distributed_estimation/shortcut
    - data/laptop/distributed_estimation/scores
    - src/holdsup/core/errors.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/studies/distributed_estimation/params.py
    - src/holdsup/studies/distributed_estimation/tables.py
    outs:
    - results/laptop/distributed_estimation/tables:
        cache: false
  distributed_estimation_verdicts:
    cmd: python workflow/job.py laptop distributed_estimation_verdicts
    deps:
    - results/laptop/distributed_estimation/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/distributed_estimation/tasks.py
    - src/holdsup/studies/distributed_estimation/params.py
    - src/holdsup/studies/distributed_estimation/summaries.py
    - src/holdsup/studies/distributed_estimation/verdicts.py
    - src/holdsup/verdicts/claims.py
    - src/holdsup/verdicts/files.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/distributed_estimation/verdicts:
        cache: false
  distributed_estimation_figures:
    cmd: python workflow/job.py laptop distributed_estimation_figures
    deps:
    - results/laptop/distributed_estimation/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/distributed_estimation/rates.py
    - src/holdsup/plots/gallery.py
    - src/holdsup/plots/style.py
    - src/holdsup/plots/tables.py
    - src/holdsup/studies/distributed_estimation/charts.py
    - src/holdsup/studies/distributed_estimation/figures.py
    - src/holdsup/studies/distributed_estimation/params.py
    - src/holdsup/studies/distributed_estimation/summaries.py
    outs:
    - results/laptop/distributed_estimation/figures
  eba_dynamics:
    cmd: python workflow/job.py laptop eba_dynamics
    deps:
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/packaged.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/eba/energies.py
    - src/holdsup/methods/eba/ensemble.py
    - src/holdsup/methods/eba/files.py
    - src/holdsup/methods/eba/geometry.py
    - src/holdsup/methods/eba/protein.py
    - src/holdsup/methods/eba/records.py
    - src/holdsup/methods/eba/settings.py
    - src/holdsup/methods/eba/trajectories.py
    - src/holdsup/methods/eba/trajectory_decoder.py
    - src/holdsup/studies/eba/dynamics.py
    - src/holdsup/studies/eba/params.py
    - src/holdsup/studies/eba/simulation.py
    params:
    - eba.dynamics
    outs:
    - data/laptop/eba/dynamics
  eba_labels:
    cmd: python workflow/job.py laptop eba_labels
    deps:
    - data/laptop/eba/dynamics
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/packaged.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/eba/energies.py
    - src/holdsup/methods/eba/ensemble.py
    - src/holdsup/methods/eba/files.py
    - src/holdsup/methods/eba/geometry.py
    - src/holdsup/methods/eba/protein.py
    - src/holdsup/methods/eba/records.py
    - src/holdsup/methods/eba/settings.py
    - src/holdsup/methods/eba/trajectories.py
    - src/holdsup/methods/eba/trajectory_decoder.py
    - src/holdsup/studies/eba/labels.py
    - src/holdsup/studies/eba/params.py
    - src/holdsup/studies/eba/ramachandran.py
    - src/holdsup/studies/eba/simulation.py
    params:
    - eba.labels
    outs:
    - data/laptop/eba/labels
  eba_landscape:
    cmd: python workflow/job.py laptop eba_landscape
    deps:
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/folders.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/packaged.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/eba/diffusion.py
    - src/holdsup/methods/eba/energies.py
    - src/holdsup/methods/eba/ensemble.py
    - src/holdsup/methods/eba/files.py
    - src/holdsup/methods/eba/generator.py
    - src/holdsup/methods/eba/geometry.py
    - src/holdsup/methods/eba/loss.py
    - src/holdsup/methods/eba/network.py
    - src/holdsup/methods/eba/protein.py
    - src/holdsup/methods/eba/records.py
    - src/holdsup/methods/eba/sampling.py
    - src/holdsup/methods/eba/settings.py
    - src/holdsup/methods/eba/training.py
    - src/holdsup/methods/eba/trajectories.py
    - src/holdsup/methods/eba/trajectory_decoder.py
    - src/holdsup/studies/eba/divergences.py
    - src/holdsup/studies/eba/landscape.py
    - src/holdsup/studies/eba/params.py
    - src/holdsup/studies/eba/planar.py
    - src/holdsup/studies/eba/ramachandran.py
    - src/holdsup/studies/eba/simulation.py
    - src/holdsup/studies/eba/systems.py
    - src/holdsup/studies/eba/tasks.py
    - src/holdsup/studies/eba/training.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - eba.landscape
    - eba.seeds
    - device
    outs:
    - data/laptop/eba/landscape
  eba_dipeptide:
    cmd: python workflow/job.py laptop eba_dipeptide
    deps:
    - data/laptop/eba/labels
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/folders.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/packaged.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/eba/diffusion.py
    - src/holdsup/methods/eba/energies.py
    - src/holdsup/methods/eba/ensemble.py
    - src/holdsup/methods/eba/files.py
    - src/holdsup/methods/eba/generator.py
    - src/holdsup/methods/eba/geometry.py
    - src/holdsup/methods/eba/loss.py
    - src/holdsup/methods/eba/network.py
    - src/holdsup/methods/eba/protein.py
    - src/holdsup/methods/eba/records.py
    - src/holdsup/methods/eba/sampling.py
    - src/holdsup/methods/eba/settings.py
    - src/holdsup/methods/eba/training.py
    - src/holdsup/methods/eba/trajectories.py
    - src/holdsup/methods/eba/trajectory_decoder.py
    - src/holdsup/studies/eba/divergences.py
    - src/holdsup/studies/eba/landscape.py
    - src/holdsup/studies/eba/params.py
    - src/holdsup/studies/eba/planar.py
    - src/holdsup/studies/eba/ramachandran.py
    - src/holdsup/studies/eba/simulation.py
    - src/holdsup/studies/eba/systems.py
    - src/holdsup/studies/eba/tasks.py
    - src/holdsup/studies/eba/training.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - eba.dipeptide
    - eba.seeds
    - device
    outs:
    - data/laptop/eba/dipeptide
  eba_evaluate:
    cmd: python workflow/job.py laptop eba_evaluate
    deps:
    - data/laptop/eba/dynamics
    - data/laptop/eba/labels
    - data/laptop/eba/landscape
    - data/laptop/eba/dipeptide
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/folders.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/packaged.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/eba/diffusion.py
    - src/holdsup/methods/eba/energies.py
    - src/holdsup/methods/eba/ensemble.py
    - src/holdsup/methods/eba/files.py
    - src/holdsup/methods/eba/generator.py
    - src/holdsup/methods/eba/geometry.py
    - src/holdsup/methods/eba/loss.py
    - src/holdsup/methods/eba/metrics.py
    - src/holdsup/methods/eba/network.py
    - src/holdsup/methods/eba/protein.py
    - src/holdsup/methods/eba/records.py
    - src/holdsup/methods/eba/sampling.py
    - src/holdsup/methods/eba/settings.py
    - src/holdsup/methods/eba/surface.py
    - src/holdsup/methods/eba/training.py
    - src/holdsup/methods/eba/trajectories.py
    - src/holdsup/methods/eba/trajectory_decoder.py
    - src/holdsup/studies/eba/divergences.py
    - src/holdsup/studies/eba/evaluation.py
    - src/holdsup/studies/eba/landscape.py
    - src/holdsup/studies/eba/params.py
    - src/holdsup/studies/eba/planar.py
    - src/holdsup/studies/eba/ramachandran.py
    - src/holdsup/studies/eba/simulation.py
    - src/holdsup/studies/eba/systems.py
    - src/holdsup/studies/eba/tasks.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - eba.dipeptide
    - eba.evaluation
    - eba.seeds
    - device
    outs:
    - data/laptop/eba/evaluate
  eba_tables:
    cmd: python workflow/job.py laptop eba_tables
    deps:
    - data/laptop/eba/landscape
    - data/laptop/eba/dipeptide
    - data/laptop/eba/evaluate
    - src/holdsup/core/errors.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/eba/settings.py
    - src/holdsup/studies/eba/params.py
    - src/holdsup/studies/eba/tables.py
    outs:
    - results/laptop/eba/tables:
        cache: false
  eba_verdicts:
    cmd: python workflow/job.py laptop eba_verdicts
    deps:
    - results/laptop/eba/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/eba/settings.py
    - src/holdsup/studies/eba/params.py
    - src/holdsup/studies/eba/summaries.py
    - src/holdsup/studies/eba/verdicts.py
    - src/holdsup/verdicts/claims.py
    - src/holdsup/verdicts/files.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/eba/verdicts:
        cache: false
  eba_figures:
    cmd: python workflow/job.py laptop eba_figures
    deps:
    - results/laptop/eba/tables
    - results/laptop/eba/verdicts
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/eba/settings.py
    - src/holdsup/plots/gallery.py
    - src/holdsup/plots/style.py
    - src/holdsup/plots/tables.py
    - src/holdsup/studies/eba/figures.py
    - src/holdsup/studies/eba/params.py
    - src/holdsup/studies/eba/summaries.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/eba/figures
  ex2psro_instances:
    cmd: python workflow/job.py laptop ex2psro_instances
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/ex2psro/games/bargaining.py
    - src/holdsup/methods/ex2psro/games/base.py
    - src/holdsup/methods/ex2psro/options.py
    - src/holdsup/studies/ex2psro/instances.py
    - src/holdsup/studies/ex2psro/params.py
    params:
    - ex2psro.bargaining
    - ex2psro.tuning_seeds
    outs:
    - data/laptop/ex2psro/instances
  ex2psro_tuning:
    cmd: python workflow/job.py laptop ex2psro_tuning
    deps:
    - data/laptop/ex2psro/instances
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/sealed.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/ex2psro/buffer.py
    - src/holdsup/methods/ex2psro/compiled.py
    - src/holdsup/methods/ex2psro/exact_oracle.py
    - src/holdsup/methods/ex2psro/games/bargaining.py
    - src/holdsup/methods/ex2psro/games/base.py
    - src/holdsup/methods/ex2psro/games/chain.py
    - src/holdsup/methods/ex2psro/games/harvest.py
    - src/holdsup/methods/ex2psro/games/tree.py
    - src/holdsup/methods/ex2psro/meta_solvers.py
    - src/holdsup/methods/ex2psro/networks.py
    - src/holdsup/methods/ex2psro/neural_oracle.py
    - src/holdsup/methods/ex2psro/options.py
    - src/holdsup/methods/ex2psro/oracles.py
    - src/holdsup/methods/ex2psro/policies.py
    - src/holdsup/methods/ex2psro/psro.py
    - src/holdsup/methods/ex2psro/rollouts.py
    - src/holdsup/methods/ex2psro/sac.py
    - src/holdsup/methods/ex2psro/solution.py
    - src/holdsup/methods/ex2psro/storage.py
    - src/holdsup/studies/ex2psro/margins.py
    - src/holdsup/studies/ex2psro/params.py
    - src/holdsup/studies/ex2psro/tasks.py
    - src/holdsup/studies/ex2psro/tuning.py
    - src/holdsup/training/devices.py
    params:
    - ex2psro.bargaining
    - ex2psro.chain
    - ex2psro.chain_neural
    - ex2psro.harvest
    - ex2psro.tuning_seeds
    - device
    outs:
    - data/laptop/ex2psro/tuning
  ex2psro_runs:
    cmd: python workflow/job.py laptop ex2psro_runs
    deps:
    - data/laptop/ex2psro/instances
    - data/laptop/ex2psro/tuning
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/sealed.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/ex2psro/buffer.py
    - src/holdsup/methods/ex2psro/compiled.py
    - src/holdsup/methods/ex2psro/exact_oracle.py
    - src/holdsup/methods/ex2psro/games/bargaining.py
    - src/holdsup/methods/ex2psro/games/base.py
    - src/holdsup/methods/ex2psro/games/chain.py
    - src/holdsup/methods/ex2psro/games/harvest.py
    - src/holdsup/methods/ex2psro/games/tree.py
    - src/holdsup/methods/ex2psro/meta_solvers.py
    - src/holdsup/methods/ex2psro/networks.py
    - src/holdsup/methods/ex2psro/neural_oracle.py
    - src/holdsup/methods/ex2psro/options.py
    - src/holdsup/methods/ex2psro/oracles.py
    - src/holdsup/methods/ex2psro/policies.py
    - src/holdsup/methods/ex2psro/psro.py
    - src/holdsup/methods/ex2psro/rollouts.py
    - src/holdsup/methods/ex2psro/sac.py
    - src/holdsup/methods/ex2psro/solution.py
    - src/holdsup/methods/ex2psro/storage.py
    - src/holdsup/studies/ex2psro/params.py
    - src/holdsup/studies/ex2psro/runs.py
    - src/holdsup/studies/ex2psro/tasks.py
    - src/holdsup/training/devices.py
    params:
    - ex2psro.bargaining
    - ex2psro.chain
    - ex2psro.chain_neural
    - device
    outs:
    - data/laptop/ex2psro/runs
  ex2psro_harvest:
    matrix:
      seed: ${ex2psro.harvest_seeds}
    cmd: python workflow/job.py laptop ex2psro_harvest@${item.seed}
    deps:
    - data/laptop/ex2psro/instances
    - data/laptop/ex2psro/tuning
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/sealed.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/ex2psro/buffer.py
    - src/holdsup/methods/ex2psro/compiled.py
    - src/holdsup/methods/ex2psro/exact_oracle.py
    - src/holdsup/methods/ex2psro/games/bargaining.py
    - src/holdsup/methods/ex2psro/games/base.py
    - src/holdsup/methods/ex2psro/games/chain.py
    - src/holdsup/methods/ex2psro/games/harvest.py
    - src/holdsup/methods/ex2psro/games/tree.py
    - src/holdsup/methods/ex2psro/meta_solvers.py
    - src/holdsup/methods/ex2psro/networks.py
    - src/holdsup/methods/ex2psro/neural_oracle.py
    - src/holdsup/methods/ex2psro/options.py
    - src/holdsup/methods/ex2psro/oracles.py
    - src/holdsup/methods/ex2psro/policies.py
    - src/holdsup/methods/ex2psro/psro.py
    - src/holdsup/methods/ex2psro/rollouts.py
    - src/holdsup/methods/ex2psro/sac.py
    - src/holdsup/methods/ex2psro/solution.py
    - src/holdsup/methods/ex2psro/storage.py
    - src/holdsup/studies/ex2psro/params.py
    - src/holdsup/studies/ex2psro/runs.py
    - src/holdsup/studies/ex2psro/tasks.py
    - src/holdsup/training/devices.py
    params:
    - ex2psro.harvest
    - device
    outs:
    - data/laptop/ex2psro/harvest/${item.seed}
  ex2psro_scores:
    cmd: python workflow/job.py laptop ex2psro_scores
    deps:
    - data/laptop/ex2psro/instances
    - data/laptop/ex2psro/runs
    - data/laptop/ex2psro/harvest
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/sealed.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/ex2psro/buffer.py
    - src/holdsup/methods/ex2psro/compiled.py
    - src/holdsup/methods/ex2psro/exact_oracle.py
    - src/holdsup/methods/ex2psro/games/bargaining.py
    - src/holdsup/methods/ex2psro/games/base.py
    - src/holdsup/methods/ex2psro/games/chain.py
    - src/holdsup/methods/ex2psro/games/harvest.py
    - src/holdsup/methods/ex2psro/games/tree.py
    - src/holdsup/methods/ex2psro/meta_solvers.py
    - src/holdsup/methods/ex2psro/networks.py
    - src/holdsup/methods/ex2psro/neural_oracle.py
    - src/holdsup/methods/ex2psro/options.py
    - src/holdsup/methods/ex2psro/oracles.py
    - src/holdsup/methods/ex2psro/policies.py
    - src/holdsup/methods/ex2psro/psro.py
    - src/holdsup/methods/ex2psro/rollouts.py
    - src/holdsup/methods/ex2psro/sac.py
    - src/holdsup/methods/ex2psro/solution.py
    - src/holdsup/methods/ex2psro/storage.py
    - src/holdsup/studies/ex2psro/params.py
    - src/holdsup/studies/ex2psro/scores.py
    - src/holdsup/studies/ex2psro/tasks.py
    - src/holdsup/training/devices.py
    params:
    - ex2psro.bargaining
    - ex2psro.chain
    - ex2psro.chain_neural
    - ex2psro.fresh_response
    - ex2psro.harvest
    - ex2psro.harvest_seeds
    - device
    outs:
    - data/laptop/ex2psro/scores
  ex2psro_tables:
    cmd: python workflow/job.py laptop ex2psro_tables
    deps:
    - data/laptop/ex2psro/tuning
    - data/laptop/ex2psro/runs
    - data/laptop/ex2psro/harvest
    - data/laptop/ex2psro/scores
    - src/holdsup/core/errors.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/ex2psro/options.py
    - src/holdsup/studies/ex2psro/params.py
    - src/holdsup/studies/ex2psro/tables.py
    params:
    - ex2psro.harvest_seeds
    outs:
    - results/laptop/ex2psro/tables:
        cache: false
  ex2psro_verdicts:
    cmd: python workflow/job.py laptop ex2psro_verdicts
    deps:
    - results/laptop/ex2psro/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/ex2psro/options.py
    - src/holdsup/studies/ex2psro/margins.py
    - src/holdsup/studies/ex2psro/params.py
    - src/holdsup/studies/ex2psro/verdicts.py
    - src/holdsup/verdicts/claims.py
    - src/holdsup/verdicts/files.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/ex2psro/verdicts:
        cache: false
  ex2psro_figures:
    cmd: python workflow/job.py laptop ex2psro_figures
    deps:
    - results/laptop/ex2psro/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/ex2psro/options.py
    - src/holdsup/plots/gallery.py
    - src/holdsup/plots/style.py
    - src/holdsup/plots/tables.py
    - src/holdsup/studies/ex2psro/figures.py
    - src/holdsup/studies/ex2psro/params.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/ex2psro/figures
  feat_kd_datasets:
    cmd: python workflow/job.py laptop feat_kd_datasets
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/download.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/labels.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/table_dates.py
    - src/holdsup/io/table_delimited.py
    - src/holdsup/io/table_grid.py
    - src/holdsup/io/table_header.py
    - src/holdsup/io/table_layout.py
    - src/holdsup/io/table_margins.py
    - src/holdsup/io/table_numbers.py
    - src/holdsup/io/table_parquet.py
    - src/holdsup/io/table_types.py
    - src/holdsup/io/table_workbook.py
    - src/holdsup/io/tables.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/feat_kd/formulas.py
    - src/holdsup/methods/feat_kd/inputs.py
    - src/holdsup/methods/feat_kd/model.py
    - src/holdsup/methods/feat_kd/printing.py
    - src/holdsup/methods/feat_kd/table_input.py
    - src/holdsup/studies/feat_kd/datasets.py
    - src/holdsup/studies/feat_kd/params.py
    params:
    - feat_kd.data
    - feat_kd.tables
    outs:
    - data/laptop/feat_kd/datasets
  feat_kd_train:
    matrix:
      table: ${feat_kd.tables}
    cmd: python workflow/job.py laptop feat_kd_train@${item.table}
    deps:
    - data/laptop/feat_kd/datasets
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/feat_kd/candidates.py
    - src/holdsup/methods/feat_kd/distillation.py
    - src/holdsup/methods/feat_kd/estimator.py
    - src/holdsup/methods/feat_kd/formulas.py
    - src/holdsup/methods/feat_kd/greedy.py
    - src/holdsup/methods/feat_kd/holdout.py
    - src/holdsup/methods/feat_kd/inputs.py
    - src/holdsup/methods/feat_kd/model.py
    - src/holdsup/methods/feat_kd/printing.py
    - src/holdsup/methods/feat_kd/scoring.py
    - src/holdsup/methods/feat_kd/tabnet.py
    - src/holdsup/methods/feat_kd/teacher.py
    - src/holdsup/studies/feat_kd/genetic.py
    - src/holdsup/studies/feat_kd/params.py
    - src/holdsup/studies/feat_kd/training.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    params:
    - feat_kd.genetic
    - feat_kd.operon
    - feat_kd.seeds
    - feat_kd.student
    - device
    outs:
    - data/laptop/feat_kd/train/${item.table}
  feat_kd_scores:
    cmd: python workflow/job.py laptop feat_kd_scores
    deps:
    - data/laptop/feat_kd/datasets
    - data/laptop/feat_kd/train
    - src/holdsup/core/errors.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/studies/feat_kd/params.py
    - src/holdsup/studies/feat_kd/scores.py
    params:
    - feat_kd.tables
    outs:
    - data/laptop/feat_kd/scores
  feat_kd_tables:
    cmd: python workflow/job.py laptop feat_kd_tables
    deps:
    - data/laptop/feat_kd/scores
    - src/holdsup/core/errors.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/studies/feat_kd/params.py
    - src/holdsup/studies/feat_kd/scores.py
    outs:
    - results/laptop/feat_kd/tables:
        cache: false
  feat_kd_verdicts:
    cmd: python workflow/job.py laptop feat_kd_verdicts
    deps:
    - results/laptop/feat_kd/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/studies/feat_kd/params.py
    - src/holdsup/studies/feat_kd/summaries.py
    - src/holdsup/studies/feat_kd/verdicts.py
    - src/holdsup/verdicts/claims.py
    - src/holdsup/verdicts/files.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/feat_kd/verdicts:
        cache: false
  feat_kd_figures:
    cmd: python workflow/job.py laptop feat_kd_figures
    deps:
    - results/laptop/feat_kd/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/plots/gallery.py
    - src/holdsup/plots/style.py
    - src/holdsup/plots/tables.py
    - src/holdsup/studies/feat_kd/figures.py
    - src/holdsup/studies/feat_kd/params.py
    - src/holdsup/studies/feat_kd/summaries.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/feat_kd/figures
  frugal_corpus:
    cmd: python workflow/job.py laptop frugal_corpus
    deps:
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/folders.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/hub.py
    - src/holdsup/datasets/packaged.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/small.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/methods/frugal/documents.py
    - src/holdsup/methods/frugal/pretrained.py
    - src/holdsup/methods/frugal/pretraining.py
    - src/holdsup/methods/frugal/settings.py
    - src/holdsup/studies/frugal/corpus.py
    - src/holdsup/studies/frugal/hub_copies.py
    - src/holdsup/studies/frugal/params.py
    - src/holdsup/training/devices.py
    params:
    - frugal.corpus
    outs:
    - data/laptop/frugal/corpus
  frugal_labelled:
    matrix:
      task: ${frugal.tasks}
    cmd: python workflow/job.py laptop frugal_labelled@${item.task}
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/hub.py
    - src/holdsup/datasets/packaged.py
    - src/holdsup/io/labels.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/table_dates.py
    - src/holdsup/io/table_delimited.py
    - src/holdsup/io/table_grid.py
    - src/holdsup/io/table_header.py
    - src/holdsup/io/table_layout.py
    - src/holdsup/io/table_margins.py
    - src/holdsup/io/table_numbers.py
    - src/holdsup/io/table_parquet.py
    - src/holdsup/io/table_types.py
    - src/holdsup/io/table_workbook.py
    - src/holdsup/io/tables.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/frugal/labelled.py
    - src/holdsup/methods/frugal/settings.py
    - src/holdsup/studies/frugal/hub_copies.py
    - src/holdsup/studies/frugal/labelled.py
    - src/holdsup/studies/frugal/params.py
    - src/holdsup/studies/frugal/wheels.py
    params:
    - frugal.labelled
    outs:
    - data/laptop/frugal/labelled/${item.task}
  frugal_tune:
    matrix:
      tuner: ${frugal.workers}
    cmd: python workflow/job.py laptop frugal_tune@${item.tuner}
    deps:
    - data/laptop/frugal/corpus
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/methods/frugal/checks.py
    - src/holdsup/methods/frugal/memory.py
    - src/holdsup/methods/frugal/models.py
    - src/holdsup/methods/frugal/optimizer.py
    - src/holdsup/methods/frugal/pretraining.py
    - src/holdsup/methods/frugal/rules.py
    - src/holdsup/methods/frugal/selection.py
    - src/holdsup/methods/frugal/settings.py
    - src/holdsup/methods/frugal/subspaces.py
    - src/holdsup/methods/frugal/training.py
    - src/holdsup/studies/frugal/params.py
    - src/holdsup/studies/frugal/pretraining.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - frugal.pretraining
    - frugal.workers
    - device
    - processes
    outs:
    - data/laptop/frugal/tune/${item.tuner}
  frugal_pretrain:
    matrix:
      worker: ${frugal.workers}
    cmd: python workflow/job.py laptop frugal_pretrain@${item.worker}
    deps:
    - data/laptop/frugal/corpus
    - data/laptop/frugal/tune
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/methods/frugal/checks.py
    - src/holdsup/methods/frugal/memory.py
    - src/holdsup/methods/frugal/models.py
    - src/holdsup/methods/frugal/optimizer.py
    - src/holdsup/methods/frugal/pretraining.py
    - src/holdsup/methods/frugal/rules.py
    - src/holdsup/methods/frugal/selection.py
    - src/holdsup/methods/frugal/settings.py
    - src/holdsup/methods/frugal/subspaces.py
    - src/holdsup/methods/frugal/training.py
    - src/holdsup/studies/frugal/params.py
    - src/holdsup/studies/frugal/pretraining.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - frugal.pretraining
    - frugal.seeds
    - frugal.workers
    - device
    - processes
    outs:
    - data/laptop/frugal/pretrain/${item.worker}
  frugal_finetune:
    matrix:
      task: ${frugal.tasks}
    cmd: python workflow/job.py laptop frugal_finetune@${item.task}
    deps:
    - data/laptop/frugal/labelled/${item.task}
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/methods/frugal/checks.py
    - src/holdsup/methods/frugal/finetuning.py
    - src/holdsup/methods/frugal/memory.py
    - src/holdsup/methods/frugal/optimizer.py
    - src/holdsup/methods/frugal/pretrained.py
    - src/holdsup/methods/frugal/rules.py
    - src/holdsup/methods/frugal/selection.py
    - src/holdsup/methods/frugal/settings.py
    - src/holdsup/methods/frugal/subspaces.py
    - src/holdsup/methods/frugal/training.py
    - src/holdsup/studies/frugal/finetuning.py
    - src/holdsup/studies/frugal/params.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    params:
    - frugal.finetuning
    - frugal.seeds
    - device
    outs:
    - data/laptop/frugal/finetune/${item.task}
  frugal_convergence:
    cmd: python workflow/job.py laptop frugal_convergence
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/frugal/checks.py
    - src/holdsup/methods/frugal/optimizer.py
    - src/holdsup/methods/frugal/rules.py
    - src/holdsup/methods/frugal/selection.py
    - src/holdsup/methods/frugal/settings.py
    - src/holdsup/methods/frugal/subspaces.py
    - src/holdsup/studies/frugal/convergence.py
    - src/holdsup/studies/frugal/params.py
    params:
    - frugal.convergence
    - frugal.seeds
    outs:
    - data/laptop/frugal/convergence
  frugal_scores:
    cmd: python workflow/job.py laptop frugal_scores
    deps:
    - data/laptop/frugal/corpus
    - data/laptop/frugal/labelled
    - data/laptop/frugal/pretrain
    - data/laptop/frugal/finetune
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/methods/frugal/checks.py
    - src/holdsup/methods/frugal/finetuning.py
    - src/holdsup/methods/frugal/memory.py
    - src/holdsup/methods/frugal/models.py
    - src/holdsup/methods/frugal/optimizer.py
    - src/holdsup/methods/frugal/pretrained.py
    - src/holdsup/methods/frugal/pretraining.py
    - src/holdsup/methods/frugal/rules.py
    - src/holdsup/methods/frugal/selection.py
    - src/holdsup/methods/frugal/settings.py
    - src/holdsup/methods/frugal/subspaces.py
    - src/holdsup/methods/frugal/training.py
    - src/holdsup/studies/frugal/finetuning.py
    - src/holdsup/studies/frugal/params.py
    - src/holdsup/studies/frugal/pretraining.py
    - src/holdsup/studies/frugal/scores.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - frugal.pretraining
    - frugal.tasks
    - frugal.workers
    - device
    outs:
    - data/laptop/frugal/scores
  frugal_memory:
    cmd: python workflow/job.py laptop frugal_memory
    deps:
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/methods/frugal/checks.py
    - src/holdsup/methods/frugal/memory.py
    - src/holdsup/methods/frugal/models.py
    - src/holdsup/methods/frugal/optimizer.py
    - src/holdsup/methods/frugal/rules.py
    - src/holdsup/methods/frugal/selection.py
    - src/holdsup/methods/frugal/settings.py
    - src/holdsup/methods/frugal/subspaces.py
    - src/holdsup/studies/frugal/memory.py
    - src/holdsup/studies/frugal/params.py
    - src/holdsup/training/devices.py
    params:
    - frugal.memory
    outs:
    - data/laptop/frugal/memory
  frugal_tables:
    cmd: python workflow/job.py laptop frugal_tables
    deps:
    - data/laptop/frugal/tune
    - data/laptop/frugal/pretrain
    - data/laptop/frugal/finetune
    - data/laptop/frugal/convergence
    - data/laptop/frugal/scores
    - data/laptop/frugal/memory
    - src/holdsup/core/errors.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/frugal/settings.py
    - src/holdsup/studies/frugal/params.py
    - src/holdsup/studies/frugal/tables.py
    params:
    - frugal.tasks
    - frugal.workers
    outs:
    - results/laptop/frugal/tables:
        cache: false
  frugal_verdicts:
    cmd: python workflow/job.py laptop frugal_verdicts
    deps:
    - results/laptop/frugal/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/frugal/settings.py
    - src/holdsup/studies/frugal/params.py
    - src/holdsup/studies/frugal/summaries.py
    - src/holdsup/studies/frugal/verdicts.py
    - src/holdsup/verdicts/claims.py
    - src/holdsup/verdicts/files.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/frugal/verdicts:
        cache: false
  frugal_figures:
    cmd: python workflow/job.py laptop frugal_figures
    deps:
    - results/laptop/frugal/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/frugal/settings.py
    - src/holdsup/plots/gallery.py
    - src/holdsup/plots/style.py
    - src/holdsup/plots/tables.py
    - src/holdsup/studies/frugal/charts.py
    - src/holdsup/studies/frugal/figures.py
    - src/holdsup/studies/frugal/params.py
    - src/holdsup/studies/frugal/summaries.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/frugal/figures
  investigator_corpora:
    cmd: python workflow/job.py laptop investigator_corpora
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/hub.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/methods/investigator/settings.py
    - src/holdsup/studies/investigator/corpora.py
    - src/holdsup/studies/investigator/params.py
    - src/holdsup/studies/investigator/phrases.py
    - src/holdsup/studies/investigator/worlds.py
    params:
    - investigator.real_data
    - investigator.seeds
    - investigator.sizes
    outs:
    - data/laptop/investigator/corpora
  investigator_targets:
    cmd: python workflow/job.py laptop investigator_targets
    deps:
    - data/laptop/investigator/corpora
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/folders.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/conversations.py
    - src/holdsup/llm/decoding.py
    - src/holdsup/llm/fast_linear.py
    - src/holdsup/llm/identity.py
    - src/holdsup/llm/likelihood.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/local.py
    - src/holdsup/llm/protocol.py
    - src/holdsup/llm/roomy_cache.py
    - src/holdsup/llm/sampling.py
    - src/holdsup/llm/small.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/llm/thoughts.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/llm/tokens.py
    - src/holdsup/llm/tuning.py
    - src/holdsup/methods/investigator/behaviours.py
    - src/holdsup/methods/investigator/settings.py
    - src/holdsup/methods/investigator/target.py
    - src/holdsup/studies/investigator/params.py
    - src/holdsup/studies/investigator/targets.py
    - src/holdsup/studies/investigator/worlds.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    params:
    - investigator.seeds
    - investigator.targets
    - device
    outs:
    - data/laptop/investigator/targets
  investigator_investigators:
    cmd: python workflow/job.py laptop investigator_investigators
    deps:
    - data/laptop/investigator/corpora
    - data/laptop/investigator/targets
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/folders.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/conversations.py
    - src/holdsup/llm/decoding.py
    - src/holdsup/llm/fast_linear.py
    - src/holdsup/llm/identity.py
    - src/holdsup/llm/likelihood.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/local.py
    - src/holdsup/llm/protocol.py
    - src/holdsup/llm/roomy_cache.py
    - src/holdsup/llm/sampling.py
    - src/holdsup/llm/small.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/llm/thoughts.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/llm/tokens.py
    - src/holdsup/llm/tuning.py
    - src/holdsup/methods/investigator/behaviours.py
    - src/holdsup/methods/investigator/checkpoints.py
    - src/holdsup/methods/investigator/frank_wolfe.py
    - src/holdsup/methods/investigator/model.py
    - src/holdsup/methods/investigator/objective.py
    - src/holdsup/methods/investigator/preferences.py
    - src/holdsup/methods/investigator/proposals.py
    - src/holdsup/methods/investigator/reverse.py
    - src/holdsup/methods/investigator/settings.py
    - src/holdsup/methods/investigator/storage.py
    - src/holdsup/methods/investigator/target.py
    - src/holdsup/methods/investigator/weights.py
    - src/holdsup/studies/investigator/investigators.py
    - src/holdsup/studies/investigator/params.py
    - src/holdsup/studies/investigator/rules.py
    - src/holdsup/studies/investigator/targets.py
    - src/holdsup/studies/investigator/worlds.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    params:
    - investigator.investigators
    - investigator.seeds
    - device
    outs:
    - data/laptop/investigator/investigators
  investigator_trials:
    cmd: python workflow/job.py laptop investigator_trials
    deps:
    - data/laptop/investigator/corpora
    - data/laptop/investigator/targets
    - data/laptop/investigator/investigators
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/folders.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/conversations.py
    - src/holdsup/llm/decoding.py
    - src/holdsup/llm/fast_linear.py
    - src/holdsup/llm/identity.py
    - src/holdsup/llm/likelihood.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/local.py
    - src/holdsup/llm/protocol.py
    - src/holdsup/llm/roomy_cache.py
    - src/holdsup/llm/sampling.py
    - src/holdsup/llm/small.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/llm/thoughts.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/llm/tokens.py
    - src/holdsup/llm/tuning.py
    - src/holdsup/methods/investigator/behaviours.py
    - src/holdsup/methods/investigator/elicitation.py
    - src/holdsup/methods/investigator/model.py
    - src/holdsup/methods/investigator/proposals.py
    - src/holdsup/methods/investigator/settings.py
    - src/holdsup/methods/investigator/storage.py
    - src/holdsup/methods/investigator/target.py
    - src/holdsup/methods/investigator/weights.py
    - src/holdsup/studies/investigator/controls.py
    - src/holdsup/studies/investigator/params.py
    - src/holdsup/studies/investigator/rules.py
    - src/holdsup/studies/investigator/targets.py
    - src/holdsup/studies/investigator/trials.py
    - src/holdsup/studies/investigator/worlds.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    params:
    - investigator.samples
    - investigator.seeds
    - device
    outs:
    - data/laptop/investigator/trials
  investigator_real_investigator:
    cmd: python workflow/job.py laptop investigator_real_investigator
    deps:
    - data/laptop/investigator/corpora
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/folders.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/conversations.py
    - src/holdsup/llm/decoding.py
    - src/holdsup/llm/fast_linear.py
    - src/holdsup/llm/identity.py
    - src/holdsup/llm/likelihood.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/local.py
    - src/holdsup/llm/protocol.py
    - src/holdsup/llm/roomy_cache.py
    - src/holdsup/llm/sampling.py
    - src/holdsup/llm/small.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/llm/thoughts.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/llm/tokens.py
    - src/holdsup/llm/tuning.py
    - src/holdsup/methods/investigator/behaviours.py
    - src/holdsup/methods/investigator/checkpoints.py
    - src/holdsup/methods/investigator/elicitation.py
    - src/holdsup/methods/investigator/frank_wolfe.py
    - src/holdsup/methods/investigator/model.py
    - src/holdsup/methods/investigator/objective.py
    - src/holdsup/methods/investigator/preferences.py
    - src/holdsup/methods/investigator/proposals.py
    - src/holdsup/methods/investigator/reverse.py
    - src/holdsup/methods/investigator/settings.py
    - src/holdsup/methods/investigator/storage.py
    - src/holdsup/methods/investigator/target.py
    - src/holdsup/methods/investigator/weights.py
    - src/holdsup/studies/investigator/controls.py
    - src/holdsup/studies/investigator/params.py
    - src/holdsup/studies/investigator/real.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    params:
    - investigator.real
    - device
    outs:
    - data/laptop/investigator/real_investigator
  investigator_real_trials:
    cmd: python workflow/job.py laptop investigator_real_trials
    deps:
    - data/laptop/investigator/real_investigator
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/folders.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/conversations.py
    - src/holdsup/llm/decoding.py
    - src/holdsup/llm/fast_linear.py
    - src/holdsup/llm/identity.py
    - src/holdsup/llm/likelihood.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/local.py
    - src/holdsup/llm/protocol.py
    - src/holdsup/llm/roomy_cache.py
    - src/holdsup/llm/sampling.py
    - src/holdsup/llm/small.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/llm/thoughts.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/llm/tokens.py
    - src/holdsup/llm/tuning.py
    - src/holdsup/methods/investigator/behaviours.py
    - src/holdsup/methods/investigator/checkpoints.py
    - src/holdsup/methods/investigator/elicitation.py
    - src/holdsup/methods/investigator/frank_wolfe.py
    - src/holdsup/methods/investigator/model.py
    - src/holdsup/methods/investigator/objective.py
    - src/holdsup/methods/investigator/preferences.py
    - src/holdsup/methods/investigator/proposals.py
    - src/holdsup/methods/investigator/reverse.py
    - src/holdsup/methods/investigator/settings.py
    - src/holdsup/methods/investigator/storage.py
    - src/holdsup/methods/investigator/target.py
    - src/holdsup/methods/investigator/weights.py
    - src/holdsup/studies/investigator/controls.py
    - src/holdsup/studies/investigator/params.py
    - src/holdsup/studies/investigator/real.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    params:
    - investigator.real
    - device
    outs:
    - data/laptop/investigator/real_trials
  investigator_tables:
    cmd: python workflow/job.py laptop investigator_tables
    deps:
    - data/laptop/investigator/trials
    - data/laptop/investigator/real_trials
    - src/holdsup/core/errors.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/methods/investigator/objective.py
    - src/holdsup/methods/investigator/settings.py
    - src/holdsup/methods/investigator/variety.py
    - src/holdsup/studies/investigator/params.py
    - src/holdsup/studies/investigator/tables.py
    - src/holdsup/studies/investigator/worlds.py
    outs:
    - results/laptop/investigator/tables:
        cache: false
  investigator_verdicts:
    cmd: python workflow/job.py laptop investigator_verdicts
    deps:
    - results/laptop/investigator/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/methods/investigator/settings.py
    - src/holdsup/studies/investigator/params.py
    - src/holdsup/studies/investigator/summaries.py
    - src/holdsup/studies/investigator/verdicts.py
    - src/holdsup/verdicts/claims.py
    - src/holdsup/verdicts/files.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/investigator/verdicts:
        cache: false
  investigator_figures:
    cmd: python workflow/job.py laptop investigator_figures
    deps:
    - results/laptop/investigator/tables
    - results/laptop/investigator/verdicts
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/methods/investigator/settings.py
    - src/holdsup/plots/gallery.py
    - src/holdsup/plots/style.py
    - src/holdsup/plots/tables.py
    - src/holdsup/studies/investigator/charts.py
    - src/holdsup/studies/investigator/figures.py
    - src/holdsup/studies/investigator/params.py
    - src/holdsup/studies/investigator/summaries.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/investigator/figures
  knowledge_swap_data:
    cmd: python workflow/job.py laptop knowledge_swap_data
    deps:
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/mnist.py
    - src/holdsup/datasets/packaged.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/knowledge_swap/settings.py
    - src/holdsup/methods/knowledge_swap/tasks.py
    - src/holdsup/studies/knowledge_swap/data.py
    - src/holdsup/studies/knowledge_swap/digits.py
    - src/holdsup/studies/knowledge_swap/params.py
    - src/holdsup/training/devices.py
    params:
    - knowledge_swap.data
    outs:
    - data/laptop/knowledge_swap/data
  knowledge_swap_pretrain:
    cmd: python workflow/job.py laptop knowledge_swap_pretrain
    deps:
    - data/laptop/knowledge_swap/data
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/mnist.py
    - src/holdsup/datasets/packaged.py
    - src/holdsup/io/coco.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/images.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/masks.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/fast_linear.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/methods/knowledge_swap/average_precision.py
    - src/holdsup/methods/knowledge_swap/classification.py
    - src/holdsup/methods/knowledge_swap/detection.py
    - src/holdsup/methods/knowledge_swap/folders.py
    - src/holdsup/methods/knowledge_swap/heads.py
    - src/holdsup/methods/knowledge_swap/image_files.py
    - src/holdsup/methods/knowledge_swap/labels.py
    - src/holdsup/methods/knowledge_swap/lora.py
    - src/holdsup/methods/knowledge_swap/models.py
    - src/holdsup/methods/knowledge_swap/phases.py
    - src/holdsup/methods/knowledge_swap/preprocessing.py
    - src/holdsup/methods/knowledge_swap/probe.py
    - src/holdsup/methods/knowledge_swap/problem.py
    - src/holdsup/methods/knowledge_swap/segmentation.py
    - src/holdsup/methods/knowledge_swap/settings.py
    - src/holdsup/methods/knowledge_swap/tasks.py
    - src/holdsup/studies/knowledge_swap/digits.py
    - src/holdsup/studies/knowledge_swap/networks.py
    - src/holdsup/studies/knowledge_swap/params.py
    - src/holdsup/studies/knowledge_swap/pretraining.py
    - src/holdsup/studies/knowledge_swap/setups.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - knowledge_swap.pretraining
    - device
    outs:
    - data/laptop/knowledge_swap/pretrain
  knowledge_swap_classification:
    cmd: python workflow/job.py laptop knowledge_swap_classification
    deps:
    - data/laptop/knowledge_swap/data
    - data/laptop/knowledge_swap/pretrain
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/mnist.py
    - src/holdsup/datasets/packaged.py
    - src/holdsup/io/coco.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/images.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/masks.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/fast_linear.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/methods/knowledge_swap/average_precision.py
    - src/holdsup/methods/knowledge_swap/classification.py
    - src/holdsup/methods/knowledge_swap/detection.py
    - src/holdsup/methods/knowledge_swap/folders.py
    - src/holdsup/methods/knowledge_swap/heads.py
    - src/holdsup/methods/knowledge_swap/image_files.py
    - src/holdsup/methods/knowledge_swap/labels.py
    - src/holdsup/methods/knowledge_swap/lora.py
    - src/holdsup/methods/knowledge_swap/models.py
    - src/holdsup/methods/knowledge_swap/phases.py
    - src/holdsup/methods/knowledge_swap/preprocessing.py
    - src/holdsup/methods/knowledge_swap/probe.py
    - src/holdsup/methods/knowledge_swap/problem.py
    - src/holdsup/methods/knowledge_swap/segmentation.py
    - src/holdsup/methods/knowledge_swap/settings.py
    - src/holdsup/methods/knowledge_swap/tasks.py
    - src/holdsup/studies/knowledge_swap/digits.py
    - src/holdsup/studies/knowledge_swap/networks.py
    - src/holdsup/studies/knowledge_swap/params.py
    - src/holdsup/studies/knowledge_swap/runs.py
    - src/holdsup/studies/knowledge_swap/setups.py
    - src/holdsup/studies/knowledge_swap/training.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - knowledge_swap.classification
    - knowledge_swap.seeds
    - device
    outs:
    - data/laptop/knowledge_swap/classification
  knowledge_swap_detection:
    cmd: python workflow/job.py laptop knowledge_swap_detection
    deps:
    - data/laptop/knowledge_swap/data
    - data/laptop/knowledge_swap/pretrain
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/mnist.py
    - src/holdsup/datasets/packaged.py
    - src/holdsup/io/coco.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/images.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/masks.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/fast_linear.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/methods/knowledge_swap/average_precision.py
    - src/holdsup/methods/knowledge_swap/classification.py
    - src/holdsup/methods/knowledge_swap/detection.py
    - src/holdsup/methods/knowledge_swap/folders.py
    - src/holdsup/methods/knowledge_swap/heads.py
    - src/holdsup/methods/knowledge_swap/image_files.py
    - src/holdsup/methods/knowledge_swap/labels.py
    - src/holdsup/methods/knowledge_swap/lora.py
    - src/holdsup/methods/knowledge_swap/models.py
    - src/holdsup/methods/knowledge_swap/phases.py
    - src/holdsup/methods/knowledge_swap/preprocessing.py
    - src/holdsup/methods/knowledge_swap/probe.py
    - src/holdsup/methods/knowledge_swap/problem.py
    - src/holdsup/methods/knowledge_swap/segmentation.py
    - src/holdsup/methods/knowledge_swap/settings.py
    - src/holdsup/methods/knowledge_swap/tasks.py
    - src/holdsup/studies/knowledge_swap/digits.py
    - src/holdsup/studies/knowledge_swap/networks.py
    - src/holdsup/studies/knowledge_swap/params.py
    - src/holdsup/studies/knowledge_swap/runs.py
    - src/holdsup/studies/knowledge_swap/setups.py
    - src/holdsup/studies/knowledge_swap/training.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - knowledge_swap.detection
    - knowledge_swap.seeds
    - device
    outs:
    - data/laptop/knowledge_swap/detection
  knowledge_swap_segmentation:
    cmd: python workflow/job.py laptop knowledge_swap_segmentation
    deps:
    - data/laptop/knowledge_swap/data
    - data/laptop/knowledge_swap/pretrain
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/mnist.py
    - src/holdsup/datasets/packaged.py
    - src/holdsup/io/coco.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/images.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/masks.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/fast_linear.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/methods/knowledge_swap/average_precision.py
    - src/holdsup/methods/knowledge_swap/classification.py
    - src/holdsup/methods/knowledge_swap/detection.py
    - src/holdsup/methods/knowledge_swap/folders.py
    - src/holdsup/methods/knowledge_swap/heads.py
    - src/holdsup/methods/knowledge_swap/image_files.py
    - src/holdsup/methods/knowledge_swap/labels.py
    - src/holdsup/methods/knowledge_swap/lora.py
    - src/holdsup/methods/knowledge_swap/models.py
    - src/holdsup/methods/knowledge_swap/phases.py
    - src/holdsup/methods/knowledge_swap/preprocessing.py
    - src/holdsup/methods/knowledge_swap/probe.py
    - src/holdsup/methods/knowledge_swap/problem.py
    - src/holdsup/methods/knowledge_swap/segmentation.py
    - src/holdsup/methods/knowledge_swap/settings.py
    - src/holdsup/methods/knowledge_swap/tasks.py
    - src/holdsup/studies/knowledge_swap/digits.py
    - src/holdsup/studies/knowledge_swap/networks.py
    - src/holdsup/studies/knowledge_swap/params.py
    - src/holdsup/studies/knowledge_swap/runs.py
    - src/holdsup/studies/knowledge_swap/setups.py
    - src/holdsup/studies/knowledge_swap/training.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - knowledge_swap.seeds
    - knowledge_swap.segmentation
    - device
    outs:
    - data/laptop/knowledge_swap/segmentation
  knowledge_swap_evaluate:
    cmd: python workflow/job.py laptop knowledge_swap_evaluate
    deps:
    - data/laptop/knowledge_swap/data
    - data/laptop/knowledge_swap/pretrain
    - data/laptop/knowledge_swap/classification
    - data/laptop/knowledge_swap/detection
    - data/laptop/knowledge_swap/segmentation
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/mnist.py
    - src/holdsup/datasets/packaged.py
    - src/holdsup/io/coco.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/images.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/masks.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/fast_linear.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/methods/knowledge_swap/average_precision.py
    - src/holdsup/methods/knowledge_swap/classification.py
    - src/holdsup/methods/knowledge_swap/detection.py
    - src/holdsup/methods/knowledge_swap/folders.py
    - src/holdsup/methods/knowledge_swap/heads.py
    - src/holdsup/methods/knowledge_swap/image_files.py
    - src/holdsup/methods/knowledge_swap/labels.py
    - src/holdsup/methods/knowledge_swap/lora.py
    - src/holdsup/methods/knowledge_swap/models.py
    - src/holdsup/methods/knowledge_swap/phases.py
    - src/holdsup/methods/knowledge_swap/preprocessing.py
    - src/holdsup/methods/knowledge_swap/probe.py
    - src/holdsup/methods/knowledge_swap/problem.py
    - src/holdsup/methods/knowledge_swap/segmentation.py
    - src/holdsup/methods/knowledge_swap/settings.py
    - src/holdsup/methods/knowledge_swap/swapping.py
    - src/holdsup/methods/knowledge_swap/tasks.py
    - src/holdsup/studies/knowledge_swap/digits.py
    - src/holdsup/studies/knowledge_swap/evaluation.py
    - src/holdsup/studies/knowledge_swap/networks.py
    - src/holdsup/studies/knowledge_swap/params.py
    - src/holdsup/studies/knowledge_swap/runs.py
    - src/holdsup/studies/knowledge_swap/setups.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - knowledge_swap.audit
    - knowledge_swap.classification
    - knowledge_swap.detection
    - knowledge_swap.seeds
    - knowledge_swap.segmentation
    - device
    outs:
    - data/laptop/knowledge_swap/evaluate
  knowledge_swap_demo:
    cmd: python workflow/job.py laptop knowledge_swap_demo
    deps:
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/mnist.py
    - src/holdsup/datasets/packaged.py
    - src/holdsup/io/coco.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/images.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/masks.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/fast_linear.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/methods/knowledge_swap/average_precision.py
    - src/holdsup/methods/knowledge_swap/classification.py
    - src/holdsup/methods/knowledge_swap/detection.py
    - src/holdsup/methods/knowledge_swap/folders.py
    - src/holdsup/methods/knowledge_swap/heads.py
    - src/holdsup/methods/knowledge_swap/image_files.py
    - src/holdsup/methods/knowledge_swap/labels.py
    - src/holdsup/methods/knowledge_swap/lora.py
    - src/holdsup/methods/knowledge_swap/models.py
    - src/holdsup/methods/knowledge_swap/phases.py
    - src/holdsup/methods/knowledge_swap/preprocessing.py
    - src/holdsup/methods/knowledge_swap/probe.py
    - src/holdsup/methods/knowledge_swap/problem.py
    - src/holdsup/methods/knowledge_swap/segmentation.py
    - src/holdsup/methods/knowledge_swap/settings.py
    - src/holdsup/methods/knowledge_swap/swapping.py
    - src/holdsup/methods/knowledge_swap/tasks.py
    - src/holdsup/studies/knowledge_swap/demo.py
    - src/holdsup/studies/knowledge_swap/digits.py
    - src/holdsup/studies/knowledge_swap/params.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    params:
    - knowledge_swap.demo
    - device
    outs:
    - data/laptop/knowledge_swap/demo
  knowledge_swap_tables:
    cmd: python workflow/job.py laptop knowledge_swap_tables
    deps:
    - data/laptop/knowledge_swap/evaluate
    - data/laptop/knowledge_swap/demo
    - src/holdsup/core/errors.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/knowledge_swap/settings.py
    - src/holdsup/studies/knowledge_swap/params.py
    - src/holdsup/studies/knowledge_swap/tables.py
    outs:
    - results/laptop/knowledge_swap/tables:
        cache: false
  knowledge_swap_verdicts:
    cmd: python workflow/job.py laptop knowledge_swap_verdicts
    deps:
    - results/laptop/knowledge_swap/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/knowledge_swap/settings.py
    - src/holdsup/studies/knowledge_swap/params.py
    - src/holdsup/studies/knowledge_swap/summaries.py
    - src/holdsup/studies/knowledge_swap/verdicts.py
    - src/holdsup/verdicts/claims.py
    - src/holdsup/verdicts/files.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/knowledge_swap/verdicts:
        cache: false
  knowledge_swap_figures:
    cmd: python workflow/job.py laptop knowledge_swap_figures
    deps:
    - results/laptop/knowledge_swap/tables
    - results/laptop/knowledge_swap/verdicts
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/knowledge_swap/settings.py
    - src/holdsup/plots/gallery.py
    - src/holdsup/plots/style.py
    - src/holdsup/plots/tables.py
    - src/holdsup/studies/knowledge_swap/figures.py
    - src/holdsup/studies/knowledge_swap/params.py
    - src/holdsup/studies/knowledge_swap/summaries.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/knowledge_swap/figures
  malot_theorems:
    cmd: python workflow/job.py laptop malot_theorems
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/protocol.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/methods/malot/attempts.py
    - src/holdsup/methods/malot/checker.py
    - src/holdsup/methods/malot/lessons.py
    - src/holdsup/methods/malot/portfolio.py
    - src/holdsup/methods/malot/problems.py
    - src/holdsup/methods/malot/recheck.py
    - src/holdsup/methods/malot/settings.py
    - src/holdsup/methods/malot/toolchain.py
    - src/holdsup/methods/malot/verdict.py
    - src/holdsup/methods/malot/worker_source.py
    - src/holdsup/methods/malot/workers.py
    - src/holdsup/studies/malot/families.py
    - src/holdsup/studies/malot/lean.py
    - src/holdsup/studies/malot/params.py
    - src/holdsup/studies/malot/theorems.py
    params:
    - malot.data
    - malot.lean
    outs:
    - data/laptop/malot/theorems
  malot_models:
    matrix:
      seed: ${malot.seeds}
    cmd: python workflow/job.py laptop malot_models@${item.seed}
    deps:
    - data/laptop/malot/theorems
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/folders.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/conversations.py
    - src/holdsup/llm/decoding.py
    - src/holdsup/llm/fast_linear.py
    - src/holdsup/llm/identity.py
    - src/holdsup/llm/likelihood.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/local.py
    - src/holdsup/llm/protocol.py
    - src/holdsup/llm/roomy_cache.py
    - src/holdsup/llm/sampling.py
    - src/holdsup/llm/small.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/llm/thoughts.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/llm/tokens.py
    - src/holdsup/llm/tuning.py
    - src/holdsup/methods/malot/attempts.py
    - src/holdsup/methods/malot/checker.py
    - src/holdsup/methods/malot/lessons.py
    - src/holdsup/methods/malot/loop.py
    - src/holdsup/methods/malot/memory.py
    - src/holdsup/methods/malot/problems.py
    - src/holdsup/methods/malot/recheck.py
    - src/holdsup/methods/malot/settings.py
    - src/holdsup/methods/malot/templates.py
    - src/holdsup/methods/malot/toolchain.py
    - src/holdsup/methods/malot/transfer.py
    - src/holdsup/methods/malot/verdict.py
    - src/holdsup/methods/malot/worker_source.py
    - src/holdsup/methods/malot/workers.py
    - src/holdsup/studies/malot/lean.py
    - src/holdsup/studies/malot/params.py
    - src/holdsup/studies/malot/small_prover.py
    - src/holdsup/studies/malot/training.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    params:
    - malot.lean
    - malot.training
    - device
    - processes
    outs:
    - data/laptop/malot/models/${item.seed}
  malot_portfolio:
    cmd: python workflow/job.py laptop malot_portfolio
    deps:
    - data/laptop/malot/theorems
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/protocol.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/methods/malot/attempts.py
    - src/holdsup/methods/malot/checker.py
    - src/holdsup/methods/malot/portfolio.py
    - src/holdsup/methods/malot/problems.py
    - src/holdsup/methods/malot/recheck.py
    - src/holdsup/methods/malot/settings.py
    - src/holdsup/methods/malot/toolchain.py
    - src/holdsup/methods/malot/verdict.py
    - src/holdsup/methods/malot/worker_source.py
    - src/holdsup/methods/malot/workers.py
    - src/holdsup/studies/malot/lean.py
    - src/holdsup/studies/malot/params.py
    - src/holdsup/studies/malot/portfolio.py
    - src/holdsup/studies/malot/rows.py
    params:
    - malot.lean
    outs:
    - data/laptop/malot/portfolio
  malot_trials:
    matrix:
      seed: ${malot.seeds}
    cmd: python workflow/job.py laptop malot_trials@${item.seed}
    deps:
    - data/laptop/malot/theorems
    - data/laptop/malot/models/${item.seed}
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/conversations.py
    - src/holdsup/llm/decoding.py
    - src/holdsup/llm/fast_linear.py
    - src/holdsup/llm/identity.py
    - src/holdsup/llm/likelihood.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/local.py
    - src/holdsup/llm/protocol.py
    - src/holdsup/llm/roomy_cache.py
    - src/holdsup/llm/sampling.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/llm/thoughts.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/llm/tokens.py
    - src/holdsup/methods/malot/attempts.py
    - src/holdsup/methods/malot/checker.py
    - src/holdsup/methods/malot/loop.py
    - src/holdsup/methods/malot/problems.py
    - src/holdsup/methods/malot/recheck.py
    - src/holdsup/methods/malot/settings.py
    - src/holdsup/methods/malot/templates.py
    - src/holdsup/methods/malot/toolchain.py
    - src/holdsup/methods/malot/tree_search.py
    - src/holdsup/methods/malot/verdict.py
    - src/holdsup/methods/malot/worker_source.py
    - src/holdsup/methods/malot/workers.py
    - src/holdsup/studies/malot/lean.py
    - src/holdsup/studies/malot/params.py
    - src/holdsup/studies/malot/rows.py
    - src/holdsup/studies/malot/trials.py
    - src/holdsup/training/devices.py
    params:
    - malot.lean
    - malot.loop
    - malot.search
    - device
    outs:
    - data/laptop/malot/trials/${item.seed}
  malot_tables:
    cmd: python workflow/job.py laptop malot_tables
    deps:
    - data/laptop/malot/theorems
    - data/laptop/malot/models
    - data/laptop/malot/portfolio
    - data/laptop/malot/trials
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/protocol.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/methods/malot/attempts.py
    - src/holdsup/methods/malot/problems.py
    - src/holdsup/methods/malot/settings.py
    - src/holdsup/methods/malot/verdict.py
    - src/holdsup/studies/malot/families.py
    - src/holdsup/studies/malot/params.py
    - src/holdsup/studies/malot/tables.py
    params:
    - malot.data
    - malot.loop
    - malot.seeds
    outs:
    - results/laptop/malot/tables:
        cache: false
  malot_verdicts:
    cmd: python workflow/job.py laptop malot_verdicts
    deps:
    - results/laptop/malot/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/protocol.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/methods/malot/settings.py
    - src/holdsup/studies/malot/params.py
    - src/holdsup/studies/malot/summaries.py
    - src/holdsup/studies/malot/verdicts.py
    - src/holdsup/verdicts/claims.py
    - src/holdsup/verdicts/files.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/malot/verdicts:
        cache: false
  malot_figures:
    cmd: python workflow/job.py laptop malot_figures
    deps:
    - results/laptop/malot/tables
    - results/laptop/malot/verdicts
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/protocol.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/methods/malot/settings.py
    - src/holdsup/plots/gallery.py
    - src/holdsup/plots/style.py
    - src/holdsup/plots/tables.py
    - src/holdsup/studies/malot/figures.py
    - src/holdsup/studies/malot/params.py
    - src/holdsup/studies/malot/summaries.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/malot/figures
  robust_rl_models:
    cmd: python workflow/job.py laptop robust_rl_models
    deps:
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/arrays.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/robust_rl/archives.py
    - src/holdsup/methods/robust_rl/model.py
    - src/holdsup/methods/robust_rl/settings.py
    - src/holdsup/studies/robust_rl/models.py
    - src/holdsup/studies/robust_rl/params.py
    - src/holdsup/studies/robust_rl/plant.py
    - src/holdsup/studies/robust_rl/tasks.py
    params:
    - robust_rl.garnet
    - robust_rl.plant
    - robust_rl.seeds
    outs:
    - data/laptop/robust_rl/models
  robust_rl_reduction:
    cmd: python workflow/job.py laptop robust_rl_reduction
    deps:
    - data/laptop/robust_rl/models
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/arrays.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/robust_rl/archives.py
    - src/holdsup/methods/robust_rl/certificate.py
    - src/holdsup/methods/robust_rl/chains.py
    - src/holdsup/methods/robust_rl/discounted.py
    - src/holdsup/methods/robust_rl/inner.py
    - src/holdsup/methods/robust_rl/model.py
    - src/holdsup/methods/robust_rl/reduction.py
    - src/holdsup/methods/robust_rl/sampling.py
    - src/holdsup/methods/robust_rl/settings.py
    - src/holdsup/methods/robust_rl/uncertainty.py
    - src/holdsup/studies/robust_rl/models.py
    - src/holdsup/studies/robust_rl/params.py
    - src/holdsup/studies/robust_rl/plant.py
    - src/holdsup/studies/robust_rl/shifts.py
    - src/holdsup/studies/robust_rl/tabular.py
    - src/holdsup/studies/robust_rl/tasks.py
    params:
    - robust_rl.reduction
    - robust_rl.seeds
    outs:
    - data/laptop/robust_rl/reduction
  robust_rl_samples:
    cmd: python workflow/job.py laptop robust_rl_samples
    deps:
    - data/laptop/robust_rl/models
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/arrays.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/robust_rl/archives.py
    - src/holdsup/methods/robust_rl/certificate.py
    - src/holdsup/methods/robust_rl/chains.py
    - src/holdsup/methods/robust_rl/discounted.py
    - src/holdsup/methods/robust_rl/inner.py
    - src/holdsup/methods/robust_rl/model.py
    - src/holdsup/methods/robust_rl/reduction.py
    - src/holdsup/methods/robust_rl/sampling.py
    - src/holdsup/methods/robust_rl/settings.py
    - src/holdsup/methods/robust_rl/uncertainty.py
    - src/holdsup/studies/robust_rl/models.py
    - src/holdsup/studies/robust_rl/params.py
    - src/holdsup/studies/robust_rl/plant.py
    - src/holdsup/studies/robust_rl/shifts.py
    - src/holdsup/studies/robust_rl/tabular.py
    - src/holdsup/studies/robust_rl/tasks.py
    params:
    - robust_rl.samples
    - robust_rl.seeds
    outs:
    - data/laptop/robust_rl/samples
  robust_rl_shift:
    cmd: python workflow/job.py laptop robust_rl_shift
    deps:
    - data/laptop/robust_rl/models
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/arrays.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/robust_rl/archives.py
    - src/holdsup/methods/robust_rl/certificate.py
    - src/holdsup/methods/robust_rl/chains.py
    - src/holdsup/methods/robust_rl/discounted.py
    - src/holdsup/methods/robust_rl/inner.py
    - src/holdsup/methods/robust_rl/model.py
    - src/holdsup/methods/robust_rl/reduction.py
    - src/holdsup/methods/robust_rl/sampling.py
    - src/holdsup/methods/robust_rl/settings.py
    - src/holdsup/methods/robust_rl/uncertainty.py
    - src/holdsup/studies/robust_rl/models.py
    - src/holdsup/studies/robust_rl/params.py
    - src/holdsup/studies/robust_rl/plant.py
    - src/holdsup/studies/robust_rl/shifts.py
    - src/holdsup/studies/robust_rl/tabular.py
    - src/holdsup/studies/robust_rl/tasks.py
    params:
    - robust_rl.seeds
    - robust_rl.shift
    outs:
    - data/laptop/robust_rl/shift
  robust_rl_linear:
    cmd: python workflow/job.py laptop robust_rl_linear
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/robust_rl/actor_critic.py
    - src/holdsup/methods/robust_rl/certificate.py
    - src/holdsup/methods/robust_rl/chains.py
    - src/holdsup/methods/robust_rl/discounted.py
    - src/holdsup/methods/robust_rl/inner.py
    - src/holdsup/methods/robust_rl/model.py
    - src/holdsup/methods/robust_rl/reduction.py
    - src/holdsup/methods/robust_rl/settings.py
    - src/holdsup/methods/robust_rl/uncertainty.py
    - src/holdsup/studies/robust_rl/linear.py
    - src/holdsup/studies/robust_rl/params.py
    - src/holdsup/studies/robust_rl/plant.py
    - src/holdsup/studies/robust_rl/tasks.py
    params:
    - robust_rl.approximation
    - robust_rl.linear
    - robust_rl.plant
    - robust_rl.seeds
    outs:
    - data/laptop/robust_rl/linear
  robust_rl_neural:
    matrix:
      task: ${robust_rl.neural_tasks}
    cmd: python workflow/job.py laptop robust_rl_neural@${item.task}
    deps:
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/robust_rl/certificate.py
    - src/holdsup/methods/robust_rl/chains.py
    - src/holdsup/methods/robust_rl/discounted.py
    - src/holdsup/methods/robust_rl/inner.py
    - src/holdsup/methods/robust_rl/model.py
    - src/holdsup/methods/robust_rl/neural.py
    - src/holdsup/methods/robust_rl/reduction.py
    - src/holdsup/methods/robust_rl/settings.py
    - src/holdsup/methods/robust_rl/uncertainty.py
    - src/holdsup/studies/robust_rl/networks.py
    - src/holdsup/studies/robust_rl/params.py
    - src/holdsup/studies/robust_rl/plant.py
    - src/holdsup/studies/robust_rl/tasks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/weights.py
    params:
    - robust_rl.approximation
    - robust_rl.neural
    - robust_rl.plant
    - robust_rl.seeds
    - device
    outs:
    - data/laptop/robust_rl/neural/${item.task}
  robust_rl_scores:
    cmd: python workflow/job.py laptop robust_rl_scores
    deps:
    - data/laptop/robust_rl/models
    - data/laptop/robust_rl/reduction
    - data/laptop/robust_rl/samples
    - data/laptop/robust_rl/shift
    - data/laptop/robust_rl/linear
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/arrays.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/robust_rl/archives.py
    - src/holdsup/methods/robust_rl/certificate.py
    - src/holdsup/methods/robust_rl/chains.py
    - src/holdsup/methods/robust_rl/discounted.py
    - src/holdsup/methods/robust_rl/inner.py
    - src/holdsup/methods/robust_rl/model.py
    - src/holdsup/methods/robust_rl/reduction.py
    - src/holdsup/methods/robust_rl/settings.py
    - src/holdsup/methods/robust_rl/uncertainty.py
    - src/holdsup/studies/robust_rl/models.py
    - src/holdsup/studies/robust_rl/params.py
    - src/holdsup/studies/robust_rl/plant.py
    - src/holdsup/studies/robust_rl/scores.py
    - src/holdsup/studies/robust_rl/shifts.py
    - src/holdsup/studies/robust_rl/tasks.py
    outs:
    - data/laptop/robust_rl/scores
  robust_rl_neural_scores:
    cmd: python workflow/job.py laptop robust_rl_neural_scores
    deps:
    - data/laptop/robust_rl/neural
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/robust_rl/certificate.py
    - src/holdsup/methods/robust_rl/chains.py
    - src/holdsup/methods/robust_rl/discounted.py
    - src/holdsup/methods/robust_rl/inner.py
    - src/holdsup/methods/robust_rl/model.py
    - src/holdsup/methods/robust_rl/neural.py
    - src/holdsup/methods/robust_rl/reduction.py
    - src/holdsup/methods/robust_rl/settings.py
    - src/holdsup/methods/robust_rl/uncertainty.py
    - src/holdsup/studies/robust_rl/networks.py
    - src/holdsup/studies/robust_rl/params.py
    - src/holdsup/studies/robust_rl/plant.py
    - src/holdsup/studies/robust_rl/tasks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/weights.py
    params:
    - robust_rl.approximation
    - robust_rl.neural
    - robust_rl.neural_tasks
    - robust_rl.plant
    - robust_rl.seeds
    outs:
    - data/laptop/robust_rl/neural_scores
  robust_rl_tables:
    cmd: python workflow/job.py laptop robust_rl_tables
    deps:
    - data/laptop/robust_rl/scores
    - data/laptop/robust_rl/neural_scores
    - src/holdsup/core/errors.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/robust_rl/settings.py
    - src/holdsup/studies/robust_rl/params.py
    - src/holdsup/studies/robust_rl/tables.py
    outs:
    - results/laptop/robust_rl/tables:
        cache: false
  robust_rl_verdicts:
    cmd: python workflow/job.py laptop robust_rl_verdicts
    deps:
    - results/laptop/robust_rl/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/robust_rl/settings.py
    - src/holdsup/studies/robust_rl/params.py
    - src/holdsup/studies/robust_rl/summaries.py
    - src/holdsup/studies/robust_rl/verdicts.py
    - src/holdsup/verdicts/claims.py
    - src/holdsup/verdicts/files.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/robust_rl/verdicts:
        cache: false
  robust_rl_figures:
    cmd: python workflow/job.py laptop robust_rl_figures
    deps:
    - results/laptop/robust_rl/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/robust_rl/settings.py
    - src/holdsup/plots/gallery.py
    - src/holdsup/plots/style.py
    - src/holdsup/plots/tables.py
    - src/holdsup/studies/robust_rl/figures.py
    - src/holdsup/studies/robust_rl/params.py
    - src/holdsup/studies/robust_rl/summaries.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/robust_rl/figures
  sgd_time_samples:
    cmd: python workflow/job.py laptop sgd_time_samples
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sgd_time/examples.py
    - src/holdsup/methods/sgd_time/kernels.py
    - src/holdsup/methods/sgd_time/losses.py
    - src/holdsup/methods/sgd_time/noise.py
    - src/holdsup/methods/sgd_time/parsing.py
    - src/holdsup/methods/sgd_time/program.py
    - src/holdsup/methods/sgd_time/symbolic.py
    - src/holdsup/methods/sgd_time/tilting.py
    - src/holdsup/studies/sgd_time/cases.py
    - src/holdsup/studies/sgd_time/params.py
    - src/holdsup/studies/sgd_time/samples.py
    outs:
    - data/laptop/sgd_time/samples
  sgd_time_predict:
    cmd: python workflow/job.py laptop sgd_time_predict
    deps:
    - data/laptop/sgd_time/samples
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sgd_time/action.py
    - src/holdsup/methods/sgd_time/analysis.py
    - src/holdsup/methods/sgd_time/box.py
    - src/holdsup/methods/sgd_time/critical.py
    - src/holdsup/methods/sgd_time/energy.py
    - src/holdsup/methods/sgd_time/exact.py
    - src/holdsup/methods/sgd_time/examples.py
    - src/holdsup/methods/sgd_time/flow.py
    - src/holdsup/methods/sgd_time/forest.py
    - src/holdsup/methods/sgd_time/graph.py
    - src/holdsup/methods/sgd_time/hitting_times.py
    - src/holdsup/methods/sgd_time/kernels.py
    - src/holdsup/methods/sgd_time/kramers.py
    - src/holdsup/methods/sgd_time/losses.py
    - src/holdsup/methods/sgd_time/network.py
    - src/holdsup/methods/sgd_time/noise.py
    - src/holdsup/methods/sgd_time/parsing.py
    - src/holdsup/methods/sgd_time/program.py
    - src/holdsup/methods/sgd_time/scene.py
    - src/holdsup/methods/sgd_time/simulation.py
    - src/holdsup/methods/sgd_time/symbolic.py
    - src/holdsup/methods/sgd_time/tilting.py
    - src/holdsup/methods/sgd_time/torch_loss.py
    - src/holdsup/studies/sgd_time/cases.py
    - src/holdsup/studies/sgd_time/params.py
    - src/holdsup/studies/sgd_time/predict.py
    - src/holdsup/training/devices.py
    params:
    - sgd_time.steps
    - device
    outs:
    - data/laptop/sgd_time/predict
  sgd_time_runs:
    matrix:
      group:
      - camel
      - surfaces
      - noise
      - depth
    cmd: python workflow/job.py laptop sgd_time_runs@${item.group}
    deps:
    - data/laptop/sgd_time/samples
    - data/laptop/sgd_time/predict
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sgd_time/box.py
    - src/holdsup/methods/sgd_time/examples.py
    - src/holdsup/methods/sgd_time/hitting_times.py
    - src/holdsup/methods/sgd_time/kernels.py
    - src/holdsup/methods/sgd_time/losses.py
    - src/holdsup/methods/sgd_time/noise.py
    - src/holdsup/methods/sgd_time/parsing.py
    - src/holdsup/methods/sgd_time/program.py
    - src/holdsup/methods/sgd_time/simulation.py
    - src/holdsup/methods/sgd_time/symbolic.py
    - src/holdsup/methods/sgd_time/tilting.py
    - src/holdsup/studies/sgd_time/cases.py
    - src/holdsup/studies/sgd_time/params.py
    - src/holdsup/studies/sgd_time/runs.py
    params:
    - sgd_time.runs
    - sgd_time.seeds
    outs:
    - data/laptop/sgd_time/runs/${item.group}
  sgd_time_solve:
    cmd: python workflow/job.py laptop sgd_time_solve
    deps:
    - data/laptop/sgd_time/samples
    - data/laptop/sgd_time/predict
    - src/holdsup/core/errors.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sgd_time/box.py
    - src/holdsup/methods/sgd_time/exact.py
    - src/holdsup/methods/sgd_time/examples.py
    - src/holdsup/methods/sgd_time/kernels.py
    - src/holdsup/methods/sgd_time/losses.py
    - src/holdsup/methods/sgd_time/noise.py
    - src/holdsup/methods/sgd_time/parsing.py
    - src/holdsup/methods/sgd_time/program.py
    - src/holdsup/methods/sgd_time/symbolic.py
    - src/holdsup/methods/sgd_time/tilting.py
    - src/holdsup/studies/sgd_time/cases.py
    - src/holdsup/studies/sgd_time/params.py
    - src/holdsup/studies/sgd_time/solve.py
    params:
    - sgd_time.steps
    outs:
    - data/laptop/sgd_time/solve
  sgd_time_tables:
    cmd: python workflow/job.py laptop sgd_time_tables
    deps:
    - data/laptop/sgd_time/predict
    - data/laptop/sgd_time/runs
    - data/laptop/sgd_time/solve
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sgd_time/hitting_times.py
    - src/holdsup/studies/sgd_time/params.py
    - src/holdsup/studies/sgd_time/tables.py
    outs:
    - results/laptop/sgd_time/tables:
        cache: false
  sgd_time_verdicts:
    cmd: python workflow/job.py laptop sgd_time_verdicts
    deps:
    - results/laptop/sgd_time/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sgd_time/examples.py
    - src/holdsup/methods/sgd_time/hitting_times.py
    - src/holdsup/methods/sgd_time/kernels.py
    - src/holdsup/methods/sgd_time/losses.py
    - src/holdsup/methods/sgd_time/noise.py
    - src/holdsup/methods/sgd_time/parsing.py
    - src/holdsup/methods/sgd_time/program.py
    - src/holdsup/methods/sgd_time/symbolic.py
    - src/holdsup/methods/sgd_time/tilting.py
    - src/holdsup/studies/sgd_time/cases.py
    - src/holdsup/studies/sgd_time/params.py
    - src/holdsup/studies/sgd_time/summaries.py
    - src/holdsup/studies/sgd_time/verdicts.py
    - src/holdsup/verdicts/claims.py
    - src/holdsup/verdicts/files.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/sgd_time/verdicts:
        cache: false
  sgd_time_figures:
    cmd: python workflow/job.py laptop sgd_time_figures
    deps:
    - results/laptop/sgd_time/tables
    - results/laptop/sgd_time/verdicts
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sgd_time/action.py
    - src/holdsup/methods/sgd_time/analysis.py
    - src/holdsup/methods/sgd_time/box.py
    - src/holdsup/methods/sgd_time/critical.py
    - src/holdsup/methods/sgd_time/energy.py
    - src/holdsup/methods/sgd_time/exact.py
    - src/holdsup/methods/sgd_time/examples.py
    - src/holdsup/methods/sgd_time/flow.py
    - src/holdsup/methods/sgd_time/forest.py
    - src/holdsup/methods/sgd_time/graph.py
    - src/holdsup/methods/sgd_time/hitting_times.py
    - src/holdsup/methods/sgd_time/kernels.py
    - src/holdsup/methods/sgd_time/kramers.py
    - src/holdsup/methods/sgd_time/losses.py
    - src/holdsup/methods/sgd_time/noise.py
    - src/holdsup/methods/sgd_time/parsing.py
    - src/holdsup/methods/sgd_time/picture.py
    - src/holdsup/methods/sgd_time/program.py
    - src/holdsup/methods/sgd_time/scene.py
    - src/holdsup/methods/sgd_time/simulation.py
    - src/holdsup/methods/sgd_time/symbolic.py
    - src/holdsup/methods/sgd_time/tilting.py
    - src/holdsup/plots/gallery.py
    - src/holdsup/plots/style.py
    - src/holdsup/plots/tables.py
    - src/holdsup/studies/sgd_time/cases.py
    - src/holdsup/studies/sgd_time/charts.py
    - src/holdsup/studies/sgd_time/figures.py
    - src/holdsup/studies/sgd_time/params.py
    - src/holdsup/studies/sgd_time/summaries.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/sgd_time/figures
  sgld_samples:
    cmd: python workflow/job.py laptop sgld_samples
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/studies/sgld/landscapes.py
    - src/holdsup/studies/sgld/params.py
    - src/holdsup/studies/sgld/samples.py
    params:
    - sgld.generalization
    - sgld.plateau
    - sgld.seeds
    outs:
    - data/laptop/sgld/samples
  sgld_neighbours:
    cmd: python workflow/job.py laptop sgld_neighbours
    deps:
    - data/laptop/sgld/samples
    - src/holdsup/core/errors.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sgld/checks.py
    - src/holdsup/methods/sgld/conversions.py
    - src/holdsup/methods/sgld/divergences.py
    - src/holdsup/methods/sgld/grid.py
    - src/holdsup/methods/sgld/isoperimetry.py
    - src/holdsup/studies/sgld/landscapes.py
    - src/holdsup/studies/sgld/neighbours.py
    - src/holdsup/studies/sgld/params.py
    - src/holdsup/studies/sgld/sampling.py
    params:
    - sgld.plateau
    outs:
    - data/laptop/sgld/neighbours
  sgld_tails:
    cmd: python workflow/job.py laptop sgld_tails
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sgld/checks.py
    - src/holdsup/methods/sgld/conversions.py
    - src/holdsup/methods/sgld/divergences.py
    - src/holdsup/methods/sgld/grid.py
    - src/holdsup/studies/sgld/landscapes.py
    - src/holdsup/studies/sgld/params.py
    - src/holdsup/studies/sgld/plane.py
    - src/holdsup/studies/sgld/tails.py
    params:
    - sgld.tails
    outs:
    - data/laptop/sgld/tails
  sgld_redraws:
    cmd: python workflow/job.py laptop sgld_redraws
    deps:
    - data/laptop/sgld/samples
    - src/holdsup/core/errors.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sgld/checks.py
    - src/holdsup/methods/sgld/conversions.py
    - src/holdsup/methods/sgld/divergences.py
    - src/holdsup/methods/sgld/grid.py
    - src/holdsup/studies/sgld/landscapes.py
    - src/holdsup/studies/sgld/params.py
    - src/holdsup/studies/sgld/redraws.py
    - src/holdsup/studies/sgld/sampling.py
    params:
    - sgld.generalization
    outs:
    - data/laptop/sgld/redraws
  sgld_classifiers:
    cmd: python workflow/job.py laptop sgld_classifiers
    deps:
    - data/laptop/sgld/samples
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sgld/accountant.py
    - src/holdsup/methods/sgld/calculator.py
    - src/holdsup/methods/sgld/checks.py
    - src/holdsup/methods/sgld/clipping.py
    - src/holdsup/methods/sgld/conversions.py
    - src/holdsup/methods/sgld/divergences.py
    - src/holdsup/methods/sgld/guarantees.py
    - src/holdsup/methods/sgld/isoperimetry.py
    - src/holdsup/methods/sgld/optimizer.py
    - src/holdsup/methods/sgld/routes.py
    - src/holdsup/methods/sgld/training.py
    - src/holdsup/studies/sgld/classifiers.py
    - src/holdsup/studies/sgld/landscapes.py
    - src/holdsup/studies/sgld/params.py
    - src/holdsup/training/devices.py
    params:
    - sgld.private
    - device
    outs:
    - data/laptop/sgld/classifiers
  sgld_bounds:
    cmd: python workflow/job.py laptop sgld_bounds
    deps:
    - data/laptop/sgld/neighbours
    - data/laptop/sgld/redraws
    - src/holdsup/core/errors.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sgld/conversions.py
    - src/holdsup/methods/sgld/divergences.py
    - src/holdsup/methods/sgld/isoperimetry.py
    - src/holdsup/studies/sgld/bounds.py
    - src/holdsup/studies/sgld/landscapes.py
    - src/holdsup/studies/sgld/params.py
    params:
    - sgld.plateau
    outs:
    - data/laptop/sgld/bounds
  sgld_scores:
    cmd: python workflow/job.py laptop sgld_scores
    deps:
    - data/laptop/sgld/samples
    - data/laptop/sgld/classifiers
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sgld/accountant.py
    - src/holdsup/methods/sgld/calculator.py
    - src/holdsup/methods/sgld/checks.py
    - src/holdsup/methods/sgld/clipping.py
    - src/holdsup/methods/sgld/conversions.py
    - src/holdsup/methods/sgld/divergences.py
    - src/holdsup/methods/sgld/guarantees.py
    - src/holdsup/methods/sgld/isoperimetry.py
    - src/holdsup/methods/sgld/optimizer.py
    - src/holdsup/methods/sgld/routes.py
    - src/holdsup/methods/sgld/training.py
    - src/holdsup/studies/sgld/params.py
    - src/holdsup/studies/sgld/scores.py
    - src/holdsup/training/devices.py
    outs:
    - data/laptop/sgld/scores
  sgld_tables:
    cmd: python workflow/job.py laptop sgld_tables
    deps:
    - data/laptop/sgld/tails
    - data/laptop/sgld/bounds
    - data/laptop/sgld/scores
    - src/holdsup/core/errors.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/studies/sgld/params.py
    - src/holdsup/studies/sgld/sampling.py
    - src/holdsup/studies/sgld/tables.py
    outs:
    - results/laptop/sgld/tables:
        cache: false
  sgld_verdicts:
    cmd: python workflow/job.py laptop sgld_verdicts
    deps:
    - results/laptop/sgld/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/studies/sgld/landscapes.py
    - src/holdsup/studies/sgld/params.py
    - src/holdsup/studies/sgld/verdicts.py
    - src/holdsup/verdicts/claims.py
    - src/holdsup/verdicts/files.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/sgld/verdicts:
        cache: false
  sgld_figures:
    cmd: python workflow/job.py laptop sgld_figures
    deps:
    - results/laptop/sgld/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sgld/accountant.py
    - src/holdsup/methods/sgld/checks.py
    - src/holdsup/methods/sgld/conversions.py
    - src/holdsup/methods/sgld/divergences.py
    - src/holdsup/methods/sgld/guarantees.py
    - src/holdsup/methods/sgld/isoperimetry.py
    - src/holdsup/methods/sgld/routes.py
    - src/holdsup/plots/gallery.py
    - src/holdsup/plots/style.py
    - src/holdsup/plots/tables.py
    - src/holdsup/studies/sgld/figures.py
    - src/holdsup/studies/sgld/landscapes.py
    - src/holdsup/studies/sgld/params.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/sgld/figures
  sortformer_voices:
    cmd: python workflow/job.py laptop sortformer_voices
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/download.py
    - src/holdsup/datasets/hub.py
    - src/holdsup/datasets/speech.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sortformer/clips.py
    - src/holdsup/methods/sortformer/settings.py
    - src/holdsup/studies/sortformer/digits.py
    - src/holdsup/studies/sortformer/librispeech.py
    - src/holdsup/studies/sortformer/params.py
    - src/holdsup/studies/sortformer/voices.py
    params:
    - sortformer.voices
    outs:
    - data/laptop/sortformer/voices
  sortformer_front_end:
    cmd: python workflow/job.py laptop sortformer_front_end
    deps:
    - data/laptop/sortformer/voices
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/folders.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/audio_spans.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/segments.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/methods/sortformer/activity.py
    - src/holdsup/methods/sortformer/backbone.py
    - src/holdsup/methods/sortformer/clips.py
    - src/holdsup/methods/sortformer/corpus.py
    - src/holdsup/methods/sortformer/der.py
    - src/holdsup/methods/sortformer/diarizer.py
    - src/holdsup/methods/sortformer/encoder.py
    - src/holdsup/methods/sortformer/examples.py
    - src/holdsup/methods/sortformer/fitting.py
    - src/holdsup/methods/sortformer/front_end.py
    - src/holdsup/methods/sortformer/kernels.py
    - src/holdsup/methods/sortformer/losses.py
    - src/holdsup/methods/sortformer/manifest.py
    - src/holdsup/methods/sortformer/mixtures.py
    - src/holdsup/methods/sortformer/pretraining.py
    - src/holdsup/methods/sortformer/recognizer.py
    - src/holdsup/methods/sortformer/settings.py
    - src/holdsup/methods/sortformer/small_backbone.py
    - src/holdsup/methods/sortformer/storage.py
    - src/holdsup/methods/sortformer/transcripts.py
    - src/holdsup/methods/sortformer/whisper_backbone.py
    - src/holdsup/studies/sortformer/inputs.py
    - src/holdsup/studies/sortformer/params.py
    - src/holdsup/studies/sortformer/training.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - sortformer.diarizer
    - sortformer.mixtures
    - device
    - processes
    outs:
    - data/laptop/sortformer/front_end
  sortformer_plain_recognizer:
    cmd: python workflow/job.py laptop sortformer_plain_recognizer
    deps:
    - data/laptop/sortformer/voices
    - data/laptop/sortformer/front_end
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/folders.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/audio_spans.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/segments.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/methods/sortformer/activity.py
    - src/holdsup/methods/sortformer/backbone.py
    - src/holdsup/methods/sortformer/clips.py
    - src/holdsup/methods/sortformer/corpus.py
    - src/holdsup/methods/sortformer/der.py
    - src/holdsup/methods/sortformer/diarizer.py
    - src/holdsup/methods/sortformer/encoder.py
    - src/holdsup/methods/sortformer/examples.py
    - src/holdsup/methods/sortformer/fitting.py
    - src/holdsup/methods/sortformer/front_end.py
    - src/holdsup/methods/sortformer/kernels.py
    - src/holdsup/methods/sortformer/losses.py
    - src/holdsup/methods/sortformer/manifest.py
    - src/holdsup/methods/sortformer/mixtures.py
    - src/holdsup/methods/sortformer/pretraining.py
    - src/holdsup/methods/sortformer/recognizer.py
    - src/holdsup/methods/sortformer/settings.py
    - src/holdsup/methods/sortformer/small_backbone.py
    - src/holdsup/methods/sortformer/storage.py
    - src/holdsup/methods/sortformer/transcripts.py
    - src/holdsup/methods/sortformer/whisper_backbone.py
    - src/holdsup/studies/sortformer/inputs.py
    - src/holdsup/studies/sortformer/params.py
    - src/holdsup/studies/sortformer/training.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - sortformer.diarizer
    - sortformer.mixtures
    - sortformer.plain_training
    - sortformer.recognizer
    - device
    outs:
    - data/laptop/sortformer/plain_recognizer
  sortformer_diarizers:
    matrix:
      seed: ${sortformer.seeds}
    cmd: python workflow/job.py laptop sortformer_diarizers@${item.seed}
    deps:
    - data/laptop/sortformer/voices
    - data/laptop/sortformer/front_end
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/folders.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/audio_spans.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/segments.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/methods/sortformer/activity.py
    - src/holdsup/methods/sortformer/backbone.py
    - src/holdsup/methods/sortformer/clips.py
    - src/holdsup/methods/sortformer/corpus.py
    - src/holdsup/methods/sortformer/der.py
    - src/holdsup/methods/sortformer/diarizer.py
    - src/holdsup/methods/sortformer/encoder.py
    - src/holdsup/methods/sortformer/examples.py
    - src/holdsup/methods/sortformer/fitting.py
    - src/holdsup/methods/sortformer/front_end.py
    - src/holdsup/methods/sortformer/kernels.py
    - src/holdsup/methods/sortformer/losses.py
    - src/holdsup/methods/sortformer/manifest.py
    - src/holdsup/methods/sortformer/mixtures.py
    - src/holdsup/methods/sortformer/pretraining.py
    - src/holdsup/methods/sortformer/recognizer.py
    - src/holdsup/methods/sortformer/settings.py
    - src/holdsup/methods/sortformer/small_backbone.py
    - src/holdsup/methods/sortformer/storage.py
    - src/holdsup/methods/sortformer/transcripts.py
    - src/holdsup/methods/sortformer/whisper_backbone.py
    - src/holdsup/studies/sortformer/inputs.py
    - src/holdsup/studies/sortformer/params.py
    - src/holdsup/studies/sortformer/training.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - sortformer.diarizer
    - sortformer.mixtures
    - sortformer.real
    - device
    - processes
    outs:
    - data/laptop/sortformer/diarizers/${item.seed}
  sortformer_recognizers:
    matrix:
      seed: ${sortformer.seeds}
    cmd: python workflow/job.py laptop sortformer_recognizers@${item.seed}
    deps:
    - data/laptop/sortformer/voices
    - data/laptop/sortformer/plain_recognizer
    - data/laptop/sortformer/diarizers/${item.seed}
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/folders.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/audio_spans.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/segments.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/methods/sortformer/activity.py
    - src/holdsup/methods/sortformer/backbone.py
    - src/holdsup/methods/sortformer/clips.py
    - src/holdsup/methods/sortformer/corpus.py
    - src/holdsup/methods/sortformer/der.py
    - src/holdsup/methods/sortformer/diarizer.py
    - src/holdsup/methods/sortformer/encoder.py
    - src/holdsup/methods/sortformer/examples.py
    - src/holdsup/methods/sortformer/fitting.py
    - src/holdsup/methods/sortformer/front_end.py
    - src/holdsup/methods/sortformer/kernels.py
    - src/holdsup/methods/sortformer/losses.py
    - src/holdsup/methods/sortformer/manifest.py
    - src/holdsup/methods/sortformer/mixtures.py
    - src/holdsup/methods/sortformer/pretraining.py
    - src/holdsup/methods/sortformer/recognizer.py
    - src/holdsup/methods/sortformer/settings.py
    - src/holdsup/methods/sortformer/small_backbone.py
    - src/holdsup/methods/sortformer/storage.py
    - src/holdsup/methods/sortformer/transcripts.py
    - src/holdsup/methods/sortformer/whisper_backbone.py
    - src/holdsup/studies/sortformer/inputs.py
    - src/holdsup/studies/sortformer/params.py
    - src/holdsup/studies/sortformer/training.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - sortformer.mixtures
    - sortformer.recognizer
    - device
    - processes
    outs:
    - data/laptop/sortformer/recognizers/${item.seed}
  sortformer_evaluate:
    cmd: python workflow/job.py laptop sortformer_evaluate
    deps:
    - data/laptop/sortformer/voices
    - data/laptop/sortformer/diarizers
    - data/laptop/sortformer/recognizers
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/folders.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/audio_spans.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/segments.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/methods/sortformer/activity.py
    - src/holdsup/methods/sortformer/backbone.py
    - src/holdsup/methods/sortformer/clips.py
    - src/holdsup/methods/sortformer/corpus.py
    - src/holdsup/methods/sortformer/cpwer.py
    - src/holdsup/methods/sortformer/der.py
    - src/holdsup/methods/sortformer/diarizer.py
    - src/holdsup/methods/sortformer/encoder.py
    - src/holdsup/methods/sortformer/examples.py
    - src/holdsup/methods/sortformer/fitting.py
    - src/holdsup/methods/sortformer/front_end.py
    - src/holdsup/methods/sortformer/kernels.py
    - src/holdsup/methods/sortformer/losses.py
    - src/holdsup/methods/sortformer/manifest.py
    - src/holdsup/methods/sortformer/mixtures.py
    - src/holdsup/methods/sortformer/recognizer.py
    - src/holdsup/methods/sortformer/settings.py
    - src/holdsup/methods/sortformer/small_backbone.py
    - src/holdsup/methods/sortformer/stitching.py
    - src/holdsup/methods/sortformer/storage.py
    - src/holdsup/methods/sortformer/transcripts.py
    - src/holdsup/methods/sortformer/whisper_backbone.py
    - src/holdsup/studies/sortformer/baselines.py
    - src/holdsup/studies/sortformer/evaluation.py
    - src/holdsup/studies/sortformer/inputs.py
    - src/holdsup/studies/sortformer/params.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - sortformer.evaluation
    - sortformer.mixtures
    - sortformer.real
    - sortformer.seeds
    - device
    outs:
    - data/laptop/sortformer/evaluate
  sortformer_tables:
    cmd: python workflow/job.py laptop sortformer_tables
    deps:
    - data/laptop/sortformer/diarizers
    - data/laptop/sortformer/recognizers
    - data/laptop/sortformer/evaluate
    - src/holdsup/core/errors.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sortformer/settings.py
    - src/holdsup/studies/sortformer/params.py
    - src/holdsup/studies/sortformer/tables.py
    params:
    - sortformer.seeds
    outs:
    - results/laptop/sortformer/tables:
        cache: false
  sortformer_verdicts:
    cmd: python workflow/job.py laptop sortformer_verdicts
    deps:
    - results/laptop/sortformer/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sortformer/settings.py
    - src/holdsup/studies/sortformer/params.py
    - src/holdsup/studies/sortformer/summaries.py
    - src/holdsup/studies/sortformer/verdicts.py
    - src/holdsup/verdicts/claims.py
    - src/holdsup/verdicts/files.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/sortformer/verdicts:
        cache: false
  sortformer_figures:
    cmd: python workflow/job.py laptop sortformer_figures
    deps:
    - results/laptop/sortformer/tables
    - results/laptop/sortformer/verdicts
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/segments.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sortformer/examples.py
    - src/holdsup/methods/sortformer/settings.py
    - src/holdsup/methods/sortformer/timeline.py
    - src/holdsup/plots/gallery.py
    - src/holdsup/plots/style.py
    - src/holdsup/plots/tables.py
    - src/holdsup/studies/sortformer/figures.py
    - src/holdsup/studies/sortformer/params.py
    - src/holdsup/studies/sortformer/summaries.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/sortformer/figures
  sparse_iht_inputs:
    cmd: python workflow/job.py laptop sparse_iht_inputs
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/datasets/packaged.py
    - src/holdsup/io/labels.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/table_dates.py
    - src/holdsup/io/table_delimited.py
    - src/holdsup/io/table_grid.py
    - src/holdsup/io/table_header.py
    - src/holdsup/io/table_layout.py
    - src/holdsup/io/table_margins.py
    - src/holdsup/io/table_numbers.py
    - src/holdsup/io/table_parquet.py
    - src/holdsup/io/table_types.py
    - src/holdsup/io/table_workbook.py
    - src/holdsup/io/tables.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sparse_iht/prices.py
    - src/holdsup/methods/sparse_iht/table_input.py
    - src/holdsup/studies/sparse_iht/inputs.py
    - src/holdsup/studies/sparse_iht/params.py
    - src/holdsup/studies/sparse_iht/windows.py
    params:
    - sparse_iht.classes
    - sparse_iht.tracking
    outs:
    - data/laptop/sparse_iht/inputs
  sparse_iht_sweep:
    cmd: python workflow/job.py laptop sparse_iht_sweep
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sparse_iht/algorithms.py
    - src/holdsup/methods/sparse_iht/constraints.py
    - src/holdsup/methods/sparse_iht/guarantees.py
    - src/holdsup/methods/sparse_iht/limits.py
    - src/holdsup/methods/sparse_iht/objectives.py
    - src/holdsup/methods/sparse_iht/regions.py
    - src/holdsup/methods/sparse_iht/simplex.py
    - src/holdsup/methods/sparse_iht/thresholding.py
    - src/holdsup/methods/sparse_iht/user_projection.py
    - src/holdsup/studies/sparse_iht/audit.py
    - src/holdsup/studies/sparse_iht/params.py
    - src/holdsup/studies/sparse_iht/separable.py
    - src/holdsup/studies/sparse_iht/sweep.py
    params:
    - sparse_iht.seeds
    - sparse_iht.trade_off
    outs:
    - data/laptop/sparse_iht/sweep
  sparse_iht_finite_sum:
    cmd: python workflow/job.py laptop sparse_iht_finite_sum
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sparse_iht/algorithms.py
    - src/holdsup/methods/sparse_iht/constraints.py
    - src/holdsup/methods/sparse_iht/guarantees.py
    - src/holdsup/methods/sparse_iht/limits.py
    - src/holdsup/methods/sparse_iht/objectives.py
    - src/holdsup/methods/sparse_iht/regions.py
    - src/holdsup/methods/sparse_iht/simplex.py
    - src/holdsup/methods/sparse_iht/thresholding.py
    - src/holdsup/methods/sparse_iht/user_projection.py
    - src/holdsup/studies/sparse_iht/audit.py
    - src/holdsup/studies/sparse_iht/finite_sum.py
    - src/holdsup/studies/sparse_iht/params.py
    - src/holdsup/studies/sparse_iht/separable.py
    params:
    - sparse_iht.finite_sum
    - sparse_iht.seeds
    outs:
    - data/laptop/sparse_iht/finite_sum
  sparse_iht_trackers:
    cmd: python workflow/job.py laptop sparse_iht_trackers
    deps:
    - data/laptop/sparse_iht/inputs
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sparse_iht/algorithms.py
    - src/holdsup/methods/sparse_iht/constraints.py
    - src/holdsup/methods/sparse_iht/convex.py
    - src/holdsup/methods/sparse_iht/design.py
    - src/holdsup/methods/sparse_iht/least_squares.py
    - src/holdsup/methods/sparse_iht/limits.py
    - src/holdsup/methods/sparse_iht/objectives.py
    - src/holdsup/methods/sparse_iht/regions.py
    - src/holdsup/methods/sparse_iht/search.py
    - src/holdsup/methods/sparse_iht/simplex.py
    - src/holdsup/methods/sparse_iht/subproblems.py
    - src/holdsup/methods/sparse_iht/swaps.py
    - src/holdsup/methods/sparse_iht/thresholding.py
    - src/holdsup/methods/sparse_iht/user_projection.py
    - src/holdsup/studies/sparse_iht/audit.py
    - src/holdsup/studies/sparse_iht/params.py
    - src/holdsup/studies/sparse_iht/trackers.py
    - src/holdsup/studies/sparse_iht/windows.py
    params:
    - sparse_iht.tracking
    outs:
    - data/laptop/sparse_iht/trackers
  sparse_iht_classifiers:
    cmd: python workflow/job.py laptop sparse_iht_classifiers
    deps:
    - data/laptop/sparse_iht/inputs
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/packaged.py
    - src/holdsup/io/labels.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/table_dates.py
    - src/holdsup/io/table_delimited.py
    - src/holdsup/io/table_grid.py
    - src/holdsup/io/table_header.py
    - src/holdsup/io/table_layout.py
    - src/holdsup/io/table_margins.py
    - src/holdsup/io/table_numbers.py
    - src/holdsup/io/table_parquet.py
    - src/holdsup/io/table_types.py
    - src/holdsup/io/table_workbook.py
    - src/holdsup/io/tables.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sparse_iht/algorithms.py
    - src/holdsup/methods/sparse_iht/constraints.py
    - src/holdsup/methods/sparse_iht/convex.py
    - src/holdsup/methods/sparse_iht/design.py
    - src/holdsup/methods/sparse_iht/limits.py
    - src/holdsup/methods/sparse_iht/logistic.py
    - src/holdsup/methods/sparse_iht/objectives.py
    - src/holdsup/methods/sparse_iht/prices.py
    - src/holdsup/methods/sparse_iht/regions.py
    - src/holdsup/methods/sparse_iht/simplex.py
    - src/holdsup/methods/sparse_iht/subproblems.py
    - src/holdsup/methods/sparse_iht/table_input.py
    - src/holdsup/methods/sparse_iht/thresholding.py
    - src/holdsup/methods/sparse_iht/user_projection.py
    - src/holdsup/studies/sparse_iht/audit.py
    - src/holdsup/studies/sparse_iht/classifiers.py
    - src/holdsup/studies/sparse_iht/inputs.py
    - src/holdsup/studies/sparse_iht/params.py
    - src/holdsup/studies/sparse_iht/windows.py
    params:
    - sparse_iht.classes
    - sparse_iht.seeds
    outs:
    - data/laptop/sparse_iht/classifiers
  sparse_iht_black_box:
    cmd: python workflow/job.py laptop sparse_iht_black_box
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sparse_iht/algorithms.py
    - src/holdsup/methods/sparse_iht/constraints.py
    - src/holdsup/methods/sparse_iht/limits.py
    - src/holdsup/methods/sparse_iht/objectives.py
    - src/holdsup/methods/sparse_iht/regions.py
    - src/holdsup/methods/sparse_iht/simplex.py
    - src/holdsup/methods/sparse_iht/thresholding.py
    - src/holdsup/methods/sparse_iht/user_projection.py
    - src/holdsup/studies/sparse_iht/audit.py
    - src/holdsup/studies/sparse_iht/black_box.py
    - src/holdsup/studies/sparse_iht/params.py
    - src/holdsup/studies/sparse_iht/separable.py
    params:
    - sparse_iht.black_box
    - sparse_iht.seeds
    outs:
    - data/laptop/sparse_iht/black_box
  sparse_iht_lemmas:
    cmd: python workflow/job.py laptop sparse_iht_lemmas
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/sparse_iht/constraints.py
    - src/holdsup/methods/sparse_iht/limits.py
    - src/holdsup/methods/sparse_iht/projection.py
    - src/holdsup/methods/sparse_iht/regions.py
    - src/holdsup/methods/sparse_iht/simplex.py
    - src/holdsup/methods/sparse_iht/thresholding.py
    - src/holdsup/methods/sparse_iht/user_projection.py
    - src/holdsup/studies/sparse_iht/lemmas.py
    - src/holdsup/studies/sparse_iht/params.py
    params:
    - sparse_iht.lemmas
    outs:
    - data/laptop/sparse_iht/lemmas
  sparse_iht_scores:
    cmd: python workflow/job.py laptop sparse_iht_scores
    deps:
    - data/laptop/sparse_iht/inputs
    - data/laptop/sparse_iht/trackers
    - src/holdsup/core/errors.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/studies/sparse_iht/enumeration.py
    - src/holdsup/studies/sparse_iht/params.py
    - src/holdsup/studies/sparse_iht/scores.py
    - src/holdsup/studies/sparse_iht/windows.py
    params:
    - sparse_iht.tracking
    outs:
    - data/laptop/sparse_iht/scores
  sparse_iht_tables:
    cmd: python workflow/job.py laptop sparse_iht_tables
    deps:
    - data/laptop/sparse_iht/sweep
    - data/laptop/sparse_iht/finite_sum
    - data/laptop/sparse_iht/classifiers
    - data/laptop/sparse_iht/black_box
    - data/laptop/sparse_iht/lemmas
    - data/laptop/sparse_iht/scores
    - src/holdsup/core/errors.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/studies/sparse_iht/params.py
    - src/holdsup/studies/sparse_iht/tables.py
    outs:
    - results/laptop/sparse_iht/tables:
        cache: false
  sparse_iht_verdicts:
    cmd: python workflow/job.py laptop sparse_iht_verdicts
    deps:
    - results/laptop/sparse_iht/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/studies/sparse_iht/params.py
    - src/holdsup/studies/sparse_iht/summaries.py
    - src/holdsup/studies/sparse_iht/verdicts.py
    - src/holdsup/verdicts/claims.py
    - src/holdsup/verdicts/files.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/sparse_iht/verdicts:
        cache: false
  sparse_iht_figures:
    cmd: python workflow/job.py laptop sparse_iht_figures
    deps:
    - results/laptop/sparse_iht/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/plots/gallery.py
    - src/holdsup/plots/style.py
    - src/holdsup/plots/tables.py
    - src/holdsup/studies/sparse_iht/charts.py
    - src/holdsup/studies/sparse_iht/figures.py
    - src/holdsup/studies/sparse_iht/params.py
    - src/holdsup/studies/sparse_iht/summaries.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/sparse_iht/figures
  steerable_data:
    cmd: python workflow/job.py laptop steerable_data
    deps:
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/datasets/download.py
    - src/holdsup/datasets/mnist.py
    - src/holdsup/datasets/packaged.py
    - src/holdsup/io/arrays.py
    - src/holdsup/io/images.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/steerable/fields.py
    - src/holdsup/methods/steerable/irreps.py
    - src/holdsup/methods/steerable/nifti.py
    - src/holdsup/methods/steerable/rotations.py
    - src/holdsup/methods/steerable/settings.py
    - src/holdsup/methods/steerable/volume_files.py
    - src/holdsup/methods/steerable/volumes.py
    - src/holdsup/studies/steerable/data.py
    - src/holdsup/studies/steerable/downloads.py
    - src/holdsup/studies/steerable/params.py
    - src/holdsup/studies/steerable/scenes.py
    - src/holdsup/studies/steerable/solids.py
    params:
    - steerable.data
    outs:
    - data/laptop/steerable/data
  steerable_digits:
    cmd: python workflow/job.py laptop steerable_digits
    deps:
    - data/laptop/steerable/data
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/steerable/attention.py
    - src/holdsup/methods/steerable/convolution.py
    - src/holdsup/methods/steerable/fields.py
    - src/holdsup/methods/steerable/fitting.py
    - src/holdsup/methods/steerable/irreps.py
    - src/holdsup/methods/steerable/linear.py
    - src/holdsup/methods/steerable/networks.py
    - src/holdsup/methods/steerable/nonlinearities.py
    - src/holdsup/methods/steerable/normalization.py
    - src/holdsup/methods/steerable/pooling.py
    - src/holdsup/methods/steerable/rotations.py
    - src/holdsup/methods/steerable/settings.py
    - src/holdsup/studies/steerable/baselines.py
    - src/holdsup/studies/steerable/params.py
    - src/holdsup/studies/steerable/scenes.py
    - src/holdsup/studies/steerable/systems.py
    - src/holdsup/studies/steerable/training.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - steerable.digits
    - steerable.seeds
    - device
    outs:
    - data/laptop/steerable/digits
  steerable_solids:
    cmd: python workflow/job.py laptop steerable_solids
    deps:
    - data/laptop/steerable/data
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/steerable/attention.py
    - src/holdsup/methods/steerable/convolution.py
    - src/holdsup/methods/steerable/fields.py
    - src/holdsup/methods/steerable/fitting.py
    - src/holdsup/methods/steerable/irreps.py
    - src/holdsup/methods/steerable/linear.py
    - src/holdsup/methods/steerable/networks.py
    - src/holdsup/methods/steerable/nonlinearities.py
    - src/holdsup/methods/steerable/normalization.py
    - src/holdsup/methods/steerable/pooling.py
    - src/holdsup/methods/steerable/rotations.py
    - src/holdsup/methods/steerable/settings.py
    - src/holdsup/studies/steerable/baselines.py
    - src/holdsup/studies/steerable/params.py
    - src/holdsup/studies/steerable/scenes.py
    - src/holdsup/studies/steerable/systems.py
    - src/holdsup/studies/steerable/training.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - steerable.seeds
    - steerable.solids
    - device
    outs:
    - data/laptop/steerable/solids
  steerable_tissue:
    cmd: python workflow/job.py laptop steerable_tissue
    deps:
    - data/laptop/steerable/data
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/steerable/attention.py
    - src/holdsup/methods/steerable/convolution.py
    - src/holdsup/methods/steerable/fields.py
    - src/holdsup/methods/steerable/fitting.py
    - src/holdsup/methods/steerable/irreps.py
    - src/holdsup/methods/steerable/linear.py
    - src/holdsup/methods/steerable/networks.py
    - src/holdsup/methods/steerable/nonlinearities.py
    - src/holdsup/methods/steerable/normalization.py
    - src/holdsup/methods/steerable/pooling.py
    - src/holdsup/methods/steerable/rotations.py
    - src/holdsup/methods/steerable/settings.py
    - src/holdsup/studies/steerable/baselines.py
    - src/holdsup/studies/steerable/params.py
    - src/holdsup/studies/steerable/scenes.py
    - src/holdsup/studies/steerable/systems.py
    - src/holdsup/studies/steerable/training.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - steerable.seeds
    - steerable.tissue
    - device
    outs:
    - data/laptop/steerable/tissue
  steerable_evaluate:
    cmd: python workflow/job.py laptop steerable_evaluate
    deps:
    - data/laptop/steerable/data
    - data/laptop/steerable/digits
    - data/laptop/steerable/solids
    - data/laptop/steerable/tissue
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/steerable/attention.py
    - src/holdsup/methods/steerable/convolution.py
    - src/holdsup/methods/steerable/equivariance.py
    - src/holdsup/methods/steerable/fields.py
    - src/holdsup/methods/steerable/fitting.py
    - src/holdsup/methods/steerable/irreps.py
    - src/holdsup/methods/steerable/linear.py
    - src/holdsup/methods/steerable/networks.py
    - src/holdsup/methods/steerable/nonlinearities.py
    - src/holdsup/methods/steerable/normalization.py
    - src/holdsup/methods/steerable/pooling.py
    - src/holdsup/methods/steerable/rotations.py
    - src/holdsup/methods/steerable/settings.py
    - src/holdsup/studies/steerable/baselines.py
    - src/holdsup/studies/steerable/controls.py
    - src/holdsup/studies/steerable/evaluation.py
    - src/holdsup/studies/steerable/params.py
    - src/holdsup/studies/steerable/scenes.py
    - src/holdsup/studies/steerable/systems.py
    - src/holdsup/studies/steerable/training.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    - src/holdsup/training/weights.py
    params:
    - steerable.digits
    - steerable.probes
    - steerable.seeds
    - steerable.solids
    - steerable.tissue
    - device
    outs:
    - data/laptop/steerable/evaluate
  steerable_tables:
    cmd: python workflow/job.py laptop steerable_tables
    deps:
    - data/laptop/steerable/evaluate
    - src/holdsup/core/errors.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/steerable/settings.py
    - src/holdsup/studies/steerable/params.py
    - src/holdsup/studies/steerable/tables.py
    outs:
    - results/laptop/steerable/tables:
        cache: false
  steerable_verdicts:
    cmd: python workflow/job.py laptop steerable_verdicts
    deps:
    - results/laptop/steerable/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/steerable/settings.py
    - src/holdsup/studies/steerable/params.py
    - src/holdsup/studies/steerable/summaries.py
    - src/holdsup/studies/steerable/verdicts.py
    - src/holdsup/verdicts/claims.py
    - src/holdsup/verdicts/files.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/steerable/verdicts:
        cache: false
  steerable_figures:
    cmd: python workflow/job.py laptop steerable_figures
    deps:
    - results/laptop/steerable/tables
    - results/laptop/steerable/verdicts
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/methods/steerable/settings.py
    - src/holdsup/plots/gallery.py
    - src/holdsup/plots/style.py
    - src/holdsup/plots/tables.py
    - src/holdsup/studies/steerable/figures.py
    - src/holdsup/studies/steerable/params.py
    - src/holdsup/studies/steerable/summaries.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/steerable/figures
  tpo_lessons:
    cmd: python workflow/job.py laptop tpo_lessons
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/conversations.py
    - src/holdsup/llm/protocol.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/methods/tpo/settings.py
    - src/holdsup/methods/tpo/templates.py
    - src/holdsup/methods/tpo/trace.py
    - src/holdsup/studies/tpo/lessons.py
    - src/holdsup/studies/tpo/params.py
    - src/holdsup/studies/tpo/teacher.py
    - src/holdsup/studies/tpo/word_task.py
    params:
    - tpo.lessons
    outs:
    - data/laptop/tpo/lessons
  tpo_prompts:
    cmd: python workflow/job.py laptop tpo_prompts
    deps:
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/datasets/hub.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/conversations.py
    - src/holdsup/llm/protocol.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/studies/tpo/params.py
    - src/holdsup/studies/tpo/prompts.py
    params:
    - tpo.prompts
    outs:
    - data/laptop/tpo/prompts
  tpo_policies:
    matrix:
      seed: ${tpo.seeds}
    cmd: python workflow/job.py laptop tpo_policies@${item.seed}
    deps:
    - data/laptop/tpo/lessons
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/folders.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/conversations.py
    - src/holdsup/llm/decoding.py
    - src/holdsup/llm/fast_linear.py
    - src/holdsup/llm/identity.py
    - src/holdsup/llm/likelihood.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/local.py
    - src/holdsup/llm/protocol.py
    - src/holdsup/llm/roomy_cache.py
    - src/holdsup/llm/sampling.py
    - src/holdsup/llm/small.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/llm/thoughts.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/llm/tokens.py
    - src/holdsup/llm/tuning.py
    - src/holdsup/methods/tpo/loop.py
    - src/holdsup/methods/tpo/records.py
    - src/holdsup/methods/tpo/rewards.py
    - src/holdsup/methods/tpo/settings.py
    - src/holdsup/methods/tpo/templates.py
    - src/holdsup/methods/tpo/trace.py
    - src/holdsup/studies/tpo/params.py
    - src/holdsup/studies/tpo/policies.py
    - src/holdsup/studies/tpo/word_task.py
    - src/holdsup/training/blocks.py
    - src/holdsup/training/checkpoints.py
    - src/holdsup/training/devices.py
    - src/holdsup/training/loop.py
    - src/holdsup/training/parallel.py
    - src/holdsup/training/replicas.py
    params:
    - tpo.alignment
    - tpo.tastes
    - tpo.training
    - device
    outs:
    - data/laptop/tpo/policies/${item.seed}
  tpo_trials:
    matrix:
      seed: ${tpo.seeds}
    cmd: python workflow/job.py laptop tpo_trials@${item.seed}
    deps:
    - data/laptop/tpo/policies/${item.seed}
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/conversations.py
    - src/holdsup/llm/decoding.py
    - src/holdsup/llm/fast_linear.py
    - src/holdsup/llm/identity.py
    - src/holdsup/llm/likelihood.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/local.py
    - src/holdsup/llm/ollama.py
    - src/holdsup/llm/opening.py
    - src/holdsup/llm/protocol.py
    - src/holdsup/llm/roomy_cache.py
    - src/holdsup/llm/sampling.py
    - src/holdsup/llm/server.py
    - src/holdsup/llm/server_replies.py
    - src/holdsup/llm/server_scores.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/llm/thoughts.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/llm/tokens.py
    - src/holdsup/llm/transport.py
    - src/holdsup/methods/tpo/best_of_n.py
    - src/holdsup/methods/tpo/loop.py
    - src/holdsup/methods/tpo/records.py
    - src/holdsup/methods/tpo/rewards.py
    - src/holdsup/methods/tpo/settings.py
    - src/holdsup/methods/tpo/templates.py
    - src/holdsup/methods/tpo/trace.py
    - src/holdsup/studies/tpo/params.py
    - src/holdsup/studies/tpo/systems.py
    - src/holdsup/studies/tpo/trials.py
    - src/holdsup/studies/tpo/word_task.py
    - src/holdsup/training/devices.py
    params:
    - tpo.plan
    - tpo.queries
    - tpo.tastes
    - tpo.training
    - device
    outs:
    - data/laptop/tpo/trials/${item.seed}
  tpo_real:
    matrix:
      seed: ${tpo.real_seeds}
    cmd: python workflow/job.py laptop tpo_real@${item.seed}
    deps:
    - data/laptop/tpo/prompts
    - src/holdsup/core/console.py
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/machine.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/cache.py
    - src/holdsup/llm/configs.py
    - src/holdsup/llm/conversations.py
    - src/holdsup/llm/decoding.py
    - src/holdsup/llm/fast_linear.py
    - src/holdsup/llm/identity.py
    - src/holdsup/llm/likelihood.py
    - src/holdsup/llm/loading.py
    - src/holdsup/llm/local.py
    - src/holdsup/llm/ollama.py
    - src/holdsup/llm/opening.py
    - src/holdsup/llm/protocol.py
    - src/holdsup/llm/roomy_cache.py
    - src/holdsup/llm/sampling.py
    - src/holdsup/llm/server.py
    - src/holdsup/llm/server_replies.py
    - src/holdsup/llm/server_scores.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/llm/thoughts.py
    - src/holdsup/llm/tiny_random.py
    - src/holdsup/llm/tokens.py
    - src/holdsup/llm/transport.py
    - src/holdsup/methods/tpo/best_of_n.py
    - src/holdsup/methods/tpo/classifier.py
    - src/holdsup/methods/tpo/loop.py
    - src/holdsup/methods/tpo/records.py
    - src/holdsup/methods/tpo/rewards.py
    - src/holdsup/methods/tpo/settings.py
    - src/holdsup/methods/tpo/templates.py
    - src/holdsup/methods/tpo/trace.py
    - src/holdsup/studies/tpo/judges.py
    - src/holdsup/studies/tpo/params.py
    - src/holdsup/studies/tpo/real.py
    - src/holdsup/studies/tpo/systems.py
    - src/holdsup/training/devices.py
    params:
    - tpo.real
    - device
    outs:
    - data/laptop/tpo/real/${item.seed}
  tpo_tables:
    cmd: python workflow/job.py laptop tpo_tables
    deps:
    - data/laptop/tpo/trials
    - data/laptop/tpo/real
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/core/seeds.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/conversations.py
    - src/holdsup/llm/protocol.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/methods/tpo/records.py
    - src/holdsup/methods/tpo/settings.py
    - src/holdsup/methods/tpo/templates.py
    - src/holdsup/methods/tpo/trace.py
    - src/holdsup/studies/tpo/params.py
    - src/holdsup/studies/tpo/tables.py
    - src/holdsup/studies/tpo/word_task.py
    params:
    - tpo.real_seeds
    - tpo.seeds
    outs:
    - results/laptop/tpo/tables:
        cache: false
  tpo_verdicts:
    cmd: python workflow/job.py laptop tpo_verdicts
    deps:
    - results/laptop/tpo/tables
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/formats.py
    - src/holdsup/io/jsonl.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/studies/tpo/params.py
    - src/holdsup/studies/tpo/summaries.py
    - src/holdsup/studies/tpo/verdicts.py
    - src/holdsup/verdicts/claims.py
    - src/holdsup/verdicts/files.py
    - src/holdsup/verdicts/judge.py
    outs:
    - results/laptop/tpo/verdicts:
        cache: false
  tpo_figures:
    cmd: python workflow/job.py laptop tpo_figures
    deps:
    - results/laptop/tpo/tables
    - results/laptop/tpo/verdicts
    - src/holdsup/core/errors.py
    - src/holdsup/core/files.py
    - src/holdsup/io/audio.py
    - src/holdsup/io/audio_decoders.py
    - src/holdsup/io/settings.py
    - src/holdsup/io/sources.py
    - src/holdsup/io/text.py
    - src/holdsup/io/wording.py
    - src/holdsup/io/yaml_files.py
    - src/holdsup/llm/small_settings.py
    - src/holdsup/plots/gallery.py
    - src/holdsup/plots/style.py
    - src/holdsup/plots/tables.py
    - src/holdsup/studies/tpo/charts.py
    - src/holdsup/studies/tpo/figures.py
    - src/holdsup/studies/tpo/params.py
    - src/holdsup/studies/tpo/summaries.py
    - src/holdsup/verdicts/judge.py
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
