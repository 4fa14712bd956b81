FROM python:3.14-slim AS build
ARG EXTRAS=office,otel,postgres,weaviate
WORKDIR /src
COPY . .
RUN python -m venv /opt/copydesk \
    && /opt/copydesk/bin/pip install --no-cache-dir --constraint constraints.txt ".[$EXTRAS]"

FROM python:3.14-slim
# The embedded model needs OpenMP, which its wheel leaves to the system.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/*
# A new volume takes its owner from the folder that it covers.
RUN useradd --uid 5290 --user-group --create-home copydesk \
    && install -d -m 700 -o 5290 -g copydesk /var/lib/copydesk /var/cache/copydesk
COPY --from=build /opt/copydesk /opt/copydesk
ENV PATH=/opt/copydesk/bin:$PATH \
    COPYDESK_HOME=/var/lib/copydesk \
    COPYDESK_CACHE=/var/cache/copydesk \
    COPYDESK_HOST=0.0.0.0 \
    COPYDESK_PORT=5290
USER 5290
WORKDIR /home/copydesk
VOLUME ["/var/lib/copydesk", "/var/cache/copydesk"]
EXPOSE 5290
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s CMD ["python", "-c", "import http.client, os, sys; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['COPYDESK_PORT'])); c.request('GET', '/health/ready'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["copydesk"]
CMD ["--headless"]
