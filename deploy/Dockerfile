# From the project's root: docker build -f deploy/Dockerfile -t tacet .

FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
RUN --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -ldflags='-s -w' -o /image/usr/bin/tacet ./cmd/tacet
RUN mkdir -m 1777 /image/tmp && mkdir /state

FROM scratch
COPY --from=build /image /
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
# A new volume takes its owner from this folder.
COPY --from=build --chown=65532:65532 /state /var/lib/tacet
USER 65532:65532
WORKDIR /var/lib/tacet
VOLUME /var/lib/tacet
EXPOSE 80 443 51820/udp
HEALTHCHECK --interval=30s --timeout=10s --start-period=30s CMD ["/usr/bin/tacet", "health"]
ENTRYPOINT ["/usr/bin/tacet"]
CMD ["serve"]
