//! Whether the machine runs on its battery.

use std::fs;
use std::path::Path;

use crate::process::Run;

/// `JARVIS_ON_BATTERY=0` or `1` overrides what the system says.
pub fn on_battery() -> bool {
    if let Some(told) = std::env::var_os("JARVIS_ON_BATTERY") {
        return told == "1";
    }
    if cfg!(target_os = "macos") {
        let asked = Run::program("/usr/bin/pmset", ["-g", "batt"], Path::new("/")).finish();
        return asked.is_ok_and(|it| it.stdout.contains("'Battery Power'"));
    }
    is_discharging(Path::new("/sys/class/power_supply"))
}

fn is_discharging(supplies: &Path) -> bool {
    fs::read_dir(supplies).into_iter().flatten().flatten().any(|supply| {
        let says = |file, word| {
            fs::read_to_string(supply.path().join(file)).is_ok_and(|it| it.trim() == word)
        };
        // A mouse or a headset has a battery too.
        says("type", "Battery") && says("status", "Discharging") && !says("scope", "Device")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_machines_own_battery_counts() {
        let supplies = tempfile::tempdir().unwrap();
        let add = |name: &str, scope| {
            let folder = supplies.path().join(name);
            fs::create_dir(&folder).unwrap();
            for (file, word) in
                [("type", "Battery\n"), ("status", "Discharging\n"), ("scope", scope)]
            {
                fs::write(folder.join(file), word).unwrap();
            }
        };
        add("mouse", "Device\n");
        assert!(!is_discharging(supplies.path()));
        add("BAT0", "System\n");
        assert!(is_discharging(supplies.path()));
    }
}
