//! A repository whose commands see nothing of the real home, git config or service manager.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::time::{Duration, Instant, SystemTime};

use serde_json::Value;
use tempfile::TempDir;

use super::Ran;

pub const JARVIS: &str = env!("CARGO_BIN_EXE_jarvis");

/// Programs that would reach outside the sandbox. Each fails until a test writes its own stand-in.
const FENCED: [&str; 8] = [
    "systemctl",
    "launchctl",
    "loginctl",
    "crontab",
    "notify-send",
    "osascript",
    "xdg-open",
    "open",
];

const GIT_CONFIG: &str = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n\
    [protocol \"file\"]\nallow = always\n[gc]\nauto = 0\n[maintenance]\nauto = false\n\
    [core]\neditor = true\nfsync = none\n[advice]\ndetachedHead = false\n";

#[derive(Clone)]
pub struct Sandbox {
    /// Where commands run.
    pub root: PathBuf,
    /// The scratch folder that holds `repo/`, `home/` and `bin/`.
    pub base: PathBuf,
    variables: Rc<RefCell<BTreeMap<String, OsString>>>,
    _folder: Rc<TempDir>,
}

impl Sandbox {
    /// A repository on `main` with one commit, and jarvis not installed.
    pub fn new() -> Self {
        let sandbox = Self::without_repository();
        sandbox.git("init -q").ok();
        sandbox.write("README.md", "# Shop\n");
        sandbox.commit("Start").ok();
        sandbox
    }

    /// Like [`Sandbox::new`], with the hooks installed.
    pub fn with_hooks() -> Self {
        let sandbox = Self::new();
        sandbox.jarvis("install-hooks").ok();
        sandbox
    }

    pub fn without_repository() -> Self {
        let folder = tempfile::Builder::new().prefix("jarvis-test-").tempdir().unwrap();
        let base = folder.path().canonicalize().unwrap();
        for name in ["repo", "home", "bin", "tmp"] {
            fs::create_dir(base.join(name)).unwrap();
        }
        fs::write(base.join("home/.gitconfig"), GIT_CONFIG).unwrap();
        symlink(JARVIS, base.join("bin/jarvis")).unwrap();
        symlink(real_program("git").expect("git is on PATH"), base.join("bin/git")).unwrap();
        for name in FENCED {
            symlink(real_program("false").unwrap(), base.join("bin").join(name)).unwrap();
        }
        let sandbox = Self {
            root: base.join("repo"),
            base,
            variables: Rc::default(),
            _folder: folder.into(),
        };
        sandbox.set("HOME", sandbox.base.join("home"));
        sandbox.set("TMPDIR", sandbox.base.join("tmp"));
        sandbox.set("PATH", format!("{}/bin:/usr/bin:/bin", sandbox.base.display()));
        sandbox.set("GIT_CEILING_DIRECTORIES", sandbox.base.parent().unwrap());
        for (name, value) in
            [("TZ", "UTC"), ("GIT_CONFIG_NOSYSTEM", "1"), ("JARVIS_ON_BATTERY", "0")]
        {
            sandbox.set(name, value);
        }
        sandbox
    }

    /// The same sandbox, running commands in another folder, given from the current one.
    pub fn at(&self, folder: &str) -> Self {
        Self { root: self.root.join(folder).canonicalize().unwrap(), ..self.clone() }
    }

    /// Sets a variable for every later command.
    pub fn set(&self, name: &str, value: impl AsRef<OsStr>) {
        self.variables.borrow_mut().insert(name.to_owned(), value.as_ref().to_owned());
    }

    pub fn unset(&self, name: &str) {
        self.variables.borrow_mut().remove(name);
    }

    /// The time that jarvis sees, in epoch seconds.
    pub fn now(&self) -> i64 {
        let pinned =
            self.variables.borrow().get("JARVIS_NOW").and_then(|it| it.to_str()?.parse().ok());
        pinned.unwrap_or_else(|| SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs().cast_signed())
    }

    /// Pins jarvis's clock this many seconds later.
    pub fn advance(&self, seconds: i64) {
        self.set("JARVIS_NOW", (self.now() + seconds).to_string());
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// Writes a file, dated by jarvis's clock if that is pinned.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        if self.variables.borrow().contains_key("JARVIS_NOW") {
            let written = SystemTime::UNIX_EPOCH + Duration::from_secs(self.now().cast_unsigned());
            fs::File::open(path).unwrap().set_modified(written).unwrap();
        }
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Writes an executable `sh` script.
    pub fn script(&self, name: &str, body: &str) {
        // A child writes it: a descriptor of ours, copied by another test's fork, would make it "busy".
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let _ = fs::remove_file(&path);
        let mut write = self.command("sh");
        write.args(["-c", "printf '#!/bin/sh\\n%s\\n' \"$1\" > \"$0\""]).arg(&path).arg(body);
        Ran::from(write.output().unwrap()).ok();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Puts an `sh` script on PATH under a program's name.
    pub fn stand_in(&self, program: &str, body: &str) {
        self.script(self.base.join("bin").join(program).to_str().unwrap(), body);
    }

    /// A command with the sandbox's environment and no input.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.variables.borrow().iter()).current_dir(&self.root);
        command.stdin(Stdio::null());
        command
    }

    /// Runs a line of `sh`, in which `git` and `jarvis` are on PATH.
    pub fn sh(&self, line: &str) -> Ran {
        self.command("/bin/sh").args(["-c", line]).output().unwrap().into()
    }

    /// Runs jarvis with arguments split as a shell would split them.
    pub fn jarvis(&self, arguments: &str) -> Ran {
        self.command(JARVIS).args(shlex::split(arguments).unwrap()).output().unwrap().into()
    }

    /// What a command prints under `--json`, whatever its exit code.
    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        self.jarvis(&format!("--json {arguments}")).json()
    }

    /// The list that a command such as `alerts` prints under its own name.
    #[track_caller]
    pub fn list(&self, arguments: &str) -> Vec<Value> {
        let printed = self.json(arguments);
        let list = printed[arguments.split(' ').next().unwrap()].as_array();
        list.unwrap_or_else(|| panic!("no list in {printed}")).clone()
    }

    pub fn git(&self, arguments: &str) -> Ran {
        let git = self.base.join("bin/git");
        self.command(git).args(shlex::split(arguments).unwrap()).output().unwrap().into()
    }

    /// Stages everything and commits it, through whatever hooks there are.
    pub fn commit(&self, message: &str) -> Ran {
        self.git("add -A").ok();
        self.git(&format!("commit -q -m {}", shlex::try_quote(message).unwrap()))
    }

    #[track_caller]
    pub fn rev(&self, name: &str) -> String {
        self.git(&format!("rev-parse {name}")).ok().stdout.trim().to_owned()
    }

    /// Writes and approves `jarvis.toml`, without committing it.
    #[track_caller]
    pub fn configure(&self, toml: &str) {
        self.write("jarvis.toml", toml);
        self.jarvis("trust --yes").ok();
    }
}

/// Where a program is on the PATH that the tests were started with.
pub fn real_program(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    std::env::split_paths(&path).map(|folder| folder.join(name)).find(|it| Path::is_file(it))
}

/// Waits for something that a background process does.
#[track_caller]
pub fn eventually(what: &str, mut happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_mins(1);
    while !happened() {
        assert!(Instant::now() < deadline, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}
