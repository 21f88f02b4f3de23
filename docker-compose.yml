# docker compose up --build --scale process=2
# deploy/site/cameras.yaml lists the cameras. With SACCADE_VIEWER_TOKEN set, the viewer is at http://127.0.0.1:8420/.
# With --profile monitoring, Prometheus is at http://127.0.0.1:9090/.
x-saccade: &saccade
  build: .
  restart: unless-stopped
  stop_grace_period: 45s
  volumes:
    # The folder and not the file, since an editor may replace the file.
    - &site ./deploy/site:/site:ro
  depends_on:
    kafka:
      condition: service_healthy

x-settings: &settings
  SACCADE_BOOTSTRAP: kafka:9092
  SACCADE_CAMERAS: /site/cameras.yaml
  SACCADE_METRICS: 0.0.0.0:9100

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_RETENTION_CHECK_INTERVAL_MS: 30000
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      # With the defaults, which expect three brokers, exactly-once hangs and says nothing.
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      test: /opt/kafka/bin/kafka-broker-api-versions.sh --bootstrap-server 127.0.0.1:9092
      interval: 60s
      start_period: 120s
      start_interval: 3s

  ingest:
    <<: *saccade
    # If it ended with a recording, Docker would start it again, and the recording would be published over and over.
    command: [ingest, --live, --keep-running]
    environment:
      <<: *settings
      SOURCE: ${SOURCE:-}
    env_file:
      - path: deploy/secrets.env
        required: false

  process:
    <<: *saccade
    command: [process, --trace]
    environment: *settings

  sink:
    <<: *saccade
    command: [sink, --out, /data/out]
    environment:
      <<: *settings
      SACCADE_VIEWER_TOKEN: ${SACCADE_VIEWER_TOKEN:-}
      SACCADE_VIEWER: ${SACCADE_VIEWER_TOKEN:+0.0.0.0:8420}
    ports:
      - 127.0.0.1:8420:8420
    volumes:
      - *site
      - results:/data

  prometheus:
    image: prom/prometheus:v2.42.0
    profiles: [monitoring]
    restart: unless-stopped
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./deploy/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus

volumes:
  kafka:
  prometheus:
  results:
