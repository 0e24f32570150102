# Untested: this image has not yet been built. See docs/install.md.
FROM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
# With .git, from which Go stamps the version.
COPY . .
ENV CGO_ENABLED=0 GOFLAGS=-trimpath
RUN go build -ldflags=-s -o /stance ./cmd/stance && packaging/models.sh /models

FROM debian:stable-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates ffmpeg tzdata && rm -rf /var/lib/apt/lists/* \
	&& useradd --uid 1000 --groups video --create-home --home-dir /data stance
COPY --from=build /stance /usr/local/bin/stance
COPY --from=build /models /usr/local/share/stance/models
USER stance
WORKDIR /data
VOLUME /data
EXPOSE 8642
ENTRYPOINT ["stance"]
CMD ["serve", "--lan", "--data", "/data"]
