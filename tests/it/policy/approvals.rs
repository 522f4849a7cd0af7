//! Which edits ask for approval again, and the approvals of the first release.

use super::with_policy;
use crate::support::Sandbox;

const POLICY: &str = "[gates.tests]\nrun = 'true'\ntimeout = '1m'\n\n\
    [linters.lint]\nrun = 'true'\nseverity = 'low'\n";
/// What the first release recorded for [`POLICY`].
const FIRST_FORMAT: &str = "\na883b844e080206f225f1e5f94922920e500bd323c31747a708ea0f96baeb4a7 gates.tests\n\
    \ndef232038e6fd15ff6cff880136e1e1e17287c4457c1adad1e186a02f556f8f4 linters.lint\n";

fn waiting(repo: &Sandbox) -> Vec<String> {
    let entries = repo.list("trust").into_iter().filter(|it| it["approved"] == false);
    entries.map(|it| it["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_timeout_a_severity_or_a_scope_needs_no_approval_and_all_else_does() {
    let repo = with_policy(POLICY);
    let relaxed =
        POLICY.replace("1m", "5m").replace("severity = 'low'", "timeout = '9m'\nscope = 'lines'");
    repo.write("jarvis.toml", relaxed + "[checkout]\ntimeout = '1h'\n");
    assert_eq!(waiting(&repo), [""; 0]);
    for added in ["dir = 'web'", "frozen = true", "warn = true"] {
        repo.write("jarvis.toml", POLICY.replace("timeout", &format!("{added}\ntimeout")));
        assert_eq!(waiting(&repo), ["gates.tests"], "{added}");
    }
}

#[test]
fn a_line_of_a_script_is_not_taken_for_a_key() {
    let script = |line: &str| format!("[gates.a]\ntimeout = '1m'\nrun = '''\ntrue\n{line}\n'''\n");
    let repo = with_policy(&script("timeout = 1"));
    repo.write("jarvis.toml", script("timeout = 1; false"));
    assert_eq!(waiting(&repo), ["gates.a"]);
}

#[test]
fn approvals_of_the_first_format_hold_even_if_the_timeout_changed_before_the_upgrade() {
    let edited = POLICY.replace("1m", "5m").replace("low", "high");
    for at_upgrade in [POLICY, &edited] {
        let repo = Sandbox::new();
        for policy in [POLICY, at_upgrade] {
            repo.write("jarvis.toml", policy);
            repo.sh("git add -A && git commit -q --allow-empty -m Policy").ok();
        }
        repo.write(".git/jarvis/approvals", FIRST_FORMAT);
        assert_eq!(waiting(&repo), [""; 0]);
        assert!(repo.read(".git/jarvis/approvals").starts_with(FIRST_FORMAT));
        repo.write("jarvis.toml", POLICY.replace("1m", "7m"));
        assert_eq!(waiting(&repo), [""; 0]);
        repo.write("jarvis.toml", POLICY.replace("'true'", "'false'"));
        assert_eq!(waiting(&repo), ["gates.tests", "linters.lint"]);
    }
}
