# Any image with Python 3.11 or later and its venv module will do.
ARG BASE=python:3.11-slim

FROM ${BASE} AS build
WORKDIR /src
COPY requirements.txt ./
RUN python3 -m venv /opt/memorywatch && /opt/memorywatch/bin/pip install --no-cache-dir -r requirements.txt
COPY pyproject.toml README.md LICENSE ./
COPY operator operator
RUN /opt/memorywatch/bin/pip install --no-cache-dir --no-deps . && /opt/memorywatch/bin/pip uninstall -y pip

FROM ${BASE}
COPY --from=build /opt/memorywatch /opt/memorywatch
# kopf asks for the user's name, and the user has no passwd entry.
ENV PATH=/opt/memorywatch/bin:/usr/local/bin:/usr/bin:/bin USER=memorywatch PYTHONDONTWRITEBYTECODE=1
USER 65532:65532
ENTRYPOINT ["memorywatch"]
CMD ["operator"]
