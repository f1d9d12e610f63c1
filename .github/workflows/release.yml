name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        # The older Ubuntu gives a binary that runs on older C libraries too.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup target add wasm32-unknown-unknown
      - run: ./build.sh release
      - name: Run the archive's binary
        run: |
          mkdir unpacked && tar -xzf target/dist/*.tar.gz -C unpacked --strip-components 1 && cd unpacked
          ./askfew init examples/opinions/pilot.csv --out study
          ./askfew fit study examples/opinions/pilot.csv --rank 2
          ./askfew replay study examples/opinions/pilot.csv --record records.jsonl
          ./askfew import study records.jsonl
          ./askfew estimate study --out toplines.csv
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: target/dist/*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum ./*.tar.gz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" ./*.tar.gz SHA256SUMS --repo "$GITHUB_REPOSITORY" --draft
        env:
          GH_TOKEN: ${{ github.token }}
