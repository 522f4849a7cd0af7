# >>> jarvis: `jarvis uninstall-hooks` removes this block. Lines below it never run.
jarvis_kept=${0%/*}/../@KEPT@
if [ -x "$jarvis_kept" ]; then
@RUN@
fi
jarvis_git=${GIT_DIR:-.git}
[ ! -f "$jarvis_git/commondir" ] || jarvis_git=$jarvis_git/../..
[ ! -f "$jarvis_git/jarvis-hooks/@HOOK@" ] || . "$jarvis_git/jarvis-hooks/@HOOK@"
exit 0
# <<< jarvis
