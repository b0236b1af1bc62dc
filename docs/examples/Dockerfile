# From the project's root:  docker build -f docs/examples/Dockerfile -t simctl .
FROM python:3.11-slim
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY sim sim
COPY analysis analysis
COPY cluster cluster
RUN pip install --no-cache-dir -c constraints.txt ".[s3]"
WORKDIR /data
CMD ["simctl", "--help"]
