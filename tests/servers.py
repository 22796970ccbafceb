"""Throw-away PostgreSQL, Redis, S3 and nginx servers on loopback."""

import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import boto3
import psycopg
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from scripts.programs import postgresql_server
from tests.installation import eventually

SEAWEEDFS = shutil.which("weed") or shutil.which(
    "weed", path=Path(__file__).parents[1] / ".tools/seaweedfs/bin"
)


def free_ports(count):
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [one.getsockname()[1] for one in sockets]


def lasting_ports(count):
    """Below those that the kernel hands out, so that none is taken while its server is down."""
    ports = []
    while len(ports) < count:
        port = random.SystemRandom().randrange(20_000, 32_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            ports += [] if port in ports else [port]
    return ports


class Server:
    """It can be stopped, and started again on the same ports and folder."""

    def __init__(
        self, command, folder, *, is_ready, stop=signal.SIGTERM, variables=None, **options
    ):
        self.command, self.folder, self.variables = command, folder, variables
        self._is_ready, self._stop, self._options = is_ready, stop, options

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *raised):
        self.stop()

    def start(self):
        log = Path(self.folder) / "server.log"
        with log.open("a") as output:
            self.process = subprocess.Popen(
                self.command, cwd=self.folder, stdout=output, stderr=output, **self._options
            )

        def ready():
            assert self.process.poll() is None, log.read_text()
            with suppress(OSError, psycopg.OperationalError, BotoCoreError, ClientError):
                self._is_ready()
                return True

        try:
            eventually(ready, describe=log.read_text)
        except BaseException:
            self.stop()
            raise

    def stop(self, how=None):
        self.process.send_signal(how or self._stop)
        self.process.wait()


def _listens(port):
    return lambda: socket.create_connection(("127.0.0.1", port)).close()


@contextmanager
def postgresql():
    with postgresql_process("-F") as server:
        yield server.variables


@contextmanager
def postgresql_process(*options):
    server, (port,) = postgresql_server().resolve(), lasting_ports(1)
    url = f"postgres://tests@127.0.0.1:{port}/postgres"
    user = {"user": "nobody"} if os.geteuid() == 0 else {}  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, **user)
        create = [server.with_name("initdb"), "-D", "data", "-U", "tests", "-E", "UTF8"]
        create += ["--no-sync", "--locale=C"]
        subprocess.run(create, cwd=folder, check=True, capture_output=True, **user)
        with Server(
            [server, "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", "", *options],
            folder,
            is_ready=lambda: psycopg.connect(url).close(),
            variables={"DATABASE_URL": url},
            **user,
        ) as running:
            yield running


@contextmanager
def redis(*options):
    with redis_process(*options) as server:
        yield server.variables


@contextmanager
def redis_process(*options):
    (port,) = lasting_ports(1)
    command = ["redis-server", *options, "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    variables = {"REDIS_URL": f"redis://127.0.0.1:{port}/0"}
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(command, folder, is_ready=_listens(port), variables=variables) as server,
    ):
        yield server


@contextmanager
def s3(*options, **choices):
    with s3_process(*options, **choices) as server:
        yield server.variables


@contextmanager
def s3_process(*options, keys=None, with_bucket=True):
    """SeaweedFS, whose own addresses and folder override any among the `options`. Where that is
    not installed it is moto, which takes no options and forgets all when it stops."""
    names = [
        f"{part}.port{grpc}"
        for part in ("s3", "master", "volume", "filer")
        for grpc in ("", ".grpc")
    ]
    ports = dict(zip(names, lasting_ports(len(names)), strict=True))
    variables = {
        "BLINDGRADE_S3_BUCKET": "blindgrade",
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}",
        "AWS_ACCESS_KEY_ID": "tests",
        "AWS_SECRET_ACCESS_KEY": "not-a-secret",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        **(keys or {}),
    }
    if SEAWEEDFS:
        # By default it listens beyond loopback and sends telemetry.
        command = [SEAWEEDFS, "server", *options, "-s3"]
        command += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1"]
        command += ["-master.telemetry=false", "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=16"]
        command += ["-dir=.", *(f"-{name}={port}" for name, port in ports.items())]
    else:
        command = [sys.executable, "-m", "moto.server", "-H127.0.0.1", f"-p{ports['s3.port']}"]
    client = boto3.client(
        "s3",
        endpoint_url=variables["AWS_ENDPOINT_URL"],
        aws_access_key_id=variables["AWS_ACCESS_KEY_ID"],
        aws_secret_access_key=variables["AWS_SECRET_ACCESS_KEY"],
        region_name=variables["AWS_DEFAULT_REGION"],
        config=Config(retries={"total_max_attempts": 1}),
    )

    def has_its_bucket():
        if not client.list_buckets()["Buckets"] and with_bucket:
            client.create_bucket(Bucket="blindgrade")

    with (
        tempfile.TemporaryDirectory() as folder,
        Server(
            command,
            folder,
            is_ready=has_its_bucket,
            stop=signal.SIGKILL,
            variables=variables,
            env=os.environ | variables,
        ) as server,
    ):
        yield server


@contextmanager
def nginx(*, port, servers, location):
    """HTTPS, with a certificate of its own making, in front of the upstream `blindgrade`."""
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    configuration = f"""
        daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            access_log off;
            {" ".join(f"{kind}_temp_path {kind};" for kind in kinds)}
            upstream blindgrade {{ {" ".join(f"server {one};" for one in servers)} }}
            server {{
                listen 127.0.0.1:{port} ssl;
                ssl_certificate certificate.pem; ssl_certificate_key key.pem;
                {location}
            }}
        }}"""
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost"
    certify += " -keyout key.pem -out certificate.pem"

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "nginx.conf").write_text(configuration)
        subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
        command = ["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
        with Server(command, folder, is_ready=_listens(port)):
            yield
