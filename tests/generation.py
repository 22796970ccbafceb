"""Model systems and their runs for tests, made through the product's own functions."""

import io
import threading
import time
from contextlib import contextmanager

from django.db import connection

from blindgrade.agent.configuration import ModelConfiguration, Prices
from blindgrade.agent.outcome import Ending
from blindgrade.agent.scaffold import Scaffold
from tasks import storage
from tasks.inference.progress import progress_of
from tasks.jobs.attempts import run_job
from tasks.jobs.queueing import startable
from tasks.models import Lane
from tasks.sources.generating.controls import generate
from tasks.sources.generating.saving import Work, save_take
from tasks.sources.generating.systems import Recipe, add_system
from tests import cast

# A scripted reply has 100 tokens in and 20 out, so at these prices it costs $1. With
# `max_output_tokens=21`, the most that a request can cost is $1.05.
A_DOLLAR_A_REPLY = Prices(0, 50_000)
TEXT_ONLY = Scaffold(tools=False)


def task_set_of(folder, *task_ids, **columns):
    return cast.import_set(folder, [cast.task(one, **columns) for one in task_ids], {})


def model_system(server, name="model", *, scaffold=TEXT_ONLY, model=None, **recipe):
    """`model` holds options of the configuration."""
    options = {"max_attempts": 1, "max_output_tokens": 21} | (model or {})
    recipe = Recipe(server.configuration(**options), scaffold, **recipe)
    return add_system(name=name, recipe=recipe)[0]


def generated(task_set, system, **options):
    generation = generate(task_set=task_set, system=system, **options)
    cast.run_jobs()
    return generation


def run_with_a_file(task_set, name="work.txt", content=b"The work."):
    """A queued run with a take, and that take's file. No model is called."""
    model = ModelConfiguration("openai-chat", "never-called", base_url="http://127.0.0.1:9/v1")
    system, _ = add_system(name="never called", recipe=Recipe(model, TEXT_ONLY))
    run = generate(task_set=task_set, system=system, most_tasks=1).runs.get()
    work = Work(Ending.FINISHED, "", [(name, storage.store(io.BytesIO(content)))])
    take = save_take(run=run, conversation=run.item.conversations.get(), work=work)
    return run, take.files.get()


def standing(generation):
    progress = progress_of(generation.pk)
    return progress.state, {state: count for state, count in progress.counts.items() if count}


@contextmanager
def worker_threads(count):
    """They race for the jobs as separate workers would. It needs `transaction=True`."""
    done = threading.Event()

    def work():
        while not done.is_set():
            for job_id in startable(Lane.MODELS):
                run_job(job_id)
            time.sleep(0.1)
        connection.close()

    threads = [threading.Thread(target=work) for _ in range(count)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        done.set()
        for thread in threads:
            thread.join()
