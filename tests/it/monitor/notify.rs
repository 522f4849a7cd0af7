use serde_json::{Value, json};

use super::{lines, pinned};
use crate::support::{Reply, Sandbox, Server};

const TOKEN: &str = "t0ken-of-the-hook";
const RECORDER: &str = "[notify]\ncommand = 'cat >> ../sent'\n";

fn discord(repo: &Sandbox, answer: impl Fn(usize) -> Reply + Send + Sync + 'static) -> Server {
    let server = Server::start(move |_, earlier| answer(earlier));
    repo.set("DISCORD_WEBHOOK_URL", format!("{}/api/webhooks/1/{TOKEN}", server.url()));
    server
}

fn raise(repo: &Sandbox, arguments: &str) {
    repo.jarvis(&format!("alerts raise {arguments}")).ok();
    repo.jarvis("wait");
}

#[test]
fn an_urgent_alert_goes_to_every_channel_once_and_pings_nobody() {
    let repo = Sandbox::new();
    let discord = discord(&repo, |_| Reply::new(200, "{}"));
    let slack = Server::start(|_, _| Reply::new(200, "ok"));
    repo.write("../home/slack-url", format!("{}/services/x\r\n", slack.url()));
    repo.stand_in("notify-send", "echo \"$@\" | head -1 >> ../shown");
    repo.stand_in("osascript", "echo >> ../shown");
    repo.configure(&format!("{RECORDER}slack = {{ file = '~/slack-url' }}\n"));
    for _ in 0..2 {
        raise(&repo, "-p P0 --fix run '@everyone <!channel> $(touch owned)'");
    }
    raise(&repo, "-p P2 quiet");

    let ([post], [message]) = (&discord.requests()[..], &slack.requests()[..]) else {
        panic!("not one request each");
    };
    assert!(post.path.ends_with("?wait=true"));
    assert_eq!(post.json()["allowed_mentions"], json!({ "parse": [] }));
    assert!(post.body.contains("jarvis P0 in repo") && !post.body.contains("@everyone"));
    assert!(message.body.contains("&lt;!channel&gt;"));
    let sent: Value = serde_json::from_str(&repo.read("../sent")).unwrap();
    assert_eq!(json!([sent["priority"], sent["fix"]]), json!(["P0", "run"]));
    assert_eq!(lines(&repo, "../shown"), 1);
    assert!(!repo.path("owned").exists());
}

#[test]
fn a_channel_that_fails_is_retried_alone_and_its_url_is_never_written() {
    let repo = Sandbox::new();
    let server = discord(&repo, |earlier| Reply::new(if earlier < 3 { 502 } else { 200 }, ""));
    repo.configure(RECORDER);
    raise(&repo, "-p P1 leaking");
    for _ in 0..4 {
        repo.jarvis("wait").omits(TOKEN);
    }
    assert_eq!((server.requests().len(), lines(&repo, "../sent")), (4, 1));
    drop(server);
    raise(&repo, "-p P1 unreachable");
    repo.jarvis("status").says("cannot reach Discord").omits(TOKEN);
    repo.sh(&format!("grep -r {TOKEN} .git .jarvis")).exits(1);
}

#[test]
fn a_rate_limit_is_kept_to() {
    let repo = pinned();
    let server = discord(&repo, |earlier| match earlier {
        0 => Reply::json(429, &json!({ "retry_after": 0.1 })),
        1 => Reply::json(429, &json!({ "retry_after": 90.5 })),
        _ => Reply::new(204, ""),
    });
    raise(&repo, "-p P1 first");
    raise(&repo, "-p P1 second");
    repo.advance(90);
    repo.jarvis("wait").says("rate limit");
    assert_eq!(server.requests().len(), 2);
    repo.advance(1);
    repo.jarvis("wait").ok();
    assert_eq!(server.requests().len(), 4);
}

#[test]
fn a_deleted_webhook_is_reported_and_not_asked_again() {
    let repo = Sandbox::new();
    let server = discord(&repo, |_| Reply::new(404, ""));
    raise(&repo, "-p P1 leaking");
    repo.advance(86_400);
    repo.jarvis("alerts").says("Discord refused a notification with HTTP 404");
    repo.jarvis("wait").ok();
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn an_alert_is_sent_when_a_tick_lets_it_rise_to_p1() {
    let repo = pinned();
    repo.configure(RECORDER);
    repo.jarvis("tick").ok();
    raise(&repo, "-p P2 creaking");
    for (seconds, sent) in [(3599, 0), (1, 1), (3600, 1)] {
        repo.advance(seconds);
        repo.sh("jarvis tick; jarvis wait").ok();
        assert_eq!(lines(&repo, "../sent"), sent);
    }
}

#[test]
fn presenter_mode_holds_alerts_and_one_resolved_meanwhile_is_not_sent() {
    let repo = pinned();
    repo.configure(RECORDER);
    repo.jarvis("pause --presenter 30m").ok();
    raise(&repo, "-p P1 lasting");
    raise(&repo, "-p P1 --key brief passing");
    assert_eq!(lines(&repo, "../sent"), 0);
    repo.jarvis("alerts resolve brief").ok();
    repo.advance(1801);
    repo.jarvis("wait").ok();
    assert_eq!(lines(&repo, "../sent"), 1);
    assert!(repo.read("../sent").contains("lasting"));
}

#[test]
fn a_recovery_goes_once_to_each_channel_that_was_sent_the_alert() {
    let repo = Sandbox::new();
    let server = discord(&repo, |_| Reply::new(502, ""));
    repo.configure(RECORDER);
    raise(&repo, "-p P1 --key disk full");
    raise(&repo, "-p P2 --key quiet creaking");
    for _ in 0..2 {
        repo.sh("jarvis alerts resolve --all && jarvis wait").ok();
    }
    let sent: Vec<Value> =
        repo.read("../sent").lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    let [alert, recovery] = &sent[..] else { panic!("{sent:?}") };
    assert_eq!(
        json!([recovery["kind"], recovery["id"], recovery["priority"], recovery["message"]]),
        json!(["recovery", alert["id"], null, "resolved: full"])
    );
    assert!(server.requests().iter().all(|post| !post.body.contains("resolved")));
}

#[test]
fn nothing_goes_where_the_owner_has_not_asked() {
    let repo = Sandbox::new();
    let server = discord(&repo, |_| Reply::new(200, ""));
    repo.set("SLACK_WEBHOOK_URL", server.url());
    repo.write(".git/jarvis/config.toml", "[notify]\ndiscord = false\n");
    repo.write("jarvis.toml", RECORDER);
    raise(&repo, "-p P0 'on fire'");
    assert_eq!((server.requests().len(), lines(&repo, "../sent")), (0, 0));
}
