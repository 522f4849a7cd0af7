jarvis_from=config d=${GIT_DIR:-.git}; [ ! -f "$d/commondir" ] || d=$d/../..; . "$d/jarvis-hooks/@HOOK@"
