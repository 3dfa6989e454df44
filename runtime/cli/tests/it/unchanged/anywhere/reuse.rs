//! A CI target that defers to production.

use super::*;

const SLIM: &str = "build --skip-unchanged --defer --state prod --select state:modified+";

pub fn a_slim_run_clones(output: Output) {
    let (home, sources) = (output("origins"), Sources::load(&output("origins")));
    let prod = project(&output("prod"), &home);
    prod.rabbet(SKIPPING).exits_with(0);
    // The incremental models' records are then of a later run, and the tables' of a first build.
    sources.send("insert into #raw (id, amount) values (3, 3)");
    prod.rabbet(SKIPPING).exits_with(0);
    let ci = project(&output("ci"), &home).with_file("prod/manifest.json", prod.read("target/manifest.json"));
    let slim = || ci.rabbet(&format!("{SLIM} --debug")).exits_with(0);

    for name in ["staged", "recent"] {
        let path = format!("models/{name}.sql");
        ci.write(&path, format!("/* A note. */\n{}", ci.read(&path)));
    }
    let (run, before) = (slim(), dump(&prod));
    let cloned = ["history", "ids", "joined", "recent", "staged", "stamped", "totals", "upserted"];
    let reasons: Vec<_> =
        run.stdout.lines().filter(|line| line.contains("will not do") || line.contains("Running ")).collect();
    // On Trino, another target's view is known by its plan, so it never equals one's own.
    let is_built = |name: &String| home["type"] == "trino" && ["joined", "upserted"].contains(&&**name);
    let expected = cloned.map(String::from).into_iter().partition::<Vec<_>, _>(is_built);
    assert_eq!((with_reason(&ci, Value::Null), with_reason(&ci, "cloned")), expected, "{reasons:#?}");
    let is_cloned =
        |line: &&String| cloned.iter().any(|name| line.trim_start_matches("['").split('\'').next() == Some(name));
    assert_eq!(dump(&ci), Vec::from_iter(before.iter().filter(is_cloned).cloned()));

    // An edited incremental model has production's old rows, and its own new ones.
    remove(&ci, "recent", false);
    write_model(&ci, 5, 0, 1);
    slim().prints("recent starts from a clone");
    let rows = dump(&ci);
    let recent: Vec<_> = rows.iter().filter(|line| line.starts_with("['recent'")).collect();
    assert_eq!(recent, ["['recent', 1, 1]", "['recent', 2, 3]", "['recent', 3, 4]"]);
    let built = with_reason(&ci, Value::Null);
    assert!(["recent", "stamped"].iter().all(|name| built.contains(&name.to_string())), "{built:?}");
    assert!(["joined", "staged", "totals"].iter().all(|name| !built.contains(&name.to_string())), "{built:?}");
    assert_eq!(dump(&prod), before);
}
