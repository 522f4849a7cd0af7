use super::staged;

#[test]
fn nesting_past_the_limit_is_a_named_skip() {
    let repo = staged(&[], &[("deep.json", &"[".repeat(50_000))]);
    repo.jarvis("review --staged").ok().says("skipped deep.json: nested over 200 deep");
}
