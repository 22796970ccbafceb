# Debian 13 for its LibreOffice. One image serves as the web server and as either worker.
FROM debian:13-slim AS base
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        bubblewrap ca-certificates curl ffmpeg fontconfig python3 \
        libreoffice-calc libreoffice-impress libreoffice-math libreoffice-writer \
        fonts-crosextra-caladea fonts-crosextra-carlito fonts-dejavu-core fonts-liberation \
        fonts-noto-cjk fonts-noto-color-emoji fonts-noto-core fonts-symbola \
    && rm -rf /var/lib/apt/lists/*

FROM base AS build
WORKDIR /source
ENV UV_PROJECT_ENVIRONMENT=/opt/blindgrade UV_PYTHON=/usr/bin/python3 UV_NO_CACHE=1
# "adoption" adds what `import chats` needs.
ARG EXTRA=""
# The packages come first, so that a change to the code does not fetch them again.
COPY pyproject.toml uv.lock ./
COPY scripts scripts
RUN python3 -c "import pathlib, scripts.uv; scripts.uv.find_or_fetch(root=pathlib.Path.cwd())" \
    && .tools/uv sync --frozen --no-dev --no-install-project ${EXTRA:+--extra "$EXTRA"}
COPY . .
RUN .tools/uv sync --frozen --no-dev --no-editable ${EXTRA:+--extra "$EXTRA"}

FROM base
RUN useradd --uid 10001 --create-home blindgrade \
    && install -d -o blindgrade -g blindgrade -m 700 /data
COPY --from=build /opt/blindgrade /opt/blindgrade
ENV PATH=/opt/blindgrade/bin:$PATH BLINDGRADE_HOME=/data LANG=C.UTF-8
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["blindgrade", "serve", "--host", "0.0.0.0"]
