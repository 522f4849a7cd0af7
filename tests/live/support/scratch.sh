# shellcheck shell=sh
# A scratch folder, a loopback server and assertions, for the scripts that test installing jarvis.
support=$PWD/tests/live/support
scratch=$(realpath "$(mktemp -d)")
started=
trap '[ -z "$started" ] || kill $started; rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM

# From here on, nothing reaches the person's home, git config or scheduler, and this is not CI.
leave_home() {
    mkdir -p "$scratch/home" "$scratch/bin"
    for program in systemctl launchctl crontab; do ln -s /usr/bin/false "$scratch/bin/$program"; done
    unset XDG_CONFIG_HOME XDG_CACHE_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_BIN_HOME JARVIS JARVIS_GROUP
    unset CI GITHUB_ACTIONS GITLAB_CI TF_BUILD JENKINS_URL TEAMCITY_VERSION CODEBUILD_BUILD_ID
    export HOME="$scratch/home" PATH="$scratch/bin:$PATH" GIT_CONFIG_NOSYSTEM=1 no_proxy=127.0.0.1 NO_PROXY=127.0.0.1
    git config --global user.name Test
    git config --global user.email test@example.com
    git config --global init.defaultBranch main
}

# Serves a folder, and puts its address in `server`.
serve() {
    mkfifo "$scratch/port"
    python3 "$support/serve.py" "$1" "$scratch/port" 2>"$scratch/requests" &
    started="$started $!"
    # shellcheck disable=SC2034
    server=http://127.0.0.1:$(timeout 60 cat "$scratch/port")
}

fail() {
    echo "FAILED: $1" >&2
    cat "$scratch/said" >&2
    exit 1
}

# usage: exits STATUS COMMAND...
exits() {
    wanted=$1 status=0
    shift
    "$@" >"$scratch/said" 2>&1 || status=$?
    [ "$status" = "$wanted" ] || fail "exit $status, and not $wanted: $*"
}

ok() { exits 0 "$@"; }

# Whether the last command printed this.
said() { grep -qF -- "$1" "$scratch/said" || fail "it did not say: $1"; }

commit_is_blocked() {
    printf '%s ours\na\n%s\nb\n%s theirs\n' '<<<<<<<' '=======' '>>>>>>>' >broken
    git add -A
    exits 1 git commit -qm Conflict
    said conflict-marker
}

# In the current folder, with the jarvis in $1: init, a blocked commit, a gated merge and a deploy.
main_job() {
    path_before=$PATH PATH=$1:$PATH
    git init -q
    cat >jarvis.toml <<'END'
[gates.tests]
run = "test ! -e broken"

[[merge]]
into = ["main"]
tier = 3
gates = ["tests"]

[redeploy]
build = "git rev-parse HEAD > $HOME/deployed"
END
    git add -A
    git commit -qm Start
    ok jarvis init --yes

    git switch -qc side
    commit_is_blocked
    echo yes >broken
    ok git commit -qam Break
    git switch -q main
    exits 1 jarvis merge side
    git switch -q side
    git mv broken mended
    ok git commit -qm Mend
    git switch -q main
    ok git merge -q --no-ff -m Merge side
    ok jarvis wait
    ok test "$(cat "$HOME/deployed")" = "$(git rev-parse HEAD)"
    ok jarvis rules debugger && said 'breakpoint()  <- here'
    jarvis completions bash | bash -n
    ok jarvis completions man && said '.SS "jarvis review"'
    PATH=$path_before
}
