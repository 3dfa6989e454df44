//! The little of a resource that passes over the whole project need: for the graph, selection and lookups.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Resource, ResourceType};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Outline<'a> {
    pub unique_id: &'a str,
    pub resource_type: ResourceType,
    pub name: &'a str,
    pub package_name: &'a str,
    pub original_file_path: &'a str,
    pub patch_path: Option<&'a str>,
    pub fqn: Words<'a>,
    pub tags: Words<'a>,
    /// The `unique_id`s of what it depends on.
    pub parents: Words<'a>,
    pub group: Option<&'a str>,
    /// Of a node that has a `relation_name`.
    pub place: Option<Place<'a>>,
    pub enabled: bool,
    pub is_versioned: bool,
    pub is_ephemeral: bool,
    pub is_python_model: bool,
    pub is_time_spine: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Place<'a> {
    pub database: Option<&'a str>,
    pub schema: &'a str,
    pub alias: &'a str,
}

impl<'a> Resource<'a> {
    pub fn outline(self) -> Outline<'a> {
        let node = self.as_node();
        Outline {
            unique_id: self.unique_id(),
            resource_type: self.resource_type(),
            name: self.name(),
            package_name: self.package_name(),
            original_file_path: self.original_file_path(),
            patch_path: match self {
                Self::Node(node) => node.patch_path.as_deref(),
                Self::Source(source) => source.patch_path.as_deref(),
                _ => None,
            },
            fqn: Words::Listed(self.fqn()),
            tags: Words::Listed(self.tags()),
            parents: Words::Listed(self.parents()),
            group: self.group(),
            place: node.filter(|node| node.relation_name.is_some()).map(|node| Place {
                database: node.database.as_deref(),
                schema: &node.schema,
                alias: &node.alias,
            }),
            enabled: self.config().enabled,
            is_versioned: node.is_some_and(|node| node.version().is_some()),
            is_ephemeral: node.is_some_and(|node| node.is_ephemeral()),
            is_python_model: node.is_some_and(|node| node.is_python_model()),
            is_time_spine: node.and_then(|node| node.as_model()).is_some_and(|model| model.time_spine.is_some()),
        }
    }
}

/// A list of names that is read from a file with no allocation.
#[derive(Clone, Copy, Debug)]
pub enum Words<'a> {
    Listed(&'a [String]),
    /// With a NUL after each.
    Joined(&'a str),
}

impl<'a> Words<'a> {
    pub fn iter(self) -> impl DoubleEndedIterator<Item = &'a str> + Clone {
        let (listed, joined) = match self {
            Self::Listed(words) => (words, ""),
            Self::Joined(text) => (&[][..], text),
        };
        listed.iter().map(String::as_str).chain(joined.split_terminator('\0'))
    }
}

impl Serialize for Words<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if self.iter().any(|word| word.contains('\0')) {
            return Err(serde::ser::Error::custom("a name holds a NUL"));
        }
        to.serialize_str(&self.iter().flat_map(|word| [word, "\0"]).collect::<String>())
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Words<'a> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        <&str>::deserialize(from).map(Self::Joined)
    }
}
