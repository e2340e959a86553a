# Runs the README's commands on real machines. What needs Debian, qemu and wine is in .ci/run.
name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  wheel:
    name: Build the example's wheel
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip wheel --no-deps --wheel-dir dist examples/wheel
      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: dist

  tests:
    name: ${{ matrix.os }}, Python ${{ matrix.python }}
    needs: wheel
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/download-artifact@v5
        with:
          name: wheel
          path: dist
      - name: Run the one wheel, without Hussar
        shell: bash
        run: |
          python -m pip install dist/*.whl
          python -I -Werror -c "import numpy, smoothing; assert smoothing.smooth(numpy.array([0.0, 4.0]))[1] == 2"
      - name: Check the machine
        if: ${{ !cancelled() }}
        shell: bash
        run: |
          python -m pip install .
          python -m hussar check
      - name: Run the tests
        if: ${{ !cancelled() }}
        run: python run.py test
