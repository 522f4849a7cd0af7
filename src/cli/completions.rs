//! `jarvis completions`.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use crate::outcome::Exit;
use crate::ui::{self, Ui};

#[derive(clap::Args, Clone, Copy)]
pub struct Args {
    /// The shell to print completions for, or man for the manual page
    #[arg(value_enum)]
    kind: Output,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Output {
    Bash,
    Zsh,
    Fish,
    Elvish,
    Powershell,
    Man,
}

pub fn run(ui: Ui, args: Args) -> Result<Exit> {
    let mut bytes = Vec::new();
    let mut generate =
        |shell: Shell| clap_complete::generate(shell, &mut Cli::command(), "jarvis", &mut bytes);
    match args.kind {
        Output::Bash => generate(Shell::Bash),
        Output::Zsh => generate(Shell::Zsh),
        Output::Fish => generate(Shell::Fish),
        Output::Elvish => generate(Shell::Elvish),
        Output::Powershell => generate(Shell::PowerShell),
        Output::Man => man_page(&mut bytes)?,
    }
    let text = String::from_utf8(bytes)?;
    if ui.json {
        ui::print_json(&serde_json::json!({ "completions": text }))?;
    } else {
        ui::print_verbatim(&text);
    }
    Ok(Exit::Passed)
}

/// One page with a section for each command, where `clap_mangen` would refer to a page for each.
fn man_page(page: &mut Vec<u8>) -> Result<()> {
    let top = clap_mangen::Man::new(Cli::command());
    top.render_title(page)?;
    top.render_name_section(page)?;
    top.render_synopsis_section(page)?;
    top.render_options_section(page)?;
    page.extend(b".SH COMMANDS\n");
    for (name, command) in super::help::every_command() {
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        let mut options = Vec::new();
        clap_mangen::Man::new(command).render_options_section(&mut options)?;
        let options = String::from_utf8(options)?;
        let options: Vec<&str> =
            options.lines().skip_while(|line| !line.starts_with(".TP")).collect();
        page.extend(format!(".SS \"{name}\"\n\\&{about}\n{}\n", options.join("\n")).bytes());
    }
    Ok(())
}
