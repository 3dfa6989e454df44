# Puts a Rust that has its library's source, and its library for macOS, first on PATH. For scripts to source.

readonly RUST=1.96.0
toolchain=${XDG_CACHE_HOME:-$HOME/.cache}/rabbet/cross-toolchain-$RUST
if [[ ! -d $toolchain/lib/rustlib/src ]]; then
  command -v micromamba >/dev/null || { echo "Install micromamba first." >&2 && exit 1; }
  micromamba create --yes --quiet --prefix "$toolchain" --channel conda-forge \
    "rust=$RUST" "rust-src=$RUST" "rust-std-aarch64-apple-darwin=$RUST"
fi
PATH=$toolchain/bin:$PATH
