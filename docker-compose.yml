# A team's installation. docs/deployment.md says what to put in .env.
name: blindgrade

x-environment: &environment
  BLINDGRADE_URL: ${BLINDGRADE_URL:?Put the public address in .env. See docs/deployment.md}
  BLINDGRADE_SECRET_KEY: ${BLINDGRADE_SECRET_KEY:?Put a secret in .env. See docs/deployment.md}
  DATABASE_URL: postgres://blindgrade:${POSTGRES_PASSWORD:?Put a secret in .env}@postgres:5432/blindgrade
  REDIS_URL: redis://:${REDIS_PASSWORD:?Put a secret in .env}@redis:6379/0
  BLINDGRADE_S3_BUCKET: blindgrade
  AWS_ENDPOINT_URL: http://s3:8333
  AWS_ACCESS_KEY_ID: blindgrade
  AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:?Put a secret in .env}
  AWS_DEFAULT_REGION: us-east-1
  AWS_EC2_METADATA_DISABLED: "true"
  BLINDGRADE_LOG_FORMAT:
  BLINDGRADE_PROXIES:

x-service: &service
  restart: unless-stopped
  logging: {driver: local} # which rotates

x-blindgrade: &blindgrade
  <<: *service
  build: {context: ., args: {EXTRA: "${IMAGE_EXTRA:-}"}}
  init: true
  environment: *environment
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 20s
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
    bucket: {condition: service_completed_successfully}

x-worker: &worker
  <<: *blindgrade
  # bubblewrap makes a user namespace and mounts /proc, which Docker's defaults forbid.
  security_opt:
    - no-new-privileges:true
    - seccomp=unconfined
    - apparmor=unconfined
    - systempaths=unconfined

x-checks: &checks
  interval: 10s
  timeout: 15s
  retries: 3
  start_period: 5m # the first to start migrates, and the others wait

services:
  web:
    <<: *blindgrade
    command: blindgrade serve --host 0.0.0.0 --port 8000 --no-worker --web-processes ${WEB_PROCESSES:-2}
    environment:
      <<: *environment
      BLINDGRADE_METRICS_TOKEN:
      BLINDGRADE_API_RATE:
      BLINDGRADE_OIDC_ISSUER:
      BLINDGRADE_OIDC_CLIENT_ID:
      BLINDGRADE_OIDC_CLIENT_SECRET:
      BLINDGRADE_OIDC_NAME:
      BLINDGRADE_PASSWORDS:
      BLINDGRADE_TOTP:
      SMTP_HOST:
      SMTP_PORT:
      SMTP_USER:
      SMTP_PASSWORD:
      SMTP_SECURITY:
      SMTP_FROM:
    ports: ["${WEB_ADDRESS:-127.0.0.1:8000}:8000"]
    healthcheck:
      <<: *checks
      test: [CMD, curl, --fail, --silent, --noproxy, "*", "http://127.0.0.1:8000/ready/"]

  files-worker:
    <<: *worker
    command: blindgrade worker --lane files
    environment:
      <<: *environment
      HF_TOKEN: # it downloads the sets that are imported from hf:// addresses
      HF_ENDPOINT:
    healthcheck:
      <<: *checks
      test: [CMD, blindgrade, worker, --check, --lane, files]
      interval: 1m

  models-worker:
    <<: *worker
    command: blindgrade worker --lane models
    env_file:
      - {path: models.env, required: false} # the providers' keys, which no other container gets
    healthcheck:
      <<: *checks
      test: [CMD, blindgrade, worker, --check, --lane, models]
      interval: 1m

  postgres:
    <<: *service
    image: postgres:17
    environment:
      POSTGRES_USER: blindgrade
      POSTGRES_INITDB_ARGS: --lc-collate=C # sorts as SQLite does, so a move reorders no export
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put a secret in .env}
    shm_size: 256mb
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      <<: *checks
      # Over TCP, since the server that sets up a new database listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, blindgrade]

  redis:
    <<: *service
    image: redis:8
    # It keeps nothing: jobs are rows in the database, and lost messages are sent again.
    command: [redis-server, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD:?Put a secret in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Put a secret in .env}
    healthcheck:
      <<: *checks
      test: [CMD, redis-cli, -e, -p, "6379", ping]

  s3:
    <<: *service
    image: chrislusf/seaweedfs:4.18
    # Its filer, master and volume server ask for no password, so they stay on its loopback.
    command: >-
      server -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1
      -s3 -s3.ip.bind=0.0.0.0 -s3.port=8333 -s3.port.iceberg=0 -s3.iam=false
      -master.telemetry=false -master.volumePreallocate=false -master.volumeSizeLimitMB=1024
      -volume.max=0 -volume.preStopSeconds=0
    environment:
      AWS_ACCESS_KEY_ID: blindgrade
      AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:?Put a secret in .env}
    volumes: ["files:/data"]
    stop_grace_period: 1m
    healthcheck:
      <<: *checks
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]

  bucket:
    <<: *blindgrade
    restart: "no"
    command:
      - python
      - -c
      - |
        import boto3
        s3 = boto3.client("s3")
        if "blindgrade" not in [one["Name"] for one in s3.list_buckets().get("Buckets", [])]:
            s3.create_bucket(Bucket="blindgrade")
    depends_on:
      s3: {condition: service_healthy}

volumes:
  database:
  files:
