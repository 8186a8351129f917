# PostgreSQL 17 with pgvector, Apache AGE and pg_cron, all from Debian. Built from the repository's root.
FROM debian:trixie-slim

# The cluster is made at first start, in the volume, so the package must not make one of its own.
RUN apt-get update \
 && mkdir -p /etc/postgresql-common \
 && echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.conf \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      postgresql-17 postgresql-17-age postgresql-17-cron postgresql-17-pgvector \
 && rm -rf /var/lib/apt/lists/* \
 && install -d -o postgres -g postgres -m 700 /var/lib/postgresql/data \
 && find / -xdev -type f -perm /6000 -exec chmod a-s {} +

COPY app/thoughtkeep/core/store/embedded/first_start.sql app/thoughtkeep/core/store/embedded/settings.conf db/start.sh \
     /usr/share/thoughtkeep/
RUN chmod -R a+rX /usr/share/thoughtkeep

ENV PATH=/usr/lib/postgresql/17/bin:/usr/bin:/bin PGDATA=/var/lib/postgresql/data/17
USER postgres
EXPOSE 5432
# A fast shutdown: the default one waits for every client to leave.
STOPSIGNAL SIGINT
CMD ["bash", "/usr/share/thoughtkeep/start.sh"]
