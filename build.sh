#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"

usage() {
  cat <<'TEXT'
./build.sh               builds target/release/askfew, and the npm package in target/npm
./build.sh demo [FLAGS]  opens the studio on the example study; the flags go to `askfew studio`
./build.sh test          runs the Rust tests, on SQLite and PostgreSQL, and the browser tests
./build.sh lint          runs rustfmt, clippy, ESLint and tsc, and audits the crates' licences
./build.sh core-wasm     compares the studio's core in wasm with the binary
./build.sh bench [NAME]  runs every benchmark beside its peer, or bench/NAME.mjs
./build.sh release       writes an archive of the binary to target/dist
./build.sh fuzz [SECS]   fuzzes each reader for a minute, or that many seconds
./build.sh peers         installs the R packages that askfew is compared with, and prints where they are
TEXT
}

ASKFEW=target/release/askfew
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/askfew

has() { command -v "$1" >/dev/null; }
is_root() { [ "$(id -u)" = 0 ]; }
stop() {
  echo "build.sh: $*" >&2
  exit 1
}

# install DEBIAN_PACKAGES HOW_ELSEWHERE. Only root installs system packages, so nothing asks for a password.
install() {
  has apt-get || stop "install $1 ($2), then run this again"
  is_root || stop "run this first: sudo apt-get install $1"
  apt-get update -qq >&2
  # shellcheck disable=SC2086
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $1 >&2
}

need_rust() {
  has cargo || stop "install Rust 1.100 or later from https://rustup.rs, then run this again"
  has cc || [ "${OS:-}" = Windows_NT ] || install build-essential "on macOS: xcode-select --install"
}

