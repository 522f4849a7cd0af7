# >>> jarvis: does nothing in a clone that has not run `jarvis install-hooks`.
jarvis_launcher=$(git rev-parse --git-common-dir)/jarvis-hooks/@HOOK@
if [ -f "$jarvis_launcher" ]; then
@RUN@
fi
# <<< jarvis
