# Publishes the studio on GitHub Pages. In the repository's settings, choose "GitHub Actions" as the source of Pages.
name: Studio

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup target add wasm32-unknown-unknown
      - run: ./build.sh
      - run: target/release/askfew studio --out target/studio
      - uses: actions/upload-pages-artifact@v5
        with:
          path: target/studio

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
