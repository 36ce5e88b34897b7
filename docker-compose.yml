name: kibitz

x-database: &database
  KIBITZ_DATABASE_URL: postgresql://kibitz@db:5432/kibitz
  PGPASSFILE: /run/kibitz/pgpass

# Taken from the shell, or else from .env, where any other setting goes. With --env-file, Compose
# looks for these in that file instead, and drops what .env says of them.
x-passed: &passed
  KIBITZ_LLM_API_KEY:
  KIBITZ_LLM_BASE_URL:
  KIBITZ_LLM_MODEL:
  KIBITZ_SLOTS:

x-confined: &confined
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-kibitz: &kibitz
  <<: *confined
  build:
    context: .
    dockerfile: docker/Dockerfile
  volumes:
    - secrets:/run/kibitz:ro

x-long-running: &long-running
  <<: *kibitz
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  depends_on:
    migrate:
      condition: service_completed_successfully

x-ollama: &ollama
  <<: *confined
  image: ollama/ollama:0.24.0
  profiles: [ollama]
  user: "10001"

services:
  setup:
    <<: *kibitz
    command: [make-secrets, /run/kibitz]
    volumes:
      - secrets:/run/kibitz
      - models:/var/lib/ollama # mounted here first, so that Ollama needs no root to write it

  db:
    <<: *confined
    image: postgres:15-bookworm
    user: postgres
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_DB: kibitz
      POSTGRES_USER: kibitz
      POSTGRES_PASSWORD_FILE: /run/kibitz/database_password
    volumes:
      - database:/var/lib/postgresql/data
      - secrets:/run/kibitz:ro
    healthcheck:
      # Over TCP: while it sets up a new database, the server listens on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --port=5432, --username=kibitz]
      interval: 2s
      start_period: 1m
    depends_on:
      setup:
        condition: service_completed_successfully

  migrate:
    <<: *kibitz
    command: [kibitz, migrate]
    environment: *database
    depends_on:
      db:
        condition: service_healthy

  api:
    <<: *long-running
    command: [kibitz, serve, --host, 0.0.0.0, --port, "8000", --no-worker]
    environment:
      <<: [*database, *passed]
      KIBITZ_TOKEN:
      KIBITZ_TOKEN_FILE: /run/kibitz/token
    ports:
      - ${KIBITZ_PUBLISH:-127.0.0.1:8000}:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import httpx; httpx.get('http://127.0.0.1:8000/health', trust_env=False).raise_for_status()
      interval: 10s
      start_period: 1m

  worker:
    <<: *long-running
    command: [kibitz, worker]
    environment:
      <<: [*database, *passed]
      KIBITZ_HEARTBEAT_FILE: /tmp/heartbeat
    healthcheck:
      test: [CMD-SHELL, find /tmp/heartbeat -mmin -1 | grep -q .]
      interval: 10s
      start_period: 1m

  ollama:
    <<: *ollama
    restart: unless-stopped
    environment:
      HOME: /var/lib/ollama
      OLLAMA_CONTEXT_LENGTH: 12288 # A prompt and the longest reply; its default of 4,096 is less.
    volumes:
      - models:/var/lib/ollama
    healthcheck:
      test: [CMD, ollama, list]
      interval: 5s
    depends_on:
      setup:
        condition: service_completed_successfully

  ollama-model:
    <<: *ollama
    command: [pull, "${KIBITZ_LLM_MODEL:-}"]
    environment:
      HOME: /tmp
      OLLAMA_HOST: ollama:11434
    depends_on:
      ollama:
        condition: service_healthy

volumes:
  database:
  models:
  secrets:
