# From the repository's root: docker build --file docker/Dockerfile [--target demo] --tag weir .

FROM debian:12-slim AS build
ENV DEBIAN_FRONTEND=noninteractive
# Debian 12's compiler and CMake are too old. This compiler is told to use Debian's headers and libraries.
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates libc6-dev \
 && micromamba create --yes --override-channels --channel conda-forge --prefix /opt/gcc gxx=16 \
 && micromamba create --yes --override-channels --channel conda-forge --prefix /opt/cmake cmake=4.4
ENV PATH=$PATH:/opt/cmake/bin CXX=/opt/gcc/bin/g++ CXXFLAGS=--sysroot=/
WORKDIR /src
COPY . .
RUN scripts/build
RUN cd build && cpack -G DEB

FROM debian:12-slim AS installed
# Fixed ids keep a volume's files readable from one image to the next.
RUN groupadd --gid 9478 weir \
 && useradd --uid 9478 --gid weir --no-create-home --home-dir /var/lib/weir --shell /usr/sbin/nologin weir
COPY --from=build /src/build/weir_*.deb /tmp/
# weir uses Postgres's programs, but neither Debian's cluster nor its TLS key, which every copy of the image would share.
RUN export DEBIAN_FRONTEND=noninteractive \
 && apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates curl postgresql-common \
 && mkdir -p /etc/postgresql-common/createcluster.d \
 && echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.d/weir.conf \
 && apt-get install --yes --no-install-recommends /tmp/weir_*.deb \
 && apt-get clean \
 && rm -rf /tmp/weir_*.deb /var/lib/apt/lists/* /etc/ssl/private/ssl-cert-snakeoil.key
# So that a config of one's own keeps its state there too, without naming it.
ENV STATE_DIRECTORY=/var/lib/weir
WORKDIR /var/lib/weir
USER 9478:9478
EXPOSE 9478

# weir and the simulator share a container, since the simulator listens on loopback only.
FROM installed AS demo
COPY --from=build /src/build/weir-sim /usr/bin/weir-sim
COPY scripts/demo /usr/bin/weir-demo
ENV WEIR_CONFIG=/var/lib/weir/demo/weir.toml
ENTRYPOINT ["weir-demo", "/usr/bin", "/var/lib/weir/demo"]
CMD ["--listen", "0.0.0.0:9478"]

FROM installed AS weir
ENTRYPOINT ["weir"]
CMD ["run"]
