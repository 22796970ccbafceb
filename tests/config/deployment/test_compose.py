"""docker-compose.yml, read as a file and then run as plain processes."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest
import yaml

from scripts import programs
from tests import servers
from tests.browser import chromium
from tests.config.deployment import main_path
from tests.end_to_end import steps
from tests.installation import Installation, eventually

ROOT = Path(__file__).parents[3]
COMPOSE = (ROOT / "docker-compose.yml").read_text()
SECRETS = ("BLINDGRADE_SECRET_KEY", "POSTGRES_PASSWORD", "REDIS_PASSWORD", "S3_PASSWORD")
HAS_TOOLS = servers.SEAWEEDFS and all(map(shutil.which, ("docker-compose", "nginx")))


def test_each_service_gets_only_what_it_needs():
    services = yaml.safe_load(COMPOSE)["services"]

    def those_with(word):
        return {name for name, service in services.items() if word in json.dumps(service)}

    assert those_with("unconfined") == {"files-worker", "models-worker"}
    assert those_with('"ports"') == {"web"}
    assert those_with("models.env") == {"models-worker"}
    assert those_with("privileged") == those_with("cap_add") == set()
    assert those_with("healthcheck") == set(services) - {"bucket"}


def test_every_documented_setting_can_reach_a_container():
    manual = "".join(
        (ROOT / "docs" / name).read_text() for name in ("configuration.md", "sign-in.md")
    )
    names = set(re.findall(r"`((?:BLINDGRADE|SMTP)_[A-Z0-9_]*[A-Z])`", manual)) | {"HF_TOKEN"}
    services = yaml.safe_load(COMPOSE)["services"].values()
    passed = {name for service in services for name in service["environment"]}
    assert names - passed == {"BLINDGRADE_HOME"}  # which the image sets


def test_no_secret_has_a_default():
    uses = re.findall(r"\$\{(\w*(?:KEY|PASSWORD))(..)", COMPOSE)
    assert set(uses) == {(name, ":?") for name in SECRETS}


def test_the_image_has_the_programs_and_fonts_that_run_would_install():
    needed = [programs.LIBREOFFICE, programs.BUBBLEWRAP, programs.FFMPEG, programs.FONTCONFIG]
    needed += programs.FONTS_BY_FAMILY.values()
    packages = {package for program in needed for package in program.apt.split()}
    assert packages - set((ROOT / "Dockerfile").read_text().split()) == set()


class Stack:
    """Each container is a process with a folder of its own. Only addresses are changed."""

    def __init__(self, folder, running, variables):
        self.folder, self.running = folder, running
        (folder / "docker-compose.yml").write_text(COMPOSE)
        (folder / ".env").write_text("".join(f"{k}={v}\n" for k, v in variables.items()))
        read = ["docker-compose", "config", "--format", "json"]
        printed = subprocess.check_output(read, cwd=folder, env={"PATH": os.environ["PATH"]})
        self.services = json.loads(printed)["services"]
        self.ports = {}
        self.broker, self.store = (running.enter_context(ExitStack()) for _ in range(2))

    def start_servers(self):
        url = self.running.enter_context(servers.postgresql())["DATABASE_URL"]
        with psycopg.connect(url, autocommit=True) as database:
            database.execute("CREATE ROLE blindgrade LOGIN")
            database.execute("CREATE DATABASE blindgrade OWNER blindgrade")
        self.database_url = url.removesuffix("postgres") + "blindgrade"
        broker = self.broker.enter_context(servers.redis(*self.services["redis"]["command"][1:]))
        s3 = self.services["s3"]
        store = servers.s3(*s3["command"][1:], keys=s3["environment"], with_bucket=False)
        urls = {
            "5432": url,
            "6379": broker["REDIS_URL"],
            "8333": self.store.enter_context(store)["AWS_ENDPOINT_URL"],
        }
        self.ports = {usual: str(urlsplit(url).port) for usual, url in urls.items()}

    def container(self, name, *, port=0):
        ports = self.ports | {"8000": str(port)}

        def moved(text):
            text = re.sub(r"\b(postgres|redis|s3)(?=:\d)|^0\.0\.0\.0$", "127.0.0.1", text)
            return re.sub(rf"\b({'|'.join(ports)})\b", lambda found: ports[found[0]], text)

        service = self.services[name]
        (folder := self.folder / f"{name}-{secrets.token_hex(4)}").mkdir()
        variables = {k: moved(v) for k, v in service["environment"].items() if v is not None}
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        site = Installation(folder, PATH=path, **variables)
        site.words = [*map(moved, service.get("command") or [])]
        site.check = [*map(moved, service.get("healthcheck", {}).get("test", [])[1:])]
        return site

    def start(self, site):
        assert site.words[0] == "blindgrade"
        return self.running.enter_context(site.start(*site.words[1:]))


def is_healthy(site):
    return site.attempt(*site.check[1:], program=site.check[0]).returncode == 0


def documented_location(upstream):
    (block,) = re.findall(r"(?s)```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text())
    return block.replace("127.0.0.1:8000", upstream)


@pytest.mark.exhaustive
@pytest.mark.skipif(not HAS_TOOLS, reason="needs docker-compose, nginx and SeaweedFS (weed)")
def test_its_commands_run_a_study_behind_nginx_with_no_shared_disk(tmp_path):
    front, *ports = servers.free_ports(3)
    url = f"https://localhost:{front}"
    keys = {name: secrets.token_hex(32) for name in SECRETS}
    chosen = {"BLINDGRADE_URL": url, "BLINDGRADE_PROXIES": 1, "BLINDGRADE_LOG_FORMAT": "json"}
    with ExitStack() as running:
        stack = Stack(tmp_path, running, keys | chosen)
        stack.start_servers()
        assert all(is_healthy(stack.container(name)) for name in ("postgres", "redis", "s3"))
        for _ in range(2):
            bucket = stack.container("bucket")
            bucket.run(*bucket.words[1:], program=bucket.words[0])

        webs = [stack.container("web", port=port) for port in ports]
        workers = [stack.container(name) for name in ("files-worker", "models-worker")]
        assert not any(map(is_healthy, webs + workers))
        processes = [stack.start(site) for site in webs + workers]  # all on an empty database
        for process in processes:
            process.wait_for("is running at|worker is ready")
        assert all(map(is_healthy, webs + workers))
        with psycopg.connect(stack.database_url) as database:
            applied = database.execute("SELECT app, name FROM django_migrations").fetchall()
            lanes = database.execute("SELECT lane FROM tasks_worker ORDER BY lane").fetchall()
        assert (len(applied), lanes) == (len(set(applied)), [("files",), ("models",)])

        upstream = [f"127.0.0.1:{port}" for port in ports]
        location = documented_location("blindgrade")
        running.enter_context(servers.nginx(port=front, servers=upstream, location=location))
        terminal = stack.container("files-worker")
        main_path.open_a_study(terminal, "a", "b")
        with chromium() as browser:
            page = main_path.new_page(browser)
            steps.accept(page, steps.invite(terminal))
            main_path.prefer_the_model(page)
            webs[0].run("backup", "backup.tar")
            stack.broker.close()
            side = main_path.find_the_model(page)
            stack.store.close()
            assert all(map(is_healthy, webs))
            steps.submit(page, side, "Saved with only the database up.")
            headers = page.request.get(f"{url}/grade/").headers
            cookies = {one["name"]: one["secure"] for one in page.context.cookies()}
        row = main_path.read_the_results(terminal, url)
        eventually(lambda: "redis" in processes[-1].output().lower())

    assert page.failures == []
    assert (row["wins"], row["grades"]) == ("2", "2")
    assert headers["strict-transport-security"] == "max-age=31536000"
    assert (cookies["sessionid"], all(cookies.values())) == (True, True)
    logged = "".join(process.output() for process in processes)
    assert '"level": "' in logged
    assert [name for name, secret in keys.items() if secret in logged] == []
    kept = {path.name for site in (*webs, *workers, terminal) for path in site.home.iterdir()}
    assert kept.isdisjoint({"blindgrade.sqlite3", "broker.sqlite3", "files", "secret-key"})
