# ./make-passwords, and then one of these. docs/docker.md has the rest.
#   docker compose --profile demo up --detach    simulated sources, offline
#   docker compose --profile live up --detach    the real logs, as weir/weir.toml says
name: weir

x-service: &service
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local} # It rotates, which the default does not.

x-checks: &checks {interval: 10s, timeout: 5s, retries: 3, start_period: 60s}

x-daemon: &daemon
  <<: *service
  # The same port inside and out, so that the link from `weir console` works.
  ports: ["127.0.0.1:9478:9478"]
  stop_signal: SIGTERM
  # Above drain_timeout (15 s) and the 5 s that weir may take after it.
  stop_grace_period: 30s
  healthcheck:
    <<: *checks
    test: [CMD, curl, --fail, --silent, --show-error, --noproxy, "*", "http://127.0.0.1:9478/readyz"]

services:
  weir:
    <<: *daemon
    profiles: [live]
    build: {context: .., dockerfile: docker/Dockerfile, target: weir}
    depends_on:
      postgres: {condition: service_healthy}
    environment:
      WEIR_DATABASE_URL: postgresql://weir@postgres/weir
      PGPASSWORD: ${POSTGRES_PASSWORD:?run docker/make-passwords}
    env_file:
      - {path: weir.env, required: false}
    networks: [default, database]
    volumes:
      # The directory, since a mounted file would not follow an editor that replaces it.
      - ./weir:/etc/weir:ro
      - state:/var/lib/weir

  demo:
    <<: *daemon
    profiles: [demo]
    build: {context: .., dockerfile: docker/Dockerfile, target: demo}
    networks:
      default: {aliases: [weir]}
    volumes: ["demo:/var/lib/weir"]

  postgres:
    <<: *service
    profiles: [live]
    # The major version of the pg_dump in weir's image, which cannot back up a newer server.
    image: postgres:15.14-bookworm
    user: postgres
    environment:
      POSTGRES_USER: weir
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run docker/make-passwords}
    networks: [database]
    volumes: ["postgres:/var/lib/postgresql/data"]
    tmpfs: [/tmp, "/var/run/postgresql:uid=999,gid=999"]
    shm_size: 256mb
    stop_grace_period: 1m
    healthcheck:
      <<: *checks
      # Over TCP, since the server that sets up a new volume listens on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, weir]

  prometheus:
    <<: *service
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/weir/docker/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=30d
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yml:/etc/weir/docker/prometheus.yml:ro
      - ../config/prometheus:/etc/weir/config/prometheus:ro
      - prometheus:/prometheus
    stop_grace_period: 30s
    healthcheck:
      <<: *checks
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]

  grafana:
    <<: *service
    image: grafana/grafana:12.1.1
    depends_on:
      prometheus: {condition: service_healthy}
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run docker/make-passwords}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/weir.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/datasources.yml:/etc/grafana/provisioning/datasources/weir.yml:ro
      - ./grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/weir.yml:ro
      - ../config/grafana:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    healthcheck:
      <<: *checks
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]

networks:
  database: {internal: true}

volumes:
  state:
  demo:
  postgres:
  prometheus:
  grafana:
