base-url: https://push.example.org
listen-http: 127.0.0.1:0
listen-https: 127.0.0.1:0
acme-email: admin@example.org
acme-directory: https://127.0.0.1:37799/dir
log-level: error
enable-metrics: true
cache-file: cache.db
attachment-cache-dir: files
auth-file: auth.db
auth-default-access: deny-all
auth-access: ["*:up*:write-only"]
auth-bootstrap-user: phone
unifiedpush-ownership: true
wake-listen: 127.0.0.1:0
wake-origin: https://wake.example.org
wake-gateways: [{origin: "https://wake.example.org", pin: "0000000000000000000000000000000000000000000000000000000000000001"}]
push-apps: [{id: org.example.chat, apns: {key-file: apns.p8, key-id: ABCDE12345, team-id: TEAM567890}}]
web-push-file: browsers.db
web-push-email-address: admin@example.org
web-push-public-key: BP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6TlzAC8wEqKK6PBru3jl7A8
web-push-private-key: yfWPiYE-n46HLnH0KqZOF1fJJU3MYrct3AELtAQ-oRw
