# A private push broker for Matrix and UnifiedPush. Start it with:
#
#     tacet serve -c server.yml
#
# docs/settings.md lists every key.

# Phones and the homeserver must know the server by this URL. To serve more than
# this machine, put an address that they can reach, such as the VPN's, in both.
base-url: http://127.0.0.1:2586
listen-http: 127.0.0.1:2586

# Both files are sealed with ./data/tacet.key. Back it up with them.
cache-file: ./data/cache.db
auth-file: ./data/auth.db

# A homeserver pushes without a login, so anyone may write to an endpoint.
# Everything else needs an account and a rule.
auth-default-access: deny-all
auth-access:
  - "*:up*:write-only"

# An endpoint's pushes go only to the account that first read it.
unifiedpush-ownership: true

# The first start makes this account, which may read endpoints, and writes its
# password to ./data/bootstrap-password.
auth-bootstrap-user: phone

# Set this to / for the inbox, and admin-listen for the console.
web-root: disable
