#!/usr/bin/env bash
# Builds the native peers for this CPU into benchmarks/peers/build. Needs cargo. On a CPU with
# AVX-512 IFMA it also needs OpenSSL's headers, and the `bench` extra in the active Python
# environment.
set -euo pipefail
cd "$(dirname "$0")"
mkdir -p build

copy_library() {
    cp "${CARGO_TARGET_DIR:-rust/target}/release/libbatchsig_peers.so" "build/lib$1.so"
}

build_rust() {
    CFLAGS="-march=$1" RUSTFLAGS="-C target-cpu=$1" \
        cargo build --release --locked --manifest-path rust/Cargo.toml
}

build_rust native
copy_library batchsig_peers
if [[ $(rustc -C target-cpu=native --print cfg) == *avx512ifma* ]]; then
    prefix=$(python -c 'import sys; print(sys.prefix)')
    cc -std=gnu23 -O2 -march=native -shared -fPIC crypto_mb.c -o build/libcrypto_mb_peer.so \
        -I"$prefix/include/aggregator" -I"$prefix/include" "$prefix/lib/libcrypto_mb.a" -lcrypto
    build_rust skylake # This build is for the comparison without AVX-512.
fi
copy_library avx2_peers
