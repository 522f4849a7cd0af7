//! A repository with hooks, a remote, a gate and a redeploy: what can be done to it, and what must hold.

use std::collections::BTreeSet;

use crate::support::{Ran, Sandbox, column, eventually, leak};
use crate::verdict::{add_remote, conflict, slip_in};

/// Stops in the step that the test has armed, and names itself and the worker that runs it.
const PAUSE: &str = r#"mv "$HOME/arm-$1" "$HOME/disarmed" 2>/dev/null || exit 0
echo "$$ $2" > "$HOME/paused.new" && mv "$HOME/paused.new" "$HOME/paused"
while test -d "$HOME"; do sleep 0.05; done"#;
const FAULT: &str = "\n[review]\nexclud = ['vendor/']\n";
const DRAFT: &str = "work that was never added\n";

#[derive(Clone, Copy, Debug)]
pub enum Flaw {
    Secret,
    Marker,
    /// It fails the gate.
    Broken,
}

impl Flaw {
    fn prefix(self) -> &'static str {
        match self {
            Self::Secret => "secret_",
            Self::Marker => "marker_",
            Self::Broken => "broken_",
        }
    }

    fn is_in<'a>(self, files: impl IntoIterator<Item = &'a String>) -> bool {
        files.into_iter().any(|file| file.starts_with(self.prefix()))
    }
}

pub struct World {
    repo: Sandbox,
    /// Whether deploys have a folder of their own, or run in the work tree.
    has_deploy_dir: bool,
    policy: String,
    first: String,
    names: u32,
    /// Steps whose worker was killed.
    orphans: Vec<String>,
    checked_deploys: usize,
}

impl World {
    pub fn new(has_deploy_dir: bool) -> Self {
        let repo = Sandbox::new();
        let live = format!("dir = '{}/live'\n", repo.base.display());
        let (dir, list) = if has_deploy_dir { (&*live, "ls") } else { ("", "git ls-files") };
        let policy = format!(
            "[gates.tests]\nrun = 'pause gate $PPID; ! ls broken_*'\n\n[redeploy]\n{dir}\
             build = 'pause build $PPID; echo $({list}) > $HOME/built'\n\
             restart = 'pause restart $PPID; echo $JARVIS_COMMIT $(cat $HOME/built) >> $HOME/deploys'\n"
        );
        repo.stand_in("pause", PAUSE);
        repo.write("../home/deploys", "");
        repo.configure(&policy);
        repo.commit("Add the policy").ok();
        add_remote(&repo);
        repo.sh("git branch one && git branch two && echo draft.txt >> .git/info/exclude").ok();
        repo.write("draft.txt", DRAFT);
        repo.jarvis("install-hooks --pre-push").ok();
        let first = repo.rev("HEAD");
        Self {
            repo,
            has_deploy_dir,
            policy,
            first,
            names: 0,
            orphans: Vec::new(),
            checked_deploys: 0,
        }
    }

    fn lines(&self, git: &str) -> BTreeSet<String> {
        self.repo.git(git).ok().stdout.split_whitespace().map(str::to_owned).collect()
    }

    fn files(&self, tree: &str) -> BTreeSet<String> {
        self.lines(&format!("ls-tree --name-only {tree}"))
    }

    /// The files that the commits of a range added.
    fn added(&self, range: &str) -> BTreeSet<String> {
        self.lines(&format!("log --format= --name-only --no-renames --diff-filter=A {range}"))
    }

    fn has_config_fault(&self, commit: &str) -> bool {
        self.repo.git(&format!("show {commit}:jarvis.toml")).ok().stdout.contains(FAULT)
    }

    fn passes_gates(&self, commit: &str) -> bool {
        !Flaw::Broken.is_in(&self.files(commit)) && !self.has_config_fault(commit)
    }

    fn branch(&self) -> String {
        self.repo.git("branch --show-current").ok().stdout.trim().to_owned()
    }

    pub fn commit(&mut self, flaw: Option<Flaw>) {
        self.names += 1;
        let name = format!("{}{}.py", flaw.map_or("good_", Flaw::prefix), self.names);
        let content = match flaw {
            Some(Flaw::Secret) => leak(),
            Some(Flaw::Marker) => conflict(),
            Some(Flaw::Broken) | None => String::new(),
        };
        // No two files are alike, so git pairs none of them up as a rename.
        self.repo.write(&name, content + &format!("NAME = {}\n", self.names).repeat(40));
        let committed = self.repo.commit("Write");
        if matches!(flaw, Some(Flaw::Secret | Flaw::Marker)) {
            committed.fails().says(&name);
            self.repo.git("commit -q --no-verify -m Write").ok();
        } else {
            committed.ok();
        }
    }

    pub fn remove_flaws(&self) {
        self.repo.git("rm -q --ignore-unmatch secret_* marker_* broken_*").ok();
        self.repo.git("commit -q --allow-empty -m Fix").ok();
    }

    pub fn undo(&self) {
        if self.repo.rev("HEAD") != self.first {
            self.repo.git("reset -q --hard HEAD~").ok();
        }
    }

    pub fn switch(&self, branch: &str) {
        self.repo.git(&format!("switch -q {branch}")).ok();
    }

