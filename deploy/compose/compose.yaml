# A cluster on one machine. docs/deploy.md says what goes in .env and certificates/.
name: flashmall

x-node: &node
  image: flashmall
  restart: unless-stopped
  stop_grace_period: 40s
  ulimits: {nofile: 200000}
  cap_drop: [ALL]
  depends_on:
    mysql: {condition: service_healthy}
    valkey: {condition: service_healthy}
  env_file: .env
  environment:
    FLASHMALL_DATABASE: mysql://flashmall:${DATABASE_PASSWORD:?}@mysql:3306/flashmall
    FLASHMALL_REDIS: redis://valkey:6379
    FLASHMALL_SECRET: ${FLASHMALL_SECRET:?}
    FLASHMALL_PUBLIC_URL: ${FLASHMALL_PUBLIC_URL:?}
    FLASHMALL_TRUSTED_PROXIES: 172.29.0.0/24
    FLASHMALL_METRICS_LISTEN: 0.0.0.0:9090

services:
  nginx:
    image: nginx:1.28
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    ulimits: {nofile: 65536}
    depends_on:
      sale: {condition: service_started, restart: true}
      shop: {condition: service_started, restart: true}
    volumes:
      - ../nginx/nginx.conf:/source/nginx.conf:ro
      - ./nginx.sed:/source/nginx.sed:ro
      - ./certificates:/etc/flashmall:ro
    command: [sh, -c, "sed -f /source/nginx.sed /source/nginx.conf >/etc/nginx/nginx.conf && exec nginx -g 'daemon off;'"]

  sale:
    <<: *node
    command: [serve, --role, sale]
    pull_policy: never
    deploy: {replicas: 2}
  shop:
    <<: *node
    command: [serve, --role, shop]
    build: ../..
  worker:
    <<: *node
    command: [serve, --role, worker]
    pull_policy: never

  mysql:
    image: mysql:8.4
    restart: unless-stopped
    command: [--innodb-buffer-pool-size=1G, --innodb-redo-log-capacity=512M, --max-connections=500]
    environment:
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
      MYSQL_DATABASE: flashmall
      MYSQL_USER: flashmall
      MYSQL_PASSWORD: ${DATABASE_PASSWORD:?}
    volumes: [mysql:/var/lib/mysql]
    healthcheck:
      # Over TCP, because the server that sets up a new volume listens only on its socket.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]
      interval: 2s
      start_period: 2m

  valkey:
    image: valkey/valkey:9
    restart: unless-stopped
    command: [valkey-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    volumes: [valkey:/data]
    healthcheck:
      test: [CMD, valkey-cli, ping]
      interval: 2s

volumes:
  mysql:
  valkey:

networks:
  default:
    ipam:
      config: [{subnet: 172.29.0.0/24}]
