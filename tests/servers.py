"""Throw-away PostgreSQL, Redis, S3 and nginx servers on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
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


@contextmanager
def _running(command, folder, *, is_ready, stop="terminate", **options):
    log = Path(folder) / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output, **options)

    def ready():
        assert process.poll() is None, log.read_text()
        with suppress(OSError, psycopg.OperationalError, BotoCoreError, ClientError):
            is_ready()
            return True

    try:
        eventually(ready, describe=log.read_text)
        yield
    finally:
        getattr(process, stop)()
        process.wait()


@contextmanager
def postgresql():
    server, (port,) = postgresql_server().resolve(), free_ports(1)
    url = f"postgres://tests@127.0.0.1:{port}/postgres"
    user = {"user": "nobody"} if os.geteuid() == 0 else {}  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, **user)
        create = [
            server.with_name("initdb"),
            "-D",
            "data",
            "-U",
            "tests",
            "-E",
            "UTF8",
            "--no-sync",
        ]
        subprocess.run([*create, "--locale=C"], cwd=folder, check=True, capture_output=True, **user)
        command = [server, "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", "", "-F"]
        with _running(command, folder, is_ready=lambda: psycopg.connect(url).close(), **user):
            yield {"DATABASE_URL": url}


@contextmanager
def redis(*options):
    (port,) = free_ports(1)
    command = ["redis-server", *options, "--bind", "127.0.0.1", "--port", str(port), "--save", ""]

    def connect():
        socket.create_connection(("127.0.0.1", port)).close()

    with tempfile.TemporaryDirectory() as folder, _running(command, folder, is_ready=connect):
        yield {"REDIS_URL": f"redis://127.0.0.1:{port}/0"}


@contextmanager
def s3(*options, keys=None, with_bucket=True):
    """Its own addresses and folder override any among the `options`."""
    names = [
        f"{part}.port{grpc}"
        for part in ("s3", "master", "volume", "filer")
        for grpc in ("", ".grpc")
    ]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    variables = {
        "BLINDGRADE_S3_BUCKET": "blindgrade",
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}",
        "AWS_ACCESS_KEY_ID": "tests",
        "AWS_SECRET_ACCESS_KEY": "not-a-secret",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        **(keys or {}),
    }
    # By default it listens beyond loopback and sends telemetry.
    command = [SEAWEEDFS, "server", *options, "-s3"]
    command += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1"]
    command += ["-master.telemetry=false", "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=16"]
    command += ["-dir=.", *(f"-{name}={port}" for name, port in ports.items())]
    client = boto3.client(
        "s3",
        endpoint_url=variables["AWS_ENDPOINT_URL"],
        aws_access_key_id=variables["AWS_ACCESS_KEY_ID"],
        aws_secret_access_key=variables["AWS_SECRET_ACCESS_KEY"],
        region_name=variables["AWS_DEFAULT_REGION"],
        config=Config(retries={"total_max_attempts": 1}),
    )
    create_bucket = partial(client.create_bucket, Bucket="blindgrade")
    with (
        tempfile.TemporaryDirectory() as folder,
        _running(
            command,
            folder,
            is_ready=create_bucket if with_bucket else client.list_buckets,
            stop="kill",
            env=os.environ | variables,
        ),
    ):
        yield variables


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

    def connect():
        socket.create_connection(("127.0.0.1", port)).close()

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "nginx.conf").write_text(configuration)
        subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
        command = ["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
        with _running(command, folder, is_ready=connect):
            yield