need_node() {
  has npm || stop "install Node.js 26 or later from https://nodejs.org, then run this again"
  [ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --no-audit --no-fund >&2
}

# conda-forge's build saves compiling it, which takes minutes.
need_cargo_deny() {
  PATH=$PATH:$CACHE/cargo-deny/bin
  if has cargo-deny; then
    return
  elif has micromamba; then
    micromamba create --quiet --yes --prefix "$CACHE/cargo-deny" --channel conda-forge cargo-deny >&2
  else
    cargo install --locked --root "$CACHE/cargo-deny" cargo-deny
  fi
}

need_chromium() { [ -n "${CHROMIUM:-}" ] || has chromium || install chromium "or set CHROMIUM to Chrome's path"; }

need_browsers() {
  need_chromium
  [ -n "${FIREFOX:-}" ] || has firefox-esr || has firefox || install firefox-esr "or set FIREFOX to its path"
}

# A throwaway server on a socket in a private folder, which goes when this script ends.
start_postgres() {
  [ -z "${ASKFEW_TEST_POSTGRES:-}" ] || return 0
  has initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null ||
    install postgresql "on macOS: brew install postgresql"
  # Debian keeps the server's programs off the path.
  for folder in /usr/lib/postgresql/*/bin; do PATH=$PATH:$folder; done
  cluster=$(mktemp -d /tmp/askfew-postgres.XXXXXX)
  ! is_root || chown nobody "$cluster"
  trap 'as_owner pg_ctl stop --silent --mode immediate --pgdata data; rm -rf "$cluster"' EXIT
  as_owner initdb --no-sync --auth trust --username askfew --encoding UTF8 --locale C data >/dev/null
  as_owner pg_ctl start --silent --pgdata data --log log \
    --options "-k $cluster -c listen_addresses= -c max_connections=300"
  export ASKFEW_TEST_POSTGRES=postgres://askfew@${cluster//\//%2F}
}

# PostgreSQL refuses to run as root.
as_owner() (
  cd "$cluster"
  if is_root; then setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups "$@"; else "$@"; fi
)

# r_environment NAME PACKAGES... prints the path of its Rscript.
r_environment() {
  local folder=$CACHE/$1
  if [ ! -e "$folder/complete" ]; then
    has micromamba || stop "install micromamba (https://mamba.readthedocs.io), or set RSCRIPT to an Rscript with" \
      "mirt, softImpute, survey, mice and jsonlite, and RSCRIPT_CAT to one with mirtCAT and jsonlite"
    micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "${@:2}" >&2 || stop "could not install ${*:2}"
    touch "$folder/complete"
  fi
  echo "$folder/bin/Rscript"
}

need_r() {
  RSCRIPT=${RSCRIPT:-$(r_environment r r-mirt r-softimpute r-survey r-mice r-jsonlite)}
  export RSCRIPT
}

need_mirtcat() {
  RSCRIPT_CAT=${RSCRIPT_CAT:-$(r_environment r-mirtcat r-base=4.4 r-mirtcat r-jsonlite)}
  export RSCRIPT_CAT
}

build() {
  need_rust
  cargo build --release --locked
  $ASKFEW package --out target/npm
}

demo() {
  build
  # A second run keeps whatever was changed in the studio.
  if [ ! -e target/demo/pilot/pilot.csv ]; then
    mkdir -p target/demo/pilot
    cp examples/opinions/survey.toml target/demo
    $ASKFEW fit target/demo examples/opinions/pilot.csv
    cp examples/opinions/pilot.csv target/demo/pilot
  fi
  exec $ASKFEW studio target/demo "$@"
}

run_tests() {
  need_node
  need_browsers
  build
  start_postgres
  cargo test --release --locked --no-fail-fast
  npm test
}

core_wasm() {
  need_node
  build
  node --test --test-reporter=spec crates/browser/against-native.test.mjs
}

# The licences and notices of the crates in the binary and its wasm, which must go wherever it goes.
notices() {
  local tree=(cargo tree --locked --edges normal --prefix none --no-dedupe --format '{l}|{p}')
  local licence package name version
  { "${tree[@]}" --workspace && "${tree[@]}" --package askfew-engine --features bindings --target wasm32-unknown-unknown &&
    "${tree[@]}" --package askfew-browser --target wasm32-unknown-unknown; } |
    sort -u -t '|' -k 2 | while IFS='|' read -r licence package; do
    read -r name version _ <<<"$package"
    [ -n "$name" ] || continue
    printf '\n==== %s %s: %s\n\n' "$name" "$version" "$licence"
    for file in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$name-${version#v}"/{LICEN,licen,COPYING,NOTICE}*; do
      [ ! -f "$file" ] || cat "$file"
    done
  done
}

lint() {
  need_rust
  need_node
  cargo fmt --all --check
  rustfmt --check --edition 2024 fuzz/targets/*.rs
  need_cargo_deny
  cargo deny --locked --all-features check licenses
  cargo clippy --release --locked --all-targets -- -D warnings
  cargo clippy --release --locked --package askfew-engine --features bindings --target wasm32-unknown-unknown -- -D warnings
  cargo clippy --release --locked --package askfew-browser --target wasm32-unknown-unknown -- -D warnings
  npm run lint
}

bench() {
  local scripts=() script
  # The other files there are the benchmarks' shared modules.
  for script in bench/${1:-*}.mjs; do
    [ -e "$script" ] || stop "there is no $script"
    grep -q '^export ' "$script" || scripts+=("$script")
  done
  [ ${#scripts[@]} -gt 0 ] || stop "$script is a module, not a benchmark"
  need_node
  need_chromium
  has wrk || install wrk "on macOS: brew install wrk"
  need_r
  need_mirtcat
  build
  start_postgres
  for script in "${scripts[@]}"; do
    printf '\n## %s\n\n' "$(basename "$script" .mjs)"
    node "$script"
  done
}

release() {
  build
  local name folder shell
  name=askfew-$($ASKFEW --version | cut -d' ' -f2)-$(rustc --print host-tuple)
  folder=target/dist/$name
  rm -rf "$folder"
  mkdir -p "$folder/completions"
  cp -R $ASKFEW README.md CHANGELOG.md LICENSE-* docs examples "$folder"
  for shell in bash zsh fish powershell; do $ASKFEW completions $shell >"$folder/completions/askfew.$shell"; done
  notices >"$folder/THIRD-PARTY.txt"
  tar -C target/dist -czf "$folder.tar.gz" "$name"
  rm -rf "$folder"
  echo "Wrote $folder.tar.gz"
}

fuzz() {
  need_rust
  has cargo-fuzz || cargo install cargo-fuzz --locked
  for target in record survey table; do
    mkdir -p fuzz/corpus/$target
    # With no sanitizer, stable Rust will do. The Stata crate believes a damaged length, of up to 4 GB.
    cargo fuzz run --sanitizer none $target fuzz/corpus/$target fuzz/seeds/$target -- \
      -max_total_time="${1:-60}" -timeout=60 -rss_limit_mb=6000
  done
}

command=${1:-build}
shift || true
case $command in
  build | demo | lint | bench | release | fuzz) $command "$@" ;;
  test) run_tests ;;
  core-wasm) core_wasm ;;
  peers) need_r && echo "$RSCRIPT" ;;
  help | -h | --help) usage ;;
  *) usage >&2 && exit 2 ;;
esac