    pub fn toggle_config_fault(&self) {
        self.switch("main");
        let fault = if self.has_config_fault("main") { "" } else { FAULT };
        slip_in(&self.repo, "jarvis.toml", &format!("{}{fault}", self.policy));
    }

    pub fn jump(&self, seconds: i64) {
        self.repo.advance(seconds);
        self.repo.jarvis("tick");
    }

    /// A merge into main lands exactly when it is sound.
    pub fn merge(&self, branch: &str, by_jarvis: bool) {
        if self.lines(&format!("rev-list main..{branch}")).is_empty() {
            return;
        }
        let before = self.repo.rev("main");
        let tree = self.repo.git(&format!("merge-tree --write-tree main {branch}")).ok().stdout;
        let result = self.files(tree.trim());
        let landing = &self.added(&format!("{branch} ^main ^origin/main")) & &result;
        let is_sound = !Flaw::Secret.is_in(&landing)
            && !Flaw::Marker.is_in(&landing)
            && !Flaw::Broken.is_in(&result)
            && !self.has_config_fault("main");
        let merged = if by_jarvis {
            self.repo.jarvis(&format!("merge {branch} --into main"))
        } else {
            self.switch("main");
            self.repo
                .sh(&format!("git merge -q --no-ff {branch} || {{ git merge --abort; exit 1; }}"))
        };
        expect(is_sound, &merged);
        assert_eq!(self.repo.rev("main") != before, is_sound);
    }

    /// A push goes through exactly when it is sound.
    pub fn push(&mut self, as_tag: bool) {
        self.names += 1;
        let (branch, new) = (self.branch(), self.added("HEAD --not --remotes=origin"));
        if !as_tag
            && self.repo.git(&format!("rev-parse -q --verify origin/{branch}")).stdout.trim()
                == self.repo.rev("HEAD")
        {
            return;
        }
        let is_sound = !Flaw::Secret.is_in(&new)
            && !Flaw::Marker.is_in(new.intersection(&self.files("HEAD")))
            && (as_tag || branch != "main" || self.passes_gates("HEAD"));
        let target = if as_tag { format!("refs/tags/v{}", self.names) } else { branch };
        expect(is_sound, &self.repo.git(&format!("push -qf origin HEAD:{target}")));
    }

    pub fn kill_worker_during(&mut self, step: &str) {
        self.switch("main");
        if !self.passes_gates("main") {
            return;
        }
        self.wait();
        self.repo.write(&format!("../home/arm-{step}"), "");
        self.commit(None);
        let paused = self.repo.path("../home/paused");
        eventually("the armed step starts", || paused.exists());
        let ids = self.repo.read("../home/paused");
        std::fs::remove_file(paused).unwrap();
        let (orphan, worker) = ids.trim().split_once(' ').unwrap();
        self.repo.sh(&format!("kill -9 {worker}")).ok();
        eventually("the worker dies", || !self.is_alive(worker));
        self.orphans.push(orphan.to_owned());
    }

    fn is_alive(&self, id: &str) -> bool {
        self.repo.sh(&format!("ps -o stat= -p {id}")).stdout.trim().starts_with(['S', 'R', 'D'])
    }

    /// Once all pending work is done, nothing is left running, unsaid or undeployed.
    pub fn wait(&mut self) {
        self.repo.jarvis("wait");
        for orphan in std::mem::take(&mut self.orphans) {
            eventually("the orphan is ended", || !self.is_alive(&orphan));
        }
        let (tip, deploys) = (self.repo.rev("main"), self.repo.read("../home/deploys"));
        let alerts = self.repo.json("alerts");
        if !self.passes_gates("main") {
            let is_said = column(&alerts["alerts"], "cause").iter().any(|it| it == "gate:main");
            assert!(is_said, "main is red or cannot be judged: {alerts}");
        } else if self.has_deploy_dir || self.branch() == "main" {
            let live = deploys.lines().last().unwrap_or(&self.first);
            assert!(live.starts_with(&tip), "{tip} is not deployed: {deploys}{alerts}");
        }
        let open = column(&self.repo.json("findings")["findings"], "path");
        for file in self.files("HEAD") {
            let blocks = Flaw::Secret.is_in([&file]) || Flaw::Marker.is_in([&file]);
            assert!(!blocks || open.contains(&file), "{file} has no open finding: {open:?}");
        }
    }

    /// What holds after every step.
    pub fn check(&mut self) {
        assert!(!Flaw::Secret.is_in(&self.added("--remotes=origin")), "a secret was published");
        assert!(self.passes_gates("origin/main"), "a red main was published");
        assert_eq!(self.repo.git("--no-optional-locks status --porcelain").ok().stdout, "");
        assert_eq!(self.repo.read("draft.txt"), DRAFT);
        let deploys = self.repo.read("../home/deploys");
        for deploy in deploys.lines().skip(self.checked_deploys) {
            let mut words = deploy.split(' ').map(str::to_owned);
            let commit = words.next().unwrap();
            assert!(self.passes_gates(&commit), "{commit} was deployed, and fails");
            assert_eq!(words.collect::<BTreeSet<_>>(), self.files(&commit), "not the gated tree");
            self.checked_deploys += 1;
        }
    }
}

#[track_caller]
fn expect(is_sound: bool, ran: &Ran) {
    assert_eq!(ran.code == Some(0), is_sound, "\n{}", ran.text());
}
