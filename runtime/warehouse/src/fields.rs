//! How the fields of an adapter's profile meet the slots of its transports.

use rabbet_contract::{Descriptor, ProfileField};
use rabbet_transport::Slot;

/// Whether the descriptor or any of its transports keeps the field secret.
pub fn is_secret_field(descriptor: &Descriptor, field: &ProfileField) -> bool {
    field.secret || possible_slots(descriptor, field).iter().any(|slot| slot.secret)
}

/// The slot that a field fills in each of the adapter's transports.
pub fn possible_slots(descriptor: &Descriptor, field: &ProfileField) -> Vec<&'static Slot> {
    transports(descriptor).filter_map(|name| crate::protocol_named(name).ok()?.slot(slot_name(field))).collect()
}

pub(crate) fn transports(descriptor: &Descriptor) -> impl Iterator<Item = &str> {
    descriptor.other_transports.iter().map(|other| &*other.transport).chain([&*descriptor.transport])
}

pub(crate) fn slot_name(field: &ProfileField) -> &str {
    field.slot.as_deref().map_or(&field.name, |slot| slot.split_once('.').map_or(slot, |(name, _)| name))
}

/// The key of the one entry that the field fills, in a slot that is a mapping.
pub(crate) fn entry_key(field: &ProfileField) -> Option<&str> {
    Some(field.slot.as_ref()?.split_once('.')?.1)
}

pub(crate) fn spellings(field: &ProfileField) -> impl Iterator<Item = &str> {
    [&field.name].into_iter().chain(&field.aliases).map(String::as_str)
}
