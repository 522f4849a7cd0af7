//! Desktop notifications, through `notify-send` or `osascript`.

use crate::clock::Span;
use crate::config::monitor::Notify;
use crate::context::Context;
use crate::journal::alerts::Priority;
use crate::process::{Run, find_on_path};
use crate::text::{printable, shorten};

const PROGRAM: &str = if cfg!(target_os = "macos") { "osascript" } else { "notify-send" };
/// The text arrives as arguments, never as part of the script.
const APPLE_SCRIPT: &str =
    "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";

pub(super) fn is_wanted(config: &Notify) -> bool {
    config.desktop != Some(false) && find_on_path(PROGRAM).is_some()
}

/// Shows a desktop notification where there is a desktop, unless presenter mode holds it.
pub fn notify_desktop(cx: &Context, summary: &str, body: &str) {
    let pause = cx.existing_journal().and_then(|journal| journal.pause().ok()?);
    if is_wanted(&cx.config_or_default().notify) && !pause.is_some_and(|it| it.presenter) {
        show(cx, summary, body, None);
    }
}

/// A failure means that there is no desktop, and is not retried.
pub(super) fn show(cx: &Context, summary: &str, body: &str, priority: Option<Priority>) {
    let (summary, body) = (printable(summary), printable(body));
    let (summary, body) = (shorten(&summary, 120), shorten(&body, 500));
    // Notification servers read the body as markup, and notify-send expands its backslashes.
    let markup = super::webhook::escape_markup(&body).replace('\\', "\\\\");
    let urgency = if priority == Some(Priority::P0) { "critical" } else { "normal" };
    let arguments: &[&str] = if cfg!(target_os = "macos") {
        &["-e", APPLE_SCRIPT, "--", &summary, &body]
    } else {
        &["-a", "jarvis", "-u", urgency, "--", &summary, &markup]
    };
    let _ = Run::program(PROGRAM, arguments, cx.repo.root()).timeout(Span::seconds(5)).finish();
}
