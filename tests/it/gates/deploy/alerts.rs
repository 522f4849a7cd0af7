//! Who is told what about deploys and refused merges.

use super::{PAUSE, Shop, TESTS, sent, shop};

const NOTIFY: &str = "[notify]\ncommand = 'cat >> \"$OUT/sent\"'\n";

#[test]
fn a_rollback_is_sent_and_so_is_the_recovery() {
    let shop = shop(&format!("rollback = 'true'\n{NOTIFY}"));
    shop.add("no-health");
    let first = sent(&shop);
    assert!(matches!(&first[..], [it] if it.starts_with("alert") && it.contains("rolled back to")));
    shop.git("revert --no-edit HEAD").ok();
    let both = sent(&shop);
    assert!(
        matches!(&both[..], [_, it] if it.starts_with("recovery resolved: the deploy of main"))
    );
}

#[test]
fn probes_raise_nothing_during_a_restart_and_do_afterwards() {
    let service = "[services.shop]\nrun = 'test -e \"$OUT/up\"'\nfix = 'touch \"$OUT/fixed\"'\n";
    let shop = Shop::new(&format!("{TESTS}{service}{NOTIFY}[redeploy]\nrestart = '{PAUSE}'"));
    shop.add("a");
    shop.paused();
    shop.jarvis("tick").ok();
    shop.jarvis("health shop --fix").says("while a deploy restarts");
    assert!(shop.list("alerts").is_empty() && !shop.base.join("out/fixed").exists());
    shop.release();
    assert!(sent(&shop).is_empty() && shop.events("SERVICE_DOWN").is_empty());
    shop.jarvis("health shop").exits(1);
    assert!(sent(&shop)[0].contains("service shop is down"));
}

#[test]
fn a_refused_merge_pages_nobody_and_its_alert_ends_when_it_is_undone() {
    for (merge, undo) in [
        ("git merge --no-ff bad", "git merge --abort"),
        ("git merge --squash bad && git commit -m Squash", "git reset --merge"),
    ] {
        let shop = Shop::new(&format!("{TESTS}{NOTIFY}")).with_branches();
        shop.sh(merge).fails();
        shop.has_one_alert("P1", "was refused");
        assert!(shop.list("alerts")[0]["fix"].as_str().unwrap().ends_with(&format!("`{undo}`")));
        assert!(sent(&shop).is_empty());
        shop.sh(undo).ok();
        shop.jarvis("status").ok().omits("refused");
        assert!(sent(&shop).is_empty());
    }
}

#[test]
fn a_merge_that_a_script_left_refused_is_sent_after_an_hour() {
    let shop = Shop::new(&format!("{TESTS}{NOTIFY}")).with_branches();
    shop.git("merge --no-ff bad").fails();
    for _ in 0..2 {
        shop.advance(3601);
        shop.jarvis("tick");
        assert_eq!(sent(&shop).len(), 1);
    }
}
