//! Follows declarations to the whole set of packages.

use std::collections::{HashMap, VecDeque};

use indexmap::IndexMap;
use rabbet_report::{Diagnostic, Result, Warning, warn_or_error};

use crate::declaration::{Declaration, Source, is_plain_name};
use crate::fetch::{Fetcher, Package};

const MAX_ROUNDS: usize = 50;

/// Takes the newest version of each package that all who ask for it allow. A lower version can need other packages,
/// so the walk is repeated until no choice changes. As in dbt, no older version is tried to escape a conflict.
pub fn afresh(fetcher: &mut Fetcher, declared: &[Declaration]) -> Result<Vec<Package>> {
    let mut chosen: HashMap<String, Package> = HashMap::new();
    for _ in 0..MAX_ROUNDS {
        let mut asked: IndexMap<String, Vec<Declaration>> = IndexMap::new();
        let mut queue: VecDeque<_> = declared.iter().cloned().collect();
        while let Some(declaration) = queue.pop_front() {
            let identity = declaration.identity();
            if !asked.contains_key(&identity) {
                queue.extend(chosen.get(&identity).into_iter().flat_map(|package| package.needs.clone()));
            }
            asked.entry(identity).or_default().push(declaration);
        }

        // A conflict counts only once the rest has settled, since it may come from a version that is then dropped.
        let (mut changed, mut conflicts) = (false, Vec::new());
        for (identity, all) in &asked {
            match fetcher.fetch(&all[0], &all[1..]) {
                Ok(package) => {
                    changed |= chosen.get(identity).is_none_or(|before| before.pin != package.pin);
                    chosen.insert(identity.clone(), package);
                }
                Err(error) if !chosen.contains_key(identity) && all.iter().all(|it| it.asked_by.is_none()) => {
                    return Err(error);
                }
                Err(error) => conflicts.push(error),
            }
        }
        if !changed {
            Diagnostic::all(conflicts)?;
            asked.values().try_for_each(|all| warn_if_unpinned(all))?;
            return Ok(asked.keys().filter_map(|identity| chosen.remove(identity)).collect());
        }
    }
    Err(Diagnostic::runtime("the packages' versions do not settle").hint("give the project's packages exact versions"))
}

/// Takes just what the lock file lists. A credential that was left out of it comes from the declaration.
pub fn as_locked(fetcher: &mut Fetcher, locked: &[Declaration], declared: &[Declaration]) -> Result<Vec<Package>> {
    let mut known = declared.to_vec();
    let mut packages = Vec::new();
    for mut entry in locked.iter().cloned() {
        if let Some(url) = entry.source.url_mut()
            && let Some(whole) =
                known.iter_mut().filter_map(|it| it.source.url_mut()).find(|it| it.recorded() == url.recorded())
        {
            *url = whole.clone();
        }
        let package = fetcher.fetch(&entry, &[])?;
        known.extend_from_slice(&package.needs);
        packages.push(package);
    }
    Ok(packages)
}

/// Each name becomes a folder, and a namespace for macros.
pub fn check_names(packages: &[Package], project_name: &str) -> Result<()> {
    for (index, Package { name, .. }) in packages.iter().enumerate() {
        let problem = if !is_plain_name(name) {
            "cannot be a folder's name"
        } else if name == project_name {
            "is the project's own"
        } else if packages[..index].iter().any(|earlier| earlier.name == *name) {
            "belongs to two packages from different places; keep one of them"
        } else {
            continue;
        };
        return Err(Diagnostic::runtime(format!("the package name `{name}` {problem}")));
    }
    Ok(())
}

fn warn_if_unpinned(all: &[Declaration]) -> Result<()> {
    let moves = |declaration: &Declaration| {
        matches!(&declaration.source, Source::Git { revision, warn_unpinned: true, .. }
            if matches!(revision.as_deref(), None | Some("HEAD" | "main" | "master")))
    };
    match all.first().filter(|_| all.iter().all(moves)) {
        Some(first) => warn_or_error(
            Warning::DepsUnpinned,
            format!("The git package {} is not pinned. Give it a tag or a commit as its `revision`.", first.identity()),
        ),
        None => Ok(()),
    }
}
