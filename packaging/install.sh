#!/bin/sh
# Installs the jarvis binary of a release, after checking it against the release's SHA256SUMS.
#
# usage: sh install.sh [--version TAG] [--to FOLDER]
#
# JARVIS_REPOSITORY is the address of the repository whose releases it reads.
# Exits 3 if there is no such release, or no binary in it for this platform.
set -eu

# The release workflow fills these in, in the copy that it publishes.
released_from=
released_as=

fail() {
    printf 'error: %s\nhint: %s\n' "$1" "$2" >&2
    exit "${3-1}"
}

unavailable() {
    fail "$1" "choose another --version, or build jarvis with \`cargo install --locked --git $repository\`" 3
}

find_target() {
    case $(uname -m) in
    x86_64 | amd64) processor=x86_64 ;;
    aarch64 | arm64) processor=aarch64 ;;
    *) unavailable "no release has a binary for $(uname -m)" ;;
    esac
    case $(uname -s) in
    Darwin) target=$processor-apple-darwin ;;
    Linux)
        target=$processor-unknown-linux-gnu
        getconf GNU_LIBC_VERSION >/dev/null 2>&1 || target=$processor-unknown-linux-musl
        ;;
    *) fail "jarvis does not run on $(uname -s)" "use Linux, WSL or macOS" ;;
    esac
}

# A server that cannot be reached says nothing about whether the release exists.
download() {
    code=0
    status=$(curl --silent --show-error --location --proto-redir =https --connect-timeout 30 --retry 2 \
        --write-out '%{http_code}' --output "$scratch/$1" "$release/$1") || code=$?
    case $code:$status in
    0:200 | 0:000) ;;
    0:404 | 37:*) return 1 ;;
    *) fail "cannot download $release/$1 (status $status)" "check the address and the network, and try again" ;;
    esac
}

checksum() {
    if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$1" | cut -d ' ' -f 1
}

main() {
    repository=${JARVIS_REPOSITORY:-$released_from} version=${released_as:-latest} folder=
    while [ $# -gt 0 ]; do
        case $1:${2:+given} in
        --version:given) version=$2 ;;
        --to:given) folder=$2 ;;
        *) fail "cannot use the argument $1" "usage: sh install.sh [--version TAG] [--to FOLDER]" 2 ;;
        esac
        shift 2
    done
    folder=${folder:-${XDG_BIN_HOME:-$HOME/.local/bin}}
    [ -n "$repository" ] || fail "this copy names no repository" "set JARVIS_REPOSITORY to the address of jarvis's" 2
    command -v curl >/dev/null || fail "curl is not on PATH" "install curl"
    command -v sha256sum >/dev/null || command -v shasum >/dev/null ||
        fail "neither sha256sum nor shasum is on PATH" "install one, so that the download can be checked"
    case $version in
    latest) release=${repository%/}/releases/latest/download ;;
    [0-9]*) release=${repository%/}/releases/download/v$version ;;
    *) release=${repository%/}/releases/download/$version ;;
    esac
    find_target

    scratch=$(mktemp -d) staged=$folder/.jarvis.$$
    trap 'rm -rf "$scratch" "$staged"' EXIT
    trap 'exit 1' HUP INT TERM
    download SHA256SUMS || unavailable "$repository has no release $version"
    listed=$(sed -n "s|^\([0-9a-f]\{64\}\) [ *][./]*\(jarvis-[^/ ]*-$target\)\.tar\.gz\$|\1 \2|p" "$scratch/SHA256SUMS")
    [ -n "$listed" ] || unavailable "the release $version lists no binary for $target"
    expected=${listed%% *} name=${listed#* }
    download "$name.tar.gz" || fail "the release $version lists $name.tar.gz and lacks it" "try again later"
    found=$(checksum "$scratch/$name.tar.gz")
    [ "$found" = "$expected" ] ||
        fail "$name.tar.gz has the checksum $found, and not $expected" \
            "nothing was installed; try again, and report it if it happens again"

    tar -xzf "$scratch/$name.tar.gz" -C "$scratch" "$name/jarvis"
    { mkdir -p "$folder" && cp "$scratch/$name/jarvis" "$staged" && chmod 755 "$staged"; } ||
        fail "cannot write to $folder" "choose another folder with --to"
    installed=$("$staged" --version) || fail "the binary for $target does not start here" "nothing was installed"
    # By rename, so that a hook or a tick that is running keeps the old file.
    mv -f "$staged" "$folder/jarvis"
    echo "installed $installed in $folder"
    case :$PATH: in *:"$folder":*) ;; *) echo "note: $folder is not on PATH" ;; esac
}

# Last, so that a script that was cut short on its way here does nothing.
main "$@"
