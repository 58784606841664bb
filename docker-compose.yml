# One broker, the agents and the web app, reachable from this machine only.
#   docker compose up --detach
#   docker compose logs web          shows the sign-in link
name: crowdmt

x-crowdmt: &crowdmt
  build:
    context: .
    dockerfile: ops/Dockerfile
  environment:
    CROWDMT_BROKER: broker:19092
    CROWDMT_DATA: /data
  depends_on:
    broker:
      condition: service_healthy
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  stop_grace_period: 30s
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:9400/ready')"]
    interval: 15s
    timeout: 10s
    start_period: 60s

services:
  broker:
    image: apache/kafka:4.1.1
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://0.0.0.0:19092,OUTSIDE://0.0.0.0:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://broker:19092,OUTSIDE://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
      # With no replica, only the disk makes an acknowledged write survive a power cut.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: "1"
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["broker:/var/lib/kafka/data"]
    restart: unless-stopped
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "broker:19092"]
      interval: 15s
      timeout: 20s
      start_period: 60s

  agents:
    <<: *crowdmt
    command: [agent, sequencer, selector, aggregator, learner, tuner, evaluator, --monitor, "0.0.0.0:9400"]
    volumes: ["agents:/data"]

  web:
    <<: *crowdmt
    command: [serve, --host, 0.0.0.0, --port, "8000", --monitor, "0.0.0.0:9400"]
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["web:/data"]

volumes:
  broker:
  agents:
  web:
