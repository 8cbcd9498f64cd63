name: CI
on: [push, pull_request]
permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.11" }
          - { os: ubuntu-latest, python: "3.14" }
          - { os: macos-latest, python: "3.11" }
          - { os: windows-latest, python: "3.11" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    env:
      VENV_PYTHON: ${{ matrix.os == 'windows-latest' && '.venv/Scripts/python' || '.venv/bin/python' }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: requirements.lock
      - run: python scripts/run.py demo
      # ruff, and pyright, which also checks the branches for this system
      - run: python scripts/run.py lint
      - run: python scripts/run.py test
      - run: ${{ env.VENV_PYTHON }} .ci/check_wheel.py
      - run: ${{ env.VENV_PYTHON }} .ci/check_platforms.py
        if: runner.os == 'Linux'
