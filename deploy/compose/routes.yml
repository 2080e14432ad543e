# Traefik fills in the variables, which come from .env.
http:
  routers:
    # tacet decides who may do what, since only it can tell a device's token from a password.
    tacet:
      rule: Host(`{{ env "PUSH_HOST" }}`)
      service: tacet

    tuwunel:
      rule: Host(`{{ env "MATRIX_HOST" }}`)
      service: tuwunel

  services:
    tacet:
      loadBalancer:
        servers:
          - url: http://tacet:2586
    tuwunel:
      loadBalancer:
        servers:
          - url: http://tuwunel:6167
