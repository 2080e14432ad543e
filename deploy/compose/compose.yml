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
      TACET_AUTH_DEFAULT_ACCESS: deny-all
      TACET_AUTH_ACCESS: "*:up*:write-only"
      TACET_AUTH_BOOTSTRAP_USER: phone
      TACET_UNIFIEDPUSH_OWNERSHIP: "true"
      # tacet checks again what routes.yml does, so that one mistake opens nothing.
      TACET_BEHIND_PROXY: "true"
      TACET_PROXY_TRUSTED_HOSTS: &traefik 172.31.255.254
      TACET_PRIVATE_NETWORKS: ${VPN_NETWORKS:?}
      TACET_PUBLIC_ACCESS: pushes

  tuwunel:
    <<: *hardened
    image: jevolk/tuwunel:latest
    # A migration after an upgrade must not be cut short.
    stop_grace_period: 30m
    volumes:
      - tuwunel:/var/lib/tuwunel
      - ./tuwunel.toml:/etc/tuwunel.toml:ro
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
    # Routes come from a file, so it needs no Docker socket.
    volumes:
      - certificates:/certificates
      - ./traefik.yml:/etc/traefik/traefik.yml:ro
      - ./routes.yml:/etc/traefik/routes.yml:ro
    environment:
      PUSH_HOST: ${PUSH_HOST:?}
      MATRIX_HOST: ${MATRIX_HOST:?}
      VPN_NETWORKS: ${VPN_NETWORKS:?}
    networks:
      default:
        ipv4_address: *traefik
        # Tuwunel's pushes never leave this network.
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
