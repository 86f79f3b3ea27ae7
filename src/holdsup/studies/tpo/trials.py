"""Stage: the small transformer on unseen queries, loaded as any user's model would be."""

import pandas as pd

from holdsup.llm.opening import open_model
from holdsup.methods.tpo.records import write_traces
from holdsup.pipeline.context import Context
from holdsup.studies.tpo.params import Params
from holdsup.studies.tpo.systems import Contest
from holdsup.studies.tpo.word_task import BATCH, SETTINGS, draw_queries, word_reward


def trials(job: Context[Params]) -> None:
    seed = job.keys["seed"]
    policy = open_model(str(job.input("policies") / "taught"), device=job.device, batch_size=BATCH)
    contest = Contest(word_reward, draw_queries(job.params.queries, seed), SETTINGS, seed)
    write_traces(job.out / "traces.jsonl", contest.everything(policy, job.params.plan))
    pd.DataFrame(contest.rows).to_parquet(job.out / "rows.parquet")
