# ./install.sh writes .env and starts this. Any THOUGHTKEEP_ setting that you add to .env reaches the server.
name: thoughtkeep # COMPOSE_PROJECT_NAME in .env overrides it.

# Docker from a snap starts no container with `init` or `no-new-privileges`. So the server's image has an init
# of its own, and neither image has a setuid program.
x-service: &service
  restart: unless-stopped
  cap_drop: [ALL]
  logging: { driver: "${THOUGHTKEEP_LOG_DRIVER:-local}" }

services:
  app:
    <<: *service
    build: .
    # The same port inside and out, so that the addresses that it prints are right on the host.
    command: [thoughtkeep, serve, --host, 0.0.0.0, --port, "${THOUGHTKEEP_PORT:-8421}"]
    env_file: .env
    environment:
      DATABASE_URL: postgresql://thoughtkeep_app:${THOUGHTKEEP_APP_PASSWORD:?run ./install.sh}@db/thoughtkeep
      DATABASE_ADMIN_URL: postgresql://thoughtkeep_admin:${THOUGHTKEEP_ADMIN_PASSWORD:?run ./install.sh}@db/thoughtkeep
    ports:
      - ${THOUGHTKEEP_BIND:-127.0.0.1}:${THOUGHTKEEP_PORT:-8421}:${THOUGHTKEEP_PORT:-8421}
    # Gives Linux the name by which Docker Desktop reaches the host, and so an Ollama there.
    extra_hosts:
      - ${THOUGHTKEEP_EXTRA_HOST:-host.docker.internal:host-gateway}
    volumes:
      - data:/var/lib/thoughtkeep
      - keys:/etc/thoughtkeep
      - cache:/var/cache/thoughtkeep
      - ${THOUGHTKEEP_BACKUP_VOLUME:-backups}:/var/backups/thoughtkeep
    depends_on:
      db: { condition: service_healthy }
    healthcheck:
      test:
        - CMD
        - python3
        - -c
        - from urllib.request import urlopen; urlopen('http://127.0.0.1:${THOUGHTKEEP_PORT:-8421}/api/health')
      interval: 10s
      start_period: 5m
    stop_grace_period: 30s

  db:
    <<: *service
    build: { context: ., dockerfile: db/Dockerfile }
    # Never the master key: this container holds only what is sealed.
    environment:
      THOUGHTKEEP_APP_PASSWORD: ${THOUGHTKEEP_APP_PASSWORD}
      THOUGHTKEEP_ADMIN_PASSWORD: ${THOUGHTKEEP_ADMIN_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    # Postgres builds vector indexes in shared memory, of which Docker gives 64 MB.
    shm_size: 512mb
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1]
      interval: 3s
      start_period: 5m
    stop_grace_period: 2m

  # HTTPS with a certificate from Let's Encrypt. `./install.sh --domain NAME` turns it on.
  caddy:
    <<: *service
    profiles: [https]
    image: caddy:2
    command: caddy reverse-proxy --from ${THOUGHTKEEP_DOMAIN:-localhost} --to app:${THOUGHTKEEP_PORT:-8421}
    cap_add: [NET_BIND_SERVICE]
    ports: ["80:80", "443:443"]
    volumes:
      - certificates:/data
    depends_on: [app]

volumes:
  backups:
  cache:
  certificates:
  data:
  database:
  keys:
