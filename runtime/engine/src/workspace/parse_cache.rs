//! Which commands use the saved parse, and which save one.

use std::path::Path;

use rabbet_project::CacheRequest;
use rabbet_warehouse::is_secret_field;

use super::Target;
use crate::{Command, Invocation};

const FOLDER: &str = "parse_cache";

impl Invocation {
    /// `parse` saves one at almost no cost. A command on the whole project would gain nothing, so it pays nothing.
    pub(super) fn parse_cache(&self, target: &Target, target_dir: &Path) -> Option<CacheRequest> {
        let flags = &self.flags;
        let is_narrowed = match &self.command {
            Command::Compile { inline: Some(_), .. } | Command::Show { .. } => true,
            Command::Compile { .. } | Command::List { .. } => !flags.select.is_empty(),
            Command::Build | Command::Run | Command::Seed | Command::Snapshot | Command::Test => {
                !flags.select.is_empty()
            }
            _ => false,
        };
        // A comparison with a state, deferral and a proof each read every node.
        let reuses =
            is_narrowed && flags.state.is_none() && !flags.defer && !flags.skip_unchanged && !flags.verify_skips;
        let is_allowed = flags.write_json && flags.recorded.get("partial_parse") != Some(&false.into());
        (is_allowed && (reuses || self.command == Command::Parse)).then(|| {
            let descriptor = target.warehouse.descriptor();
            let fields = descriptor.profile.iter().filter(|field| !is_secret_field(descriptor, field));
            let keys = fields.flat_map(|field| [&field.name].into_iter().chain(&field.aliases));
            let profile: Vec<_> = keys.map(|key| target.profile.fields.get(key)).collect();
            let settings = serde_json::json!([profile, flags.warn_error, flags.warn_error_options]).to_string();
            CacheRequest { folder: target_dir.join(FOLDER), settings, reuses }
        })
    }
}
