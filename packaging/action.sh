#!/bin/sh
# The steps of action.yml.
# usage: action.sh download|build
set -eu
# Also keeps the job's own rust-toolchain.toml and .cargo/ out of the build.
cd "$(dirname "$0")/.."
root=$RUNNER_TEMP/jarvis-action

# Tells the later steps what a cached build is kept under, if one is needed.
download() {
    echo "$root/bin" >>"$GITHUB_PATH"
    # The release of another commit is other code, so only a tag or `version` chooses one.
    version=${WANTED_VERSION:-$ACTION_REF}
    case ${WANTED_VERSION:+wanted}:$ACTION_REF in wanted:* | :v[0-9]*)
        status=0
        said=$(JARVIS_REPOSITORY=$GITHUB_SERVER_URL/$ACTION_REPOSITORY PATH=$root/bin:$PATH \
            sh packaging/install.sh --version "$version" --to "$root/bin" 2>&1) || status=$?
        if [ "$status" != 3 ] || [ -n "$WANTED_VERSION" ]; then
            printf '%s\n' "$said"
            exit "$status"
        fi
        ;;
    esac
    echo "There is no released binary of ${version:-this checkout} for this runner, so jarvis is built from source."
    # Every file, and the C library that the build will need.
    source=$({
        find . \( -path ./.git -o -path ./target \) -prune -o -type f -exec cksum {} + | LC_ALL=C sort
        getconf GNU_LIBC_VERSION 2>/dev/null || :
    } | git hash-object --stdin)
    printf 'key=jarvis-%s-%s-%s\nfile=%s\n' "$RUNNER_OS" "$RUNNER_ARCH" "$source" "$root/bin/jarvis" >>"$GITHUB_OUTPUT"
}

build() {
    rust=$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' Cargo.toml)
    if command -v rustup >/dev/null; then
        rustup toolchain install "$rust" --profile minimal --no-self-update
        export RUSTUP_TOOLCHAIN="$rust"
    elif ! command -v cargo >/dev/null; then
        echo "::error::Building jarvis needs Rust $rust. Install it in an earlier step, or name a release in \`version\`."
        exit 1
    fi
    cargo install --locked --force --path . --root "$root" --target-dir "$root/target"
    rm -rf "$root/target"
}

case ${1-} in
download) download ;;
build) build ;;
*) echo "usage: $0 download|build" >&2 && exit 2 ;;
esac
