# The Thoughtkeep server. It expects the database of db/Dockerfile; docker-compose.yml joins the two.
FROM debian:trixie-slim AS base
# Backups need pg_dump and pg_restore, and recordings need ffmpeg.
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates ffmpeg passwd postgresql-client-17 python3 tini tzdata \
 && rm -rf /var/lib/apt/lists/*

FROM base AS build
# The compiler is for the few dependencies that publish no wheel for some processors.
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev python3-dev python3-venv
COPY requirements.lock /src/
RUN python3 -m venv /opt/thoughtkeep \
 && /opt/thoughtkeep/bin/pip install --no-cache-dir --requirement /src/requirements.lock
COPY pyproject.toml README.md LICENSE /src/
COPY app /src/app
RUN /opt/thoughtkeep/bin/pip install --no-cache-dir --no-deps /src

FROM base
RUN useradd --system --uid 421 --user-group --home-dir /var/lib/thoughtkeep thoughtkeep \
 && install -d -o thoughtkeep -g thoughtkeep -m 700 \
      /var/lib/thoughtkeep /var/cache/thoughtkeep /var/backups/thoughtkeep /etc/thoughtkeep
COPY --from=build /opt/thoughtkeep /opt/thoughtkeep
ENV PATH=/opt/thoughtkeep/bin:/usr/lib/postgresql/17/bin:/usr/bin:/bin \
    THOUGHTKEEP_DATA_DIR=/var/lib/thoughtkeep \
    XDG_CONFIG_HOME=/etc/thoughtkeep \
    THOUGHTKEEP_CACHE_DIR=/var/cache/thoughtkeep \
    THOUGHTKEEP_BACKUP_DIR=/var/backups/thoughtkeep
USER thoughtkeep
WORKDIR /var/lib/thoughtkeep
EXPOSE 8421
CMD ["thoughtkeep", "serve", "--host", "0.0.0.0"]
