"""Tells DVC of jobs that ran without it, so that `dvc repro` has nothing to do after Snakemake.

A blanket `dvc commit` would mark stale results as current, and one call per job costs seconds
each. So this uses DVC's internal API, and pyproject.toml caps DVC's version.
"""

import hashlib
import logging
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from holdsup.core.errors import InputError, require_extra
from holdsup.core.files import atomic, write_json
from holdsup.pipeline import dvc_file
from holdsup.pipeline.digests import digest_path
from holdsup.pipeline.discovery import RECIPES
from holdsup.pipeline.kept import forget, keep_downstream, kept_folder
from holdsup.pipeline.project import Project
from holdsup.pipeline.receipts import Ledger, read_object


def _drop_damaged_copies(repo: Any, stage: Any) -> None:
    """In a cache of links, editing an output edits its copy, to which DVC would link again."""
    for out in (out for out in stage.outs if out.use_cache):
        for _, _, entry in out.obj:
            copy = Path(repo.cache.local.oid_to_path(entry.value))
            with suppress(FileNotFoundError), copy.open("rb") as file:
                found = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False))
                if found.hexdigest() != entry.value:
                    copy.unlink()


def _commit(project: Project, names: list[str]) -> None:
    require_extra("pipeline", "dvc")
    from dvc.dvcfile import Lockfile
    from dvc.repo import Repo, lock_repo
    from dvc.utils.strictyaml import YAMLSyntaxError

    logging.getLogger("dvc.dvcfile").setLevel(logging.WARNING)  # it would name the partial lock
    dvc_file.allow_dvc_without_git(project)
    with Repo(str(project.root)) as repo, lock_repo(repo), repo.scm_context(quiet=True):
        try:
            declared = {s.name: s for s in repo.stage.load_all(str(project.home / "dvc.yaml"))}
        except YAMLSyntaxError as error:
            raise InputError(
                f"{error.path}: is not valid YAML. If a merge left a conflict in it, take either "
                "side, as with: git checkout --ours dvc.lock"
            ) from None
        stages = [declared[name] for name in names]
        for stage in stages:
            stage.save()
            _drop_damaged_copies(repo, stage)
            stage.commit()
        with atomic(lock := project.home / "dvc.lock") as partial:  # DVC would write it in place
            if lock.exists():
                shutil.copyfile(lock, partial)
            Lockfile(repo, str(partial)).dump_stages(stages)
            repo.scm_context.files_to_track.clear()


def record_finished(project: Project) -> None:
    """Commit the recipes, and the jobs that ran here and are fresh. A kill loses nothing."""
    ledger = Ledger(project)
    jobs = [
        job
        for job in project.jobs.values()
        if kept_folder(project, job).exists()
        and ledger.status(job).state == "fresh"
        and all(other.folder.exists() for other in job.upstream)
    ]
    dvc_file.write_dvc_file(ledger.cookbook)
    dvc_file.write_recipes(ledger.cookbook)
    note, lock = project.scratch / "recorded.json", project.home / "dvc.lock"

    def state() -> dict[str, str]:
        paths = (*dvc_file.sources(ledger.cookbook), dvc_file.recipes_folder(project), lock)
        return {path.name: digest_path(path, ledger.memory) for path in paths if path.exists()}

    if not jobs and read_object(note) == state():
        return
    _commit(project, [RECIPES, *(job.name for job in jobs)])
    for job in jobs:
        keep_downstream(project, job)
        forget(project, job)
        ledger.outputs(job.folder)  # DVC may have relinked the files; hash them now, not later
    write_json(note, state())
