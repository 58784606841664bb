FROM python:3.11-slim
COPY pyproject.toml constraints.txt README.md LICENSE /source/
COPY models /source/models
COPY streams /source/streams
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source
RUN useradd --uid 10001 crowdmt && install --directory --owner crowdmt /data
USER 10001
# Compiled kernels go on the volume, so that only the first start compiles.
ENV CROWDMT_DATA=/data XDG_CACHE_HOME=/data/cache XDG_CONFIG_HOME=/data/cache
WORKDIR /data
ENTRYPOINT ["crowdmt"]
CMD ["--help"]
