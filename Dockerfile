FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY internal internal
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.release=$VERSION" -o /flashmall ./cmd/flashmall && mkdir /empty

FROM scratch
COPY --from=build /flashmall /flashmall
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /empty /data
COPY --from=build --chown=65532:65532 /empty /tmp
USER 65532:65532
ENV FLASHMALL_LISTEN=0.0.0.0:8080 FLASHMALL_DATA=/data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/flashmall"]
CMD ["serve"]
