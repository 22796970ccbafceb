"""The grader's step beside Label Studio's, taking turns on one PostgreSQL server."""

import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.speed import servers
from benchmarks.speed.client import HOME, Client, WrongAnswer, grade_a_pair, timed
from benchmarks.speed.shapes import ANSWERS, CRITIQUE, REQUEST, SEATS_EACH, SHAPES
from benchmarks.speed.sites import Bench, Server, Site

AT_LEAST = 5
WARM_UP = 20
EMAIL, PASSWORD = "grader@example.org", "only-for-this-benchmark"
LAYOUT = """<View>
  <Text name="request" value="$request"/><Text name="a" value="$a"/><Text name="b" value="$b"/>
  <Choices name="verdict" toName="request">
    <Choice value="A"/><Choice value="B"/><Choice value="tie"/>
  </Choices>
  <TextArea name="critique" toName="request"/>
</View>"""
VERDICT = [
    {"from_name": name, "to_name": "request", "type": kind, "value": value}
    for name, kind, value in [
        ("verdict", "choices", {"choices": ["A"]}),
        ("critique", "textarea", {"text": [CRITIQUE]}),
    ]
]
# No debug mode, no request log, and nothing that reaches beyond this machine.
QUIET = {
    "DEBUG": "false",
    "LOG_LEVEL": "ERROR",
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
}


def run(bench: Bench, *, environment: Path, steps: int) -> bool:
    site, ratios = Site(bench, "peer"), []
    with site.serving() as own, label_studio(bench, environment) as peer, _project(peer) as made:
        grader, (annotator, project) = Client(own.port, site.graders["0"]), made
        _take_turns(grader, annotator, project, WARM_UP)
        print("| Connections | Step | Median, ms | 95th percentile, ms | Times as fast |")
        print("|---|---|---|---|---|")
        for connections, keep in {"New each time": False, "Kept open": True}.items():
            grader.keeps_alive = annotator.keeps_alive = keep
            rows = _take_turns(grader, annotator, project, steps)
            medians = [statistics.median(times) for times in rows.values()]
            for (name, times), median in zip(rows.items(), medians, strict=True):
                slow = statistics.quantiles(times, n=20)[-1]
                cells = f"{median:.1f} | {slow:.1f} | {medians[0] / median:.1f}"
                print(f"| {connections} | {name} | {cells} |", flush=True)
            ratios.append(medians[0] / medians[1])
    return min(ratios) >= AT_LEAST


def _take_turns(
    grader: Client, annotator: Client, project: int, steps: int
) -> dict[str, list[float]]:
    theirs: list[float] = []
    ours: list[float] = []
    with_home: list[float] = []
    for _ in range(steps):
        with timed(with_home):
            with timed(ours):
                if not grade_a_pair(grader):
                    raise WrongAnswer("No pair is left. Ask for fewer steps.")
            grader.get(HOME)
        with timed(theirs):
            _annotate(annotator, project)
    return {
        "Label Studio: next task and submit": theirs,
        "Blindgrade: next pair, its page and submit": ours,
        "Blindgrade: the same, and then the home page": with_home,
    }


@contextmanager
def label_studio(bench: Bench, environment: Path) -> Iterator[Server]:
    assert bench.postgresql_port
    servers.database_on(bench.postgresql_port, "label_studio")
    folder, port = bench.folder / "label-studio", servers.free_port()
    folder.mkdir(exist_ok=True)
    database = {
        "DJANGO_DB": "default",
        "POSTGRE_HOST": "127.0.0.1",
        "POSTGRE_PORT": str(bench.postgresql_port),
        "POSTGRE_USER": "speed",
        "POSTGRE_NAME": "label_studio",
    }
    own_folders = {"HOME": str(folder), "LABEL_STUDIO_BASE_DATA_DIR": str(folder)}
    command = [environment / "bin/label-studio", "start", "--no-browser", "--log-level", "ERROR"]
    command += ["--internal-host", "127.0.0.1", "--port", str(port)]
    with servers.running(
        [*command, "--username", EMAIL, "--password", PASSWORD],
        log=folder / "server.log",
        is_ready=lambda: Client(port).get("/user/login/"),
        env=servers.plain_environment(QUIET | database | own_folders),
    ) as pid:
        yield Server(port, pid)


@contextmanager
def _project(peer: Server) -> Iterator[tuple[Client, int]]:
    """The texts and the size of the `peer` shape, with one annotator signed in."""
    client = Client(peer.port)
    client.post("/user/login/", {"email": EMAIL, "password": PASSWORD})
    settings = {"title": "Pairs", "label_config": LAYOUT, "maximum_annotations": SEATS_EACH}
    project = client.post_json("/api/projects/", settings).json()["id"]
    try:
        tasks = [
            {"request": f"Request {n}. {REQUEST}", "a": ANSWERS[0], "b": ANSWERS[1]}
            for n in range(SHAPES["peer"].tasks)
        ]
        for start in range(0, len(tasks), 250):
            client.post_json(f"/api/projects/{project}/import", tasks[start : start + 250])
        yield client, project
    finally:
        client.send("DELETE", f"/api/projects/{project}/", expect=204)


def _annotate(client: Client, project: int) -> None:
    task = client.get(f"/api/projects/{project}/next/").json()["id"]
    client.post_json(f"/api/tasks/{task}/annotations/", {"result": VERDICT})
