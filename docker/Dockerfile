FROM python:3.11-slim-bookworm AS build

# For MADDPG, build with EXTRAS=deep,pettingzoo.
ARG EXTRAS=pettingzoo
WORKDIR /source
COPY . .
RUN python -m venv /opt/kibitz \
    && /opt/kibitz/bin/pip install --no-cache-dir --constraint constraints.txt ".[${EXTRAS}]"

FROM python:3.11-slim-bookworm

# pygraphviz bundles Graphviz, but neither these libraries nor a font to measure labels with.
# Debian drops old versions, so they cannot be pinned.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        fontconfig-config fonts-liberation libexpat1 libglib2.0-0 libx11-6 libxext6 libxrender1 \
    && rm -rf /var/lib/apt/lists/*

# A new volume takes the owner of the folder that it is first mounted on.
RUN useradd --uid 10001 --create-home kibitz \
    && install --directory --owner kibitz /run/kibitz /var/lib/ollama
COPY --from=build /opt/kibitz /opt/kibitz
COPY --chmod=755 docker/make-secrets /usr/local/bin/
ENV PATH=/opt/kibitz/bin:$PATH \
    NUMBA_CACHE_DIR=/home/kibitz/kernels \
    PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/kibitz
RUN python -c "import pygraphviz" && python -m kibitz.service.warm_up

EXPOSE 8000
CMD ["kibitz", "serve", "--host", "0.0.0.0"]
