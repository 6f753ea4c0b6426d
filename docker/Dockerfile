# From the repository's root:
#   docker build -f docker/Dockerfile --target slim -t treeline:slim .
#   docker build -f docker/Dockerfile --target full -t treeline:full .

FROM docker.io/library/rust:1.95-bookworm AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock docker/build-static.sh ./
# Cargo reads no manifest whose benchmarks are missing.
COPY benches/*.rs benches/
COPY src src
COPY models models
COPY grammars grammars
RUN ./build-static.sh /treeline

FROM scratch AS slim
COPY --from=build /treeline /treeline
COPY LICENSE-APACHE LICENSE-MIT models/LICENSE-* models/*.md /licences/
USER 65532:65532
ENV TREELINE_HOST=0.0.0.0
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=4s --start-period=2s CMD ["/treeline", "health"]
ENTRYPOINT ["/treeline"]
CMD ["serve"]

FROM slim AS full
COPY models /models
COPY grammars /grammars
ENV TREELINE_MODELS=/models TREELINE_GRAMMARS=/grammars
