global:
  checkNewVersion: false
  sendAnonymousUsage: false

# There is no accessLog, and the level stays above DEBUG: URLs hold endpoints.
log:
  level: WARN

entryPoints:
  https:
    address: ":443"
    http:
      tls:
        certResolver: acme

certificatesResolvers:
  acme:
    acme:
      storage: /certificates/acme.json
      tlsChallenge: {}

providers:
  file:
    filename: /etc/traefik/routes.yml
