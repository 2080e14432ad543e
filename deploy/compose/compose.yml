# A Matrix homeserver whose pushes stay at home. See docs/deploy.md.
name: tacet

x-hardened: &hardened
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  tacet:
    <<: *hardened
    build:
      context: ../..
      dockerfile: deploy/Dockerfile
    # With database-url a node drains for 20 seconds, and Docker would kill it after 10.
    stop_grace_period: 30s
    read_only: true
    tmpfs: [/tmp]
    volumes:
      - tacet:/var/lib/tacet
    environment:
      TACET_BASE_URL: https://${PUSH_HOST:?}
      TACET_LISTEN_HTTP: ":2586"
      TACET_CACHE_FILE: cache.db
      TACET_AUTH_FILE: auth.db
      TACET_CACHE_DURATION: 3d
      TACET_AUTH_DEFAULT_ACCESS: deny-all
      TACET_AUTH_ACCESS: "*:up*:write-only"
      TACET_UNIFIEDPUSH_OWNERSHIP: "true"
      TACET_WEBSOCKET_KEEPALIVE_INTERVAL: 4m30s
      TACET_BEHIND_PROXY: "true"
      TACET_PROXY_TRUSTED_HOSTS: &traefik 172.31.255.254
      TACET_PUBLIC_DEVICE_ACCESS: ${PUBLIC_DEVICE_ACCESS:-false}
      TACET_PRIVATE_NETWORKS: ${VPN_NETWORKS:-}
      TACET_PUBLIC_ACCESS: pushes

  tuwunel:
    <<: *hardened
    image: jevolk/tuwunel:latest
    # A migration after an upgrade must not be cut short.
    stop_grace_period: 30m
    volumes:
      - tuwunel:/var/lib/tuwunel
      - ./tuwunel.toml:/etc/tuwunel.toml:ro
    # Pushes go to Traefik and never leave this network. Docker's DNS would give the
    # outside address while Traefik is down, and Tuwunel would keep it for three hours.
    extra_hosts: ["${PUSH_HOST:?}:172.31.255.254"]
    environment:
      TUWUNEL_CONFIG: /etc/tuwunel.toml
      TUWUNEL_SERVER_NAME: ${MATRIX_HOST:?}
      TUWUNEL_REGISTRATION_TOKEN: ${REGISTRATION_TOKEN:?}
      TUWUNEL_WELL_KNOWN__CLIENT: https://${MATRIX_HOST:?}
      TUWUNEL_WELL_KNOWN__SERVER: ${MATRIX_HOST:?}:443

  traefik:
    <<: *hardened
    image: traefik:v3.7
    cap_add: [NET_BIND_SERVICE]
    read_only: true
    ports: ["443:443"]
    # These are flags because Traefik's own settings file can take nothing from .env.
    command:
      - --global.checkNewVersion=false
      - --global.sendAnonymousUsage=false
      # There is no access log, and the level stays above DEBUG: URLs hold endpoints.
      - --log.level=WARN
      - --entryPoints.https.address=:443
      - --entryPoints.https.http.tls.certResolver=acme
      - --certificatesResolvers.acme.acme.email=${ACME_EMAIL:?}
      - --certificatesResolvers.acme.acme.storage=/certificates/acme.json
      - --certificatesResolvers.acme.acme.tlsChallenge=true
      # Routes come from a file, so it needs no Docker socket.
      - --providers.file.filename=/etc/traefik/routes.yml
    volumes:
      - certificates:/certificates
      - ./routes.yml:/etc/traefik/routes.yml:ro
    environment:
      PUSH_HOST: ${PUSH_HOST:?}
      MATRIX_HOST: ${MATRIX_HOST:?}
    networks:
      default:
        ipv4_address: *traefik
        # For tacet doctor.
        aliases: ["${PUSH_HOST:?}"]

networks:
  default:
    ipam:
      config:
        - subnet: 172.31.255.0/24
          # No other container may be given the trusted address.
          ip_range: 172.31.255.0/25

volumes:
  certificates:
  tacet:
  tuwunel:
