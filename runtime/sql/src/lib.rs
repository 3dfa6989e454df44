//! Reads SQL text. No other crate searches it, so all agree on what is a comment, a string or a name.
//!
//! One lexer, steered by the adapter's [`Syntax`], answers the questions that need no grammar. It never fails, so it
//! serves every dialect. The parser ([`Reader`]) serves those that name one.

mod aliases;
mod bindings;
mod ctes;
mod effects;
mod error;
mod lexer;
mod lists;
mod maintenance;
mod meaning;
mod names;
mod parser;
mod session_changes;
mod settings;
mod stand_ins;
mod statements;
mod views;

pub use aliases::drop_doubled_aliases;
pub use bindings::{bind, split_at_placeholders};
pub use ctes::inject_ctes;
pub use effects::{
    TransactionControl, bare_transaction_control, is_inspection, is_query, may_change_session,
    may_change_session_besides_its_table, starts_with, transaction_control,
};
pub use error::{Error, Result};
pub use lexer::{Kind, Token, code, tokens};
pub use lists::{key_expressions, struct_fields};
pub use maintenance::{Maintenance, MaintenanceKind, maintenance};
pub use meaning::meaning;
pub use names::{Identifier, column_names, dotted_names, mentions_relation, name_parts, renamed, stored_name};
pub use parser::usage::lineage::{Lineage, Origin, Origins, Output};
pub use parser::usage::{Columns, ColumnsOf, IsAdded, Usage, Wanted};
pub use parser::{Call, Mentions, Reader, TimeTypes, is_dialect};
pub use rabbet_contract::{Backticks, Syntax};
pub use session_changes::{SessionChange, session_change};
pub use settings::LastingEffects;
pub use stand_ins::{Substituted, leaves_its_brackets, takes_no_rows, with_stand_ins};
pub use statements::{Statement, append_comment, statements};
pub use views::plain_view;
