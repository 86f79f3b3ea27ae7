"""The data set and its features do not depend on how many jobs made them."""

import numpy as np
from support.paper_scale import shelf_in

from holdsup.methods.acorn import dataset
from holdsup.pipeline.computing import context_of
from holdsup.studies.acorn import inputs


def made_by(workers, folder):
    folder.mkdir()
    with shelf_in(folder) as shelf:
        shelf.patch(dataset, "SHARD_CLIPS", 2)
        jobs = shelf.open("acorn", changes={"workers": list(range(workers))})
        made = [job for job in jobs if job.stage.name in ("sources", "aqa", "features")]
        for job in made:
            shelf.run(job)
        assert all(any(job.folder.iterdir()) for job in made)
        reader = context_of(
            shelf.project, *shelf.project.jobs_of("acorn", "physics_test"), folder, folder, print
        )
        clips = [clip for task in inputs.clips(reader, "train").values() for clip in task]
        features = [part.inputs for part in inputs.front_end_examples(reader, "train").values()]
        return [(clip.path.read_bytes(), clip.labels, clip.questions) for clip in clips], features


def test_three_workers_make_what_one_does(tmp_path):
    (clips, features), (same_clips, same_features) = (made_by(n, tmp_path / str(n)) for n in (1, 3))
    assert len(clips) == 30 and clips == same_clips
    for ours, theirs in zip(features, same_features, strict=True):
        np.testing.assert_array_equal(ours, theirs)
