FROM docker.io/library/rust:1.100-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked

FROM docker.io/library/debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 askfew \
    && install -d -o askfew /study
COPY --from=build /src/target/release/askfew /usr/local/bin/
USER askfew
EXPOSE 8080
ENTRYPOINT ["askfew"]
CMD ["serve", "/study", "--host", "0.0.0.0"]
