"""Two web processes and two workers on PostgreSQL, Redis and S3. No two share a folder."""

import secrets
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from tests import servers
from tests.end_to_end.faults.relays import Balancer, Cable
from tests.end_to_end.faults.workload import Model, Workload
from tests.installation import Installation, Running

WORKER = ("worker", "--processes", 1, "--threads", 4)


@dataclass
class Team:
    database: servers.Server
    broker: servers.Server
    bucket: servers.Server
    cable_to_bucket: Cable
    webs: list[Running]
    workers: list[Running]
    work: Workload
    sites: list[Installation]


@contextmanager
def team_in(folder, **options):
    with ExitStack() as stack:
        enter = stack.enter_context
        bucket = enter(servers.s3_process())
        database, broker = enter(servers.postgresql_process()), enter(servers.redis_process())
        cable = enter(Cable(bucket.variables["AWS_ENDPOINT_URL"]))
        balancer, model = enter(Balancer()), enter(Model())
        shared = database.variables | broker.variables | bucket.variables
        shared["AWS_ENDPOINT_URL"] = cable.url
        shared |= {"BLINDGRADE_URL": balancer.url, "BLINDGRADE_SECRET_KEY": secrets.token_hex(32)}
        shared["BLINDGRADE_API_RATE"] = "100000"
        sites = []
        for name in ("commands", "web-1", "web-2", "worker-1", "worker-2"):
            (folder / name / "tmp").mkdir(parents=True)
            sites.append(Installation(folder / name, TMPDIR=str(folder / name / "tmp"), **shared))
        ports = servers.lasting_ports(2)
        balancer.urls = [f"http://127.0.0.1:{port}" for port in ports]
        work = Workload(
            site=sites[0],
            folder=folder,
            urls=balancer.urls,
            logs=lambda: "\n".join(f"{one.log}\n{one.output()}" for one in webs + workers),
            model=model,
            **options,
        )
        serve = ("serve", "--no-worker", "--web-processes", 1, "--port")
        webs = [enter(s.start(*serve, port)) for s, port in zip(sites[1:3], ports, strict=True)]
        workers = [enter(site.start(*WORKER)) for site in sites[3:]]
        # All are told to stop at once, and then each is waited for.
        stack.callback(lambda: [one.process.terminate() for one in webs + workers])
        for one in webs + workers:
            one.wait_for("is running at|The worker is ready")
        yield Team(database, broker, bucket, cable, webs, workers, work, sites)
