name: Leaderboard

on:
  pull_request:
    paths: [leaderboard/**, src/**, tasks/**, docs/**, "**.md", Makefile]
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Check the submitted results
        run: make test PYTEST_ARGS="tests/test_leaderboard.py -k submitted"
      - name: Build the leaderboard and the manual
        run: make site
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
