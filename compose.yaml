# `docker compose up -d` starts a site, and `docker compose logs server` has the link to sign in with.
# See docs/installing.md.

x-settings: &settings
  COPYDESK_DATABASE_URL: postgresql://copydesk@/copydesk?host=/var/run/postgresql
  COPYDESK_SEARCH_URL: ${COPYDESK_SEARCH_URL-weaviate://weaviate:8080}
  COPYDESK_PUBLIC_URL: ${COPYDESK_PUBLIC_URL:-http://localhost:5290}
  COPYDESK_TRUSTED_PROXIES: ${COPYDESK_TRUSTED_PROXIES:-}
  COPYDESK_MODEL_URL: ${COPYDESK_MODEL_URL:-}
  COPYDESK_MODEL: ${COPYDESK_MODEL:-}
  COPYDESK_MODEL_KEY: ${COPYDESK_MODEL_KEY:-}

x-copydesk: &copydesk
  build: .
  init: true
  environment: *settings
  volumes:
    - home:/var/lib/copydesk
    - models:/var/cache/copydesk
    - postgres-socket:/var/run/postgresql
  networks: [default, search]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 40s # drain_seconds, and 20 to close.
  restart: unless-stopped
  depends_on:
    init:
      condition: service_completed_successfully

services:
  init:
    <<: *copydesk
    command: [init]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy
      weaviate:
        condition: service_started # Until it answers, search goes by keywords.

  server:
    <<: *copydesk
    command: [serve]
    ports: ["127.0.0.1:5290:5290"]

  worker:
    <<: *copydesk
    command: [worker]
    environment:
      <<: *settings
      COPYDESK_MONITORING_PORT: "5290" # Where the image's health check asks.
    deploy:
      replicas: 2

  postgres:
    image: pgvector/pgvector:0.8.1-pg17
    command: [postgres, -c, max_connections=300]
    # It has no password because it has no network: only containers that mount its socket reach it.
    network_mode: none
    environment:
      POSTGRES_USER: copydesk
      POSTGRES_HOST_AUTH_METHOD: trust
    volumes:
      - postgres:/var/lib/postgresql/data
      - postgres-socket:/var/run/postgresql
    shm_size: 256m
    healthcheck:
      # Over TCP, since the socket also answers while the image is still making the database.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=copydesk]
      interval: 5s
      retries: 24
    restart: unless-stopped

  weaviate:
    image: semitechnologies/weaviate:1.39.0
    environment:
      AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED: "true"
      CLUSTER_HOSTNAME: weaviate # Its data is tied to this name, and a container's own changes.
      DISABLE_TELEMETRY: "true"
      PERSISTENCE_DATA_PATH: /var/lib/weaviate
    volumes:
      - weaviate:/var/lib/weaviate
    networks: [search]
    cap_drop: [ALL]
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:8080/v1/.well-known/ready"]
      interval: 15s
      start_period: 60s
    restart: unless-stopped

networks:
  search:
    internal: true

volumes:
  home:
  models:
  postgres:
  postgres-socket:
  weaviate:
