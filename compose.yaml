# A server with PostgreSQL, an S3 store and workers. docs/operating.md has the steps.
name: parascope

x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: parascope
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?set it in .env, as docs/operating.md shows}

x-storage: &storage
  <<: *s3-keys
  DASHBOARD_DATABASE: postgres://parascope@postgres:5432/parascope?sslmode=disable
  DASHBOARD_BLOBS: s3://parascope?endpoint=http://s3:8333&create=true
  DASHBOARD_SECRET: ${DASHBOARD_SECRET:-}
  PGPASSWORD: &database-password ${POSTGRES_PASSWORD:?set it in .env, as docs/operating.md shows}

x-parascope: &parascope
  build: {context: ., target: cpu}
  environment: *storage
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    postgres: {condition: service_healthy}
    s3: {condition: service_healthy}

services:
  server:
    <<: *parascope
    command: serve --no-scoring
    environment:
      <<: *storage
      DASHBOARD_PUBLIC_URL: ${PUBLIC_URL:-http://127.0.0.1:8080}
      DASHBOARD_TRUSTED_PROXY: ${TRUSTED_PROXY:-}
      HF_TOKEN: ${HF_TOKEN:-}
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["server:/var/lib/parascope"]
    healthcheck:
      test: curl --fail --silent http://127.0.0.1:8080/healthz
      interval: 10s

  # Each has a volume of its own, which is only a cache.
  worker:
    <<: *parascope
    command: worker --device cpu --threads ${WORKER_THREADS:-2}
    deploy:
      replicas: ${WORKERS:-2}

  gpu-worker:
    <<: *parascope
    profiles: [gpu]
    build: {context: ., target: cuda}
    command: worker --device cuda
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: parascope
      POSTGRES_PASSWORD: *database-password
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which stays closed while the image sets up the database.
      test: pg_isready --host 127.0.0.1 --username parascope
      interval: 5s
      retries: 20

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    entrypoint: weed
    # Its master, volume and filer ask for no keys, so they stay on the container's loopback.
    command: >-
      server -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0
      -volume.max=0 -master.volumeSizeLimitMB=1024 -master.telemetry=false
    environment: *s3-keys
    volumes: ["s3:/data"]
    healthcheck:
      test: wget -q -O /dev/null http://127.0.0.1:8333/healthz
      interval: 5s
      retries: 20

volumes:
  server:
  postgres:
  s3:
