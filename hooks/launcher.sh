#!/bin/sh
# Starts jarvis for one git hook. `jarvis install-hooks` writes this file.
# It runs at every commit, so it uses shell builtins only.
jarvis_hook=@HOOK@
jarvis_binary=@JARVIS@
jarvis_git=${GIT_DIR:-.git}

# A rebase is looked at once, when it ends.
case $jarvis_hook:${1-} in post-commit:* | post-rewrite:amend)
    if [ -d "$jarvis_git/rebase-merge" ] || [ -d "$jarvis_git/rebase-apply" ]; then exit 0; fi
esac

# Called by a hook that jarvis's own shim is running, which will come here next.
[ "${JARVIS_FOLLOWS-}" != "$jarvis_hook $PWD" ] || exit 0

# A git that runs config hooks runs hook files afterwards. It is noted here, and they stand back.
[ ! -f "$jarvis_git/commondir" ] || jarvis_git=$jarvis_git/../..
jarvis_note=$jarvis_git/jarvis-hooks/$jarvis_hook.config-git
jarvis_noted=
[ ! -f "$jarvis_note" ] || read -r jarvis_noted <"$jarvis_note" || :
if [ "$jarvis_noted" = "${GIT_EXEC_PATH:-unknown}" ]; then
    [ "${jarvis_from-}" = config ] || exit 0
elif [ "${jarvis_from-}" = config ]; then
    printf '%s\n' "${GIT_EXEC_PATH:-unknown}" >"$jarvis_note"
fi

# A GUI client's PATH lacks the tools that gates need, or finds older ones, so the installing shell's
# goes first. A terminal's PATH, or one that only adds to that, is the person's choice and keeps its place.
jarvis_path=@PATH@
jarvis_lacking=$jarvis_path: jarvis_rest=:${PATH-}:
[ ! -t 2 ] || jarvis_lacking=
while [ -n "$jarvis_lacking" ]; do
    jarvis_folder=:${jarvis_lacking%%:*}:
    case $jarvis_rest in *"$jarvis_folder"*) ;; *) break ;; esac
    jarvis_rest=:${jarvis_rest#*"$jarvis_folder"} jarvis_lacking=${jarvis_lacking#*:}
done
if [ -z "$jarvis_lacking" ]; then
    export PATH="${PATH:+$PATH:}$jarvis_path"
else
    # The git that runs this hook stays the one that reads its repository.
    export PATH="${GIT_EXEC_PATH:+$GIT_EXEC_PATH:}$jarvis_path${PATH:+:$PATH}"
fi

# If this git has run pre-commit, that has said all there is to say, but for what a trailer brings.
# Then post-commit only starts the worker, and git need not wait for that.
jarvis_note=$jarvis_git/jarvis-hooks/pre-commit.last-git
if [ "$jarvis_hook" = pre-commit ]; then
    { echo "$PPID" 1<>"$jarvis_note"; } 2>/dev/null || :
elif [ "$jarvis_hook" = post-commit ] && [ -x "$jarvis_binary" ] &&
    { read -r jarvis_noted <"$jarvis_note"; } 2>/dev/null && [ "$jarvis_noted" = "$PPID" ]; then
    {
        while read -r jarvis_line; do
            case $jarvis_line in
                [Cc][Oo]-[Aa][Uu]*) jarvis_noted= ;;
                *'- >8 -'*) break ;;
            esac
        done <"${GIT_DIR:-.git}/COMMIT_EDITMSG"
    } 2>/dev/null || jarvis_noted=
    if [ -n "$jarvis_noted" ]; then
        "$jarvis_binary" hook post-commit unattended </dev/null >/dev/null 2>&1 &
        exit 0
    fi
fi

[ ! -x "$jarvis_binary" ] || exec "$jarvis_binary" hook "$jarvis_hook" "$@"
! command -v jarvis >/dev/null || exec jarvis hook "$jarvis_hook" "$@"

[ "${JARVIS-}" != 0 ] || exit 0
printf '%s\n' >&2 \
    "jarvis: error: $jarvis_hook checked NOTHING: $jarvis_binary is gone, and no jarvis is on PATH" \
    "jarvis: hint: install jarvis or the project's dependencies and run \`jarvis install-hooks\`, or set JARVIS=0 to go on unchecked"
exit 2
