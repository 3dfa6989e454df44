//! The selection methods, such as `tag:` and `source:`.

use std::cmp::Ordering;
use std::str::FromStr;

use rabbet_manifest::{NodeKind, Outline, Resource, ResourceType, Source};
use rabbet_report::{Diagnostic, Result, nearest};

use super::names::{PathPattern, QualifiedName, config_matches, file_name_matches};
use super::spec::{Criterion, RawCriterion};
use super::wildcard::matches;
use super::{Scope, look_up};
use crate::state::Comparison;
use crate::{Graph, NodeIndex, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    Access,
    Config,
    File,
    Fqn,
    Group,
    /// `[package.]name` among one type of resource.
    Named(ResourceType),
    Package,
    Path,
    ResourceType,
    Result,
    /// [`super::Selectors`] puts the selectors in its place.
    Selector,
    Source,
    SourceStatus,
    State,
    Tag,
    TestName,
    TestType,
    Version,
}

impl FromStr for Method {
    type Err = Diagnostic;

    fn from_str(name: &str) -> Result<Self> {
        let all = [
            ("access", Self::Access),
            ("config", Self::Config),
            ("exposure", Self::Named(ResourceType::Exposure)),
            ("file", Self::File),
            ("fqn", Self::Fqn),
            ("group", Self::Group),
            ("metric", Self::Named(ResourceType::Metric)),
            ("package", Self::Package),
            ("path", Self::Path),
            ("resource_type", Self::ResourceType),
            ("result", Self::Result),
            ("saved_query", Self::Named(ResourceType::SavedQuery)),
            ("selector", Self::Selector),
            ("semantic_model", Self::Named(ResourceType::SemanticModel)),
            ("source", Self::Source),
            ("source_status", Self::SourceStatus),
            ("state", Self::State),
            ("tag", Self::Tag),
            ("test_name", Self::TestName),
            ("test_type", Self::TestType),
            ("unit_test", Self::Named(ResourceType::UnitTest)),
            ("version", Self::Version),
        ];
        look_up("method name", name, &all)
    }
}

/// Finds the nodes that one criterion names, before any graph operator.
pub(super) struct NodeMatcher<'a> {
    graph: &'a Graph,
    scope: &'a Scope<'a>,
}

impl<'a> NodeMatcher<'a> {
    pub fn new(graph: &'a Graph, scope: &'a Scope<'a>) -> Self {
        Self { graph, scope }
    }

