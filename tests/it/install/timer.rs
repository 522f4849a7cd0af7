//! Timers, against stand-ins for the schedulers. `tests/live/schedulers` has systemd's own check.

use std::fs;

use super::{calls, names_in, with_systemd};
use crate::support::Sandbox;

const ODD: &str = r#"a b%h$HOME'"\%<&é가"#;

fn in_odd_folder() -> Sandbox {
    let sandbox = Sandbox::new();
    fs::rename(&sandbox.root, sandbox.base.join(ODD)).unwrap();
    fs::create_dir(&sandbox.root).unwrap();
    sandbox.at(&format!("../{ODD}"))
}

fn with_crontab(sandbox: &Sandbox) {
    sandbox.stand_in(
        "crontab",
        r#"if [ "$1" = - ]; then cat >"$HOME/crontab"
        elif [ -e "$HOME/crontab" ]; then cat "$HOME/crontab"
        else echo "no crontab for you" >&2; exit 1; fi"#,
    );
}

fn units(sandbox: &Sandbox) -> Vec<String> {
    names_in(&sandbox.base.join("home/.config/systemd/user"))
}

fn enabled(sandbox: &Sandbox) -> Vec<String> {
    names_in(&sandbox.base.join("home/enabled"))
}

/// Runs the crontab's last line as cron would, and returns what jarvis was given.
fn run_cron_line(sandbox: &Sandbox) -> String {
    sandbox.stand_in("jarvis", r#"printf '%s\n' "$PATH" "$@" >"$HOME/given""#);
    let table = sandbox.read("../home/crontab");
    let command = table.lines().last().unwrap().strip_prefix("* * * * * ").unwrap();
    assert!(command.len() < 1000 && !command.replace(r"\%", "").contains('%'), "{command}");
    sandbox.sh(&format!("PATH=/bin; {}", command.replace(r"\%", "%"))).ok();
    sandbox.read("../home/given")
}

#[test]
fn systemd_gets_one_timer_however_often_and_from_wherever_it_is_installed() {
    let sandbox = Sandbox::new();
    with_systemd(&sandbox);
    sandbox.jarvis("install-timer").ok().says("(systemd)");
    assert!(calls(&sandbox).contains(&"daemon-reload".to_owned()));
    sandbox.git("worktree add -q ../linked").ok();
    sandbox.at("../linked").jarvis("install-timer").ok().says("Nothing changed");
    assert!(!calls(&sandbox).contains(&"daemon-reload".to_owned()));
    assert_eq!((units(&sandbox).len(), enabled(&sandbox).len()), (2, 1));

    sandbox.jarvis("uninstall-timer").ok();
    assert_eq!((units(&sandbox).len(), enabled(&sandbox).len()), (0, 0));
    assert!(sandbox.path(".jarvis/stopped").exists());
    sandbox.jarvis("uninstall-timer").ok().says("No timer was installed");
}

#[test]
fn the_service_spells_an_odd_path_and_lets_workers_live() {
    let sandbox = in_odd_folder();
    let base = sandbox.base.display();
    let printed = sandbox.jarvis("install-timer --scheduler systemd --print").ok();
    printed
        .says(&format!(r#"ExecStart={base}/bin/jarvis -C "{base}/a b%%h$$HOME'\"\\%%<&é가" tick"#))
        .says(&format!("Environment=\"PATH={base}/bin:/usr/bin:/bin\""))
        .says("KillMode=process");
    assert_eq!(names_in(&sandbox.base.join("home")), [".gitconfig"]);
}

#[test]
fn the_plist_parses_to_the_exact_command() {
    let sandbox = in_odd_folder();
    let printed = sandbox.jarvis("install-timer --scheduler launchd --print").ok().stdout;
    let plist: serde_json::Value = plist::from_bytes(printed.as_bytes()).unwrap();
    let base = sandbox.base.display();
    let command = [&format!("{base}/bin/jarvis"), "-C", &format!("{base}/{ODD}"), "tick"];
    assert_eq!(plist["ProgramArguments"], serde_json::json!(command));
    assert_eq!(plist["EnvironmentVariables"]["PATH"], format!("{base}/bin:/usr/bin:/bin"));
    assert_eq!(
        (&plist["StartInterval"], &plist["AbandonProcessGroup"]),
        (&60.into(), &true.into())
    );
}

#[test]
fn a_timer_gets_the_proxy_the_certificates_and_the_clis_homes_but_no_password() {
    let sandbox = Sandbox::new();
    for (name, value) in [
        ("HTTPS_PROXY", "http://me:open@sesame@proxy.test:3128"),
        ("all_proxy", "sesame@socks.test:1080"),
        ("no_proxy", "a.test,b.test"),
        ("SSL_CERT_FILE", "own.pem"),
        ("CODEX_HOME", "/codex"),
        ("CLAUDE_CONFIG_DIR", "/claude"),
        ("ANTHROPIC_API_KEY", "sesame"),
    ] {
        sandbox.set(name, value);
    }
    for scheduler in ["systemd", "launchd", "cron"] {
        let printed = sandbox.jarvis(&format!("install-timer --scheduler {scheduler} --print"));
        let printed = printed.ok().omits("sesame").says("HTTPS_PROXY, all_proxy without the user");
        let written = printed.stdout.replace("</key>\n\t\t<string>", "=").replace('\'', "");
        for expected in [
            "HTTPS_PROXY=http://proxy.test:3128",
            "all_proxy=socks.test:1080",
            "no_proxy=a.test,b.test",
            &format!("SSL_CERT_FILE={}", sandbox.path("own.pem").display()),
            "CODEX_HOME=/codex",
            "CLAUDE_CONFIG_DIR=/claude",
        ] {
            assert!(written.contains(expected), "no {expected} in {written}");
        }
    }
}

/// After `bootout` it still lists the agent for a call, and refuses to load it for a few more.
fn with_launchd(sandbox: &Sandbox) {
    sandbox.stand_in(
        "launchctl",
        r#"cd "$HOME"; left=$(cat leaving 2>/dev/null || echo 0)
        [ "$left" = 0 ] || echo $((left - 1)) >leaving
        case $1:$2 in
        print:*/*/*) test -e loaded -o "$left" -gt 3 ;;
        bootstrap:*) [ "$left" = 0 ] && test -f "$3" && mkdir loaded && echo load >>calls ;;
        bootout:*) rmdir loaded; echo 4 >leaving; exit 36 ;;
        esac"#,
    );
}

#[test]
fn an_agent_that_launchd_never_loads_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox
        .stand_in("launchctl", "case $1:$2 in boot* | *:*/*/*) echo failed: 5 >&2; exit 5; esac");
    sandbox.jarvis("install-timer").exits(2).says("nothing ticks").says("failed: 5");
}

#[test]
fn doctor_names_a_folder_that_macos_protects_once_ticks_stay_away() {
    let sandbox = Sandbox::new();
    with_launchd(&sandbox);
    sandbox.advance(0);
    sandbox.git("clone -q . ../home/Documents/shop").ok();
    let shop = sandbox.at("../home/Documents/shop");
    shop.jarvis("init").ok().says("macOS can deny");
    shop.jarvis("doctor").ok().omits("macOS");
    sandbox.sh("rmdir ~/loaded && jarvis init").ok().omits("macOS");
    sandbox.advance(600);
    shop.jarvis("doctor").exits(1).says("home/Documents").says("Full Disk Access");
    sandbox.jarvis("doctor").exits(1).says("not ticking").omits("macOS");
}

#[test]
fn a_failed_tick_is_logged_within_bounds_and_doctor_quotes_it() {
    let sandbox = Sandbox::new();
    with_systemd(&sandbox);
    sandbox.advance(0);
    sandbox.jarvis("init").ok();
    sandbox.jarvis("tick").ok();
    let log = "../home/.local/state/jarvis/tick-errors.log";
    assert!(!sandbox.path(log).exists());

    sandbox.write(log, "an old error\n".repeat(20_000));
    sandbox.advance(600);
    let root = sandbox.root.display();
    sandbox.sh(&format!("cd ..; mv repo away; jarvis -C {root} tick; mv away repo")).ok();
    assert_eq!(sandbox.read(log).lines().count(), 1);
    sandbox.jarvis("doctor").exits(1).says("cannot enter").says("tick-errors.log");

    sandbox.write("jarvis.toml", "[watch]\nstrenght = 1\n");
    sandbox.jarvis("tick --once").exits(2);
    assert_eq!(sandbox.read(log).lines().count(), 1);
    sandbox.jarvis("tick").exits(2);
    assert!(sandbox.read(log).contains(&format!("{root}: config: ")));
    sandbox.advance(600);
    sandbox.jarvis("doctor").exits(1).says("not ticking").omits("one failed");
}

#[test]
fn init_can_leave_the_timer_out() {
    let sandbox = Sandbox::new();
    with_systemd(&sandbox);
    sandbox.jarvis("init --no-timer").ok().says("timer: left out").says("pre-commit");
    assert!(calls(&sandbox).is_empty() && units(&sandbox).is_empty());
    sandbox.jarvis("install-timer").ok();
    sandbox.jarvis("init --no-timer").ok();
    assert_eq!(enabled(&sandbox).len(), 1);
}

#[test]
fn launchd_reloads_an_agent_only_when_it_has_changed() {
    let sandbox = Sandbox::new();
    with_launchd(&sandbox);
    sandbox.jarvis("install-timer").ok().says("(launchd)");
    sandbox.jarvis("install-timer").ok().says("Nothing changed");
    sandbox.sh("PATH=$PATH:/opt jarvis install-timer").ok();
    assert_eq!(calls(&sandbox), ["load", "load"]);
    sandbox.jarvis("uninstall-timer").ok();
    assert!(!sandbox.path("../home/loaded").exists());
    assert!(names_in(&sandbox.path("../home/Library/LaunchAgents")).is_empty());
}

#[test]
fn cron_gets_one_line_that_runs_the_exact_command() {
    let sandbox = in_odd_folder();
    with_crontab(&sandbox);
    sandbox.jarvis("install-timer --scheduler cron").ok();
    sandbox.jarvis("install-timer --scheduler cron").ok().says("Nothing changed");
    assert_eq!(sandbox.read("../home/crontab").lines().count(), 1);
    let base = sandbox.base.display();
    assert_eq!(
        run_cron_line(&sandbox),
        format!("{base}/bin:/usr/bin:/bin\n-C\n{base}/{ODD}\ntick\n")
    );
}

#[test]
fn a_path_too_long_for_a_crontab_still_arrives() {
    let sandbox = Sandbox::new();
    with_crontab(&sandbox);
    let path = format!("{}/bin:/usr/bin:/bin:{}", sandbox.base.display(), "/long".repeat(200));
    sandbox.set("PATH", &path);
    sandbox.jarvis("install-timer --scheduler cron").ok();
    assert!(run_cron_line(&sandbox).starts_with(&format!("{path}\n-C\n")));
}

#[test]
fn the_rest_of_the_crontab_is_never_harmed() {
    let sandbox = Sandbox::new();
    with_crontab(&sandbox);
    let table = b"# caf\xe9\n\n0 3 * * * backup  \n";
    sandbox.write("../home/crontab", table);
    sandbox.jarvis("install-timer --scheduler cron").ok();
    sandbox.jarvis("uninstall-timer").ok();
    assert_eq!(fs::read(sandbox.path("../home/crontab")).unwrap(), table);

    sandbox
        .stand_in("crontab", r#"[ "$1" = - ] || { echo busy >&2; exit 1; }; : >"$HOME/crontab""#);
    sandbox.jarvis("install-timer --scheduler cron").exits(2).says("cannot read the crontab");
    assert_eq!(fs::read(sandbox.path("../home/crontab")).unwrap(), table);
}

#[test]
fn another_scheduler_replaces_the_first() {
    let sandbox = Sandbox::new();
    with_crontab(&sandbox);
    with_systemd(&sandbox);
    sandbox.jarvis("install-timer --scheduler systemd").ok();
    sandbox.jarvis("install-timer --scheduler cron").ok();
    assert_eq!((units(&sandbox).len(), enabled(&sandbox).len()), (0, 0));
    sandbox.sh("rm -r .git/jarvis && jarvis install-timer --scheduler systemd").ok();
    assert_eq!(sandbox.read("../home/crontab"), "");
}

#[test]
fn a_moved_repository_takes_its_timer_along_and_a_copy_gets_its_own() {
    let sandbox = Sandbox::new();
    with_systemd(&sandbox);
    sandbox.jarvis("install-timer").ok();
    let home = sandbox.at("../home");
    home.sh("mv ../repo ../moved").ok();
    let moved = home.at("../moved");
    moved.jarvis("doctor").exits(1).says("the repository has moved");
    moved.jarvis("install-timer").ok();
    assert!(matches!(&enabled(&home)[..], [name] if name.starts_with("jarvis-moved-")));

    home.sh("cp -R ../moved ../copy && jarvis -C ../copy install-timer").ok();
    assert_eq!((units(&home).len(), enabled(&home).len()), (4, 2));
}

#[test]
fn with_no_scheduler_nothing_is_written_and_the_alternatives_are_named() {
    let sandbox = Sandbox::new();
    sandbox.jarvis("install-timer").exits(2).says("no scheduler is running").says("jarvis watch");
    sandbox.jarvis("install-timer --scheduler systemd").exits(2).says("systemd is not running");
    assert!(units(&sandbox).is_empty());
}
