# Traefik fills in the variables, which come from .env.
http:
  routers:
    # What homeservers and Web Push senders need: pushes and discovery.
    tacet-public:
      priority: 2
      rule: >-
        Host(`{{ env "PUSH_HOST" }}`) && (
        Path(`/_matrix/push/v1/notify`) || Path(`/v1/health`) ||
        PathRegexp(`^/up[-_A-Za-z0-9]*$`) &&
        (Method(`POST`) || Method(`PUT`) || Query(`up`, `1`) || Query(`unifiedpush`, `1`)))
      service: tacet

    tacet-private:
      priority: 1
      rule: Host(`{{ env "PUSH_HOST" }}`)
      middlewares: [vpn-only]
      service: tacet

    tuwunel:
      rule: Host(`{{ env "MATRIX_HOST" }}`)
      service: tuwunel

  middlewares:
    # With no ipStrategy it judges the connection, and no header.
    vpn-only:
      ipAllowList:
        sourceRange: {{ env "VPN_NETWORKS" | nospace | splitList "," | toJson }}

  services:
    tacet:
      loadBalancer:
        servers:
          - url: http://tacet:2586
    tuwunel:
      loadBalancer:
        servers:
          - url: http://tuwunel:6167
