name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
      - uses: astral-sh/ruff-action@v3
        with:
          args: --version
      - run: git config --global --add safe.directory "$PWD" && .ci/run
  windows:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: build/windows-dependencies
          key: windows-${{ hashFiles('scripts/windows-dependencies', 'cmake/windows/*') }}
      - run: scripts/windows
      - uses: actions/upload-artifact@v4
        with:
          name: compute-compare-windows
          path: dist/compute-compare-windows.zip
