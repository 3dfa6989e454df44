//! A person at a desk: a browser that follows each redirect, and a cache folder of their own.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Project, Run};

const BROWSER: &str = "#!/usr/bin/env python3
import sys, urllib.request as it
it.build_opener(it.ProxyHandler({})).open(sys.argv[1]).read()
";

pub fn rabbet_at_a_desk(project: &Project, arguments: &str) -> Run {
    let browser = project.path("browser");
    project.write("browser", BROWSER);
    fs::set_permissions(&browser, fs::Permissions::from_mode(0o755)).unwrap();
    Run::of(project.command(arguments).env("BROWSER", browser).env("XDG_CACHE_HOME", project.path("cache")))
}

/// The one token in the cache, which must be for the user's eyes alone.
pub fn kept_token(project: &Project) -> String {
    let folder = project.path("cache/rabbet/tokens-1");
    let [file] = fs::read_dir(&folder).unwrap().map(|it| it.unwrap().path()).collect::<Vec<_>>().try_into().unwrap();
    assert_eq!([&folder, &file].map(|path| path.metadata().unwrap().permissions().mode() & 0o777), [0o700, 0o600]);
    let token = fs::read_to_string(file).unwrap();
    assert!(!project.read("logs/dbt.log").contains(&token));
    token
}
