# Two images: `docker build .` for the CPU, and `docker build --target cuda .` for an NVIDIA GPU. See docs/operating.md.

FROM golang:1.26-bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends python3-pip
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make dist && mkdir /opt/parascope && tar -xzf dist/*.tar.gz -C /opt/parascope --strip-components 1

FROM build AS build-cuda
RUN XDG_CACHE_HOME=/opt/cache /opt/parascope/dashboard setup-gpu

FROM debian:bookworm-slim AS base
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/parascope parascope
COPY --from=build /opt/parascope /opt/parascope
ENV PATH=/opt/parascope:$PATH \
    DASHBOARD_DATA_DIR=/var/lib/parascope/data \
    DASHBOARD_LISTEN=0.0.0.0:8080 \
    HF_HOME=/var/lib/parascope/huggingface
USER 10001:10001
WORKDIR /var/lib/parascope
VOLUME /var/lib/parascope
EXPOSE 8080
ENTRYPOINT ["dashboard"]
CMD ["serve"]

# The driver comes from the host, through NVIDIA's container toolkit.
FROM base AS cuda
COPY --from=build-cuda --chown=10001:10001 /opt/cache /opt/cache
ENV XDG_CACHE_HOME=/opt/cache NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility

FROM base AS cpu
