//! The commands that led to this process. Git tells a hook nothing of `--amend` by any other way.

/// The arguments of the parent, the grandparent and so on, read as they are asked for.
pub fn ancestor_commands() -> impl Iterator<Item = Vec<String>> {
    let mut next = std::os::unix::process::parent_id();
    std::iter::from_fn(move || {
        let (parent, arguments) = describe(next).filter(|_| next > 1)?;
        next = parent;
        Some(arguments)
    })
}

fn describe(process: u32) -> Option<(u32, Vec<String>)> {
    if cfg!(target_os = "linux") {
        let line = std::fs::read(format!("/proc/{process}/cmdline")).ok()?;
        let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
        let parent = stat.rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()?;
        return Some((
            parent,
            String::from_utf8_lossy(&line).split('\0').map(str::to_owned).collect(),
        ));
    }
    let ps = duct::cmd("/bin/ps", ["-ww", "-o", "ppid=,args=", "-p", &process.to_string()]);
    let line = ps.stderr_null().read().ok()?;
    let mut words = line.split_whitespace();
    Some((words.next()?.parse().ok()?, words.map(str::to_owned).collect()))
}