    pub fn member(&self, node: NodeIndex) -> Option<Resource<'a>> {
        self.scope.manifest.resource(self.graph.id(node))
    }

    pub fn find(&self, criterion: &Criterion) -> Result<Vec<bool>> {
        let value = criterion.value.as_str();
        let root_package = self.scope.manifest.metadata.project_name.as_deref();
        Ok(match criterion.method {
            Method::Fqn if value == "*" => self.each_outline(|it| it.resource_type != ResourceType::Source),
            Method::Fqn => {
                let name = QualifiedName::new(value);
                self.each_outline(|it| it.resource_type != ResourceType::Source && name.matches(it))
            }
            Method::Tag => self.each_outline(|it| it.tags.iter().any(|tag| matches(value, tag))),
            Method::Group => self.each(|it| group(it).is_some_and(|group| matches(value, group))),
            Method::Access => self.each(|it| {
                it.as_node().and_then(|node| node.as_model()).is_some_and(|model| model.access.as_str() == value)
            }),
            Method::Selector => return Err(Diagnostic::runtime(format!("no selector is named `{value}`"))),
            Method::Source => self.sources(value)?,
            Method::Named(kind) => self.named(kind, value)?,
            Method::Path => {
                let pattern = PathPattern::new(value, self.scope.project_dir, root_package);
                self.each_outline(|it| pattern.matches(it))
            }
            Method::File => self.each_outline(|it| file_name_matches(it, value)),
            Method::Package => {
                let pattern = root_package.filter(|_| value == "this").unwrap_or(value);
                self.each_outline(|it| matches(pattern, it.package_name))
            }
            Method::Config => self.each(|it| is_found_by_config(it) && config_matches(it, &criterion.arguments, value)),
            Method::ResourceType => {
                let kind = ResourceType::from_name(value)
                    .map_or_else(|| look_up("resource type", value, &super::RESOURCE_TYPES), Ok)?;
                self.each_outline(|it| it.resource_type == kind)
            }
            Method::TestName => self.each(|it| test_name(it).is_some_and(|name| matches(value, name))),
            Method::TestType => self.tests_of_type(value)?,
            Method::Version => self.versions(value)?,
            Method::State => {
                let members: Vec<_> = (0..self.graph.ids().len()).filter_map(|node| self.member(node)).collect();
                Comparison::new(self.scope.manifest, self.state("state")?)?.find(&members, value)?
            }
            Method::Result => {
                let ids = self.state("result")?.with_status(value)?;
                self.each(|it| ids.contains(it.unique_id()))
            }
            Method::SourceStatus => {
                look_up("source status", value, &[("fresher", ())])?;
                let ids = self.state("source_status")?.fresher_sources()?;
                self.each(|it| ids.contains(it.unique_id()))
            }
        })
    }

    /// For a criterion that matched nothing, the name or tag that was likely meant.
    pub fn nearest_name(&self, typed: &str) -> Option<&'a str> {
        let RawCriterion { method, value, .. } = RawCriterion::of(typed);
        let members = self.scope.manifest.outlines().filter(|it| it.enabled);
        let found = match method {
            "fqn" => nearest(value, members.filter(|it| self.is_node(it)).map(|it| it.name)),
            "tag" => nearest(value, members.flat_map(|it| it.tags.iter())),
            _ => None,
        };
        found.filter(|name| *name != value)
    }

    fn each(&self, is_found: impl Fn(Resource<'a>) -> bool) -> Vec<bool> {
        (0..self.graph.ids().len()).map(|node| self.member(node).is_some_and(&is_found)).collect()
    }

    /// As [`Self::each`], but reads no saved node.
    fn each_outline(&self, is_found: impl Fn(&Outline) -> bool + Sync) -> Vec<bool> {
        let mut found = vec![false; self.graph.ids().len()];
        let listed = self.scope.manifest.map_outlines(|it| is_found(&it));
        for (is_found, node) in listed.into_iter().zip(&self.graph.in_manifest_order) {
            node.iter().for_each(|node| found[*node] = is_found);
        }
        found
    }

    fn is_node(&self, member: &Outline) -> bool {
        member.resource_type == ResourceType::Function || self.scope.manifest.nodes.contains_key(member.unique_id)
    }

    fn state(&self, method: &str) -> Result<State<'a>> {
        self.scope.state.ok_or_else(|| {
            Diagnostic::runtime(format!("`{method}:` compares with an earlier run, but none was given"))
                .hint("pass that run's target folder as `--state`")
        })
    }

    fn sources(&self, value: &str) -> Result<Vec<bool>> {
        let (package, source, table) = match value.split('.').collect::<Vec<_>>()[..] {
            [source] => ("*", source, "*"),
            [source, table] => ("*", source, table),
            [package, source, table] => (package, source, table),
            _ => return Err(too_many_parts(value, "`source`, `source.table` or `package.source.table`")),
        };
        let is_found = |it: &Source| {
            matches(package, &it.package_name) && matches(source, &it.source_name) && matches(table, &it.name)
        };
        Ok(self.each_outline(|it| self.scope.manifest.sources.get(it.unique_id).is_some_and(|it| is_found(it))))
    }

    fn named(&self, kind: ResourceType, value: &str) -> Result<Vec<bool>> {
        let (package, name) = value.split_once('.').unwrap_or(("*", value));
        if name.contains('.') {
            return Err(too_many_parts(value, "`name` or `package.name`"));
        }
        Ok(self
            .each_outline(|it| it.resource_type == kind && matches(package, it.package_name) && matches(name, it.name)))
    }

    fn tests_of_type(&self, value: &str) -> Result<Vec<bool>> {
        let generic: fn(Resource) -> bool = |it| it.as_node().is_some_and(|node| node.as_generic_test().is_some());
        let all = [
            ("generic", generic),
            ("schema", generic),
            ("singular", |it| it.as_node().is_some_and(|node| matches!(node.kind, NodeKind::SingularTest))),
            ("data", |it| it.resource_type() == ResourceType::Test),
            ("unit", |it| it.resource_type() == ResourceType::UnitTest),
        ];
        Ok(self.each(look_up("test type", value, &all)?))
    }

    fn versions(&self, value: &str) -> Result<Vec<bool>> {
        let all = [
            ("latest", Some(Ordering::Equal)),
            ("prerelease", Some(Ordering::Greater)),
            ("old", Some(Ordering::Less)),
            ("none", None),
        ];
        let wanted = look_up("kind of version", value, &all)?;
        Ok(self.each(|it| {
            it.as_node().and_then(|node| node.as_model()).is_some_and(|model| {
                model.version.as_ref().zip(model.latest_version.as_ref()).map(|(own, latest)| own.compare(latest))
                    == wanted
            })
        }))
    }
}

fn too_many_parts(value: &str, forms: &str) -> Diagnostic {
    Diagnostic::runtime(format!("the selector value `{value}` has too many parts")).hint(format!("write {forms}"))
}

/// As in dbt, `config:` passes over functions.
fn is_found_by_config(member: Resource) -> bool {
    matches!(member, Resource::Node(_) | Resource::Source(_)) && member.resource_type() != ResourceType::Function
}

fn group(member: Resource<'_>) -> Option<&str> {
    let can_be_grouped = member.as_node().is_some() || member.resource_type() == ResourceType::Metric;
    member.config().group.as_deref().filter(|_| can_be_grouped)
}

fn test_name(member: Resource<'_>) -> Option<&str> {
    match member {
        Resource::UnitTest(test) => Some(&test.name),
        _ => Some(&member.as_node()?.as_generic_test()?.test_metadata.name),
    }
}
