//! `jarvis fix` and `[commit] fix`.

mod at_commit;
mod linters;
mod rules;
mod safety;

use crate::support::Sandbox;

/// Squeezes runs of spaces. It refuses a file that holds `BROKEN`, as a formatter does bad syntax.
const FORMATTER: &str = r#"mode=$1; shift; code=0
for file; do
    if grep -q BROKEN "$file"; then echo "$file:1: cannot parse"; code=2; continue; fi
    tr -s ' ' <"$file" >"$TMPDIR/formatted.$$"
    cmp -s "$file" "$TMPDIR/formatted.$$" && continue
    if [ "$mode" = --write ]; then cat "$TMPDIR/formatted.$$" >"$file"; else echo "$file:1: badly laid out"; code=1; fi
done
[ "$mode" = --check ] || [ ! -e "$HOME/meanwhile" ] || sh "$HOME/meanwhile"
exit $code"#;

const TIDY: &str = "[linters.tidy]\nrun = 'tidy --check \"$@\"'\nfix = 'tidy --write \"$@\"'\n\
    formatter = true\npaths = ['*.txt']\n";

/// Ten lines, so that edits at its two ends are two hunks.
const BODY: &str = "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n";

/// A repository with hooks, the formatter and a committed `a.txt`.
fn with_formatter(more: &str) -> Sandbox {
    let repo = Sandbox::with_hooks();
    repo.stand_in("tidy", FORMATTER);
    repo.configure(&format!("{TIDY}{more}"));
    repo.write("a.txt", BODY);
    repo.commit("Base").ok();
    repo
}

fn staged(repo: &Sandbox, path: &str) -> String {
    repo.git(&format!("show :{path}")).ok().stdout
}

fn status(repo: &Sandbox) -> String {
    repo.git("status --porcelain").ok().stdout
}

/// Stages one version of a file, and leaves another on disk.
fn stage_part(repo: &Sandbox, path: &str, staged: &str, on_disk: &str) {
    repo.write(path, staged);
    repo.git(&format!("add {path}")).ok();
    repo.write(path, on_disk);
}
