"""It loads the model libraries, so only a worker imports it."""

from dataclasses import asdict

from blindgrade.agent.connection import ConnectionCheck, check_connection
from tasks.inference.configurations import lacks_key
from tasks.inference.conversing import worker_lacks_key
from tasks.inference.models import ConnectionTest
from tasks.inference.pricing import priced
from tasks.jobs.attempts import Attempt
from tasks.jobs.turns import database_turn


def try_connection(attempt: Attempt) -> None:
    with database_turn():
        test = ConnectionTest.objects.get(job=attempt.job_id)
        configuration = priced(test.configuration)
    if lacks_key(configuration):
        check = ConnectionCheck(False, worker_lacks_key(configuration))
    else:
        check = check_connection(configuration, tools=test.with_tools)
    with attempt.finishing():
        ConnectionTest.objects.filter(pk=test.pk).update(**asdict(check))
