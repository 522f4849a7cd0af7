//! Which tools a gate finds when a hook starts it.

use super::Shop;
use crate::support::Sandbox;

#[test]
fn the_installing_shells_tool_wins_over_a_gui_clients_but_not_over_a_newer_choice() {
    let sandbox = Sandbox::new();
    let (base, usual) =
        (sandbox.base.display(), format!("{}/bin:/usr/bin:/bin", sandbox.base.display()));
    for name in ["installed", "system", "chosen"] {
        sandbox
            .script(&format!("../{name}/runtime"), &format!("echo {name} > \"$OUT/tool\"; false"));
    }
    let installed = format!("{base}/installed:{usual}");
    sandbox.set("PATH", &installed);
    let shop = Shop::without_hooks(sandbox.clone(), "gates.tests.run = 'runtime'")
        .hooked()
        .with_branches();
    for (path, wins) in [
        (format!("{base}/system:{usual}"), "installed"),
        (format!("{base}/system:{usual}:{base}/installed"), "installed"),
        (format!("{base}/chosen:{installed}"), "chosen"),
    ] {
        shop.set("PATH", path);
        shop.git("merge --no-ff good").fails();
        assert_eq!(shop.out("tool"), [wins]);
        shop.git("merge --abort").ok();
    }
}
