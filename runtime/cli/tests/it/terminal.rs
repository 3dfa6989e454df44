//! What a person sees at a terminal, which `script` from util-linux provides.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::support::{Project, Run};

/// `line` is for the shell, with `$RABBET` as the binary.
fn at_terminal(project: &Project, line: &str, typed: &str) -> Run {
    let mut script = Command::new("script");
    script.args(["--quiet", "--return", "--command", line, "/dev/null"]).current_dir(project.path(""));
    script.env("RABBET", env!("CARGO_BIN_EXE_rabbet")).env("TERM", "xterm").env_remove("NO_COLOR");
    let mut child = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut keyboard = child.stdin.take().unwrap();
    keyboard.write_all(typed.as_bytes()).unwrap();
    child.wait_with_output().unwrap().into()
}

/// The lines that stay on the screen, after each move up has erased its own.
fn screen(output: &str) -> String {
    let mut lines: Vec<&str> = Vec::new();
    for line in output.split_inclusive("\r\n") {
        let erased = line.split_once("A\x1b[J").map(|(moved, rest)| (moved.rsplit('[').next().unwrap(), rest));
        lines.truncate(lines.len() - erased.map_or(0, |(count, _)| count.parse().unwrap()));
        lines.push(erased.map_or(line, |(_, rest)| rest));
    }
    lines.concat()
}

#[test]
fn running_nodes_show_live_and_the_summary_names_the_slowest() {
    let project = Project::on_postgres()
        .with_table_model("quick", "select 1 as n")
        .with_table_model("slow", "select n from {{ ref('quick') }}, pg_sleep(1)")
        .with_model("broken", "select nope from {{ ref('slow') }}");
    let run = at_terminal(&project, "NO_COLOR=1 $RABBET run", "").exits_with(1).omits("\x1b[32m").omits("START");
    let run = run.prints("] 1 of 3 done").prints("s  sql table model main.slow");
    let left = screen(&run.stdout);
    assert!(!left.contains("of 3 done") && left.contains("1 of 3 OK") && left.contains("2 of 3 OK"), "{left}");
    assert!(left.contains("Failure in model broken") && left.contains("Slowest models:"), "{left}");

    at_terminal(&project, "DBT_ENV_SECRET_A=quick $RABBET run -s quick", "").prints("\x1b[32m").omits("quick");
    at_terminal(&project, "$RABBET run | cat", "").prints("START").omits("\x1b[").omits("Slowest");
}

#[test]
fn init_asks_for_the_adapters_fields_and_again_after_a_slip() {
    let project = Project::on_duckdb();
    let answers = "postgrs\npostgres\ndb.internal\n\n5433\nme\nshop\ndev\nsslmode=require\n\n";
    at_terminal(&project, "$RABBET init shop", answers).exits_with(0).prints("port (it cannot be left out):");
    let profile = project.read("shop/profiles.yml");
    for line in ["host: db.internal", "port: 5433", "database: shop", "sslmode: require", "DBT_ENV_SECRET_PASSWORD"] {
        assert!(profile.contains(line), "{profile}");
    }
}
