//! A column, and `api.Column`, as Jinja sees them.

use std::str::FromStr;
use std::sync::Arc;

use rabbet_contract::Descriptor;
use rabbet_jinja::{Args, Error, Method, Object, Result, Value};

use super::Column;
use crate::added_members::AddedMembers;
use crate::values::{class_name, getter, given, text};

impl Column {
    fn added_members(&self) -> AddedMembers<'_> {
        AddedMembers { owner: "column", names: &self.descriptor.columns.members }
    }
}

impl Object for Column {
    fn type_name(&self) -> &str {
        "Column"
    }

    fn is_unsupported(&self, name: &str) -> bool {
        self.descriptor.unsupported.column.iter().any(|it| it == name)
    }

    fn attr(&self, name: &str) -> Result<Option<Value>> {
        let rules = &self.descriptor.columns;
        Ok(Some(match name {
            "name" | "column" => self.name.as_str().into(),
            "dtype" if rules.records => self.record_dtype().into(),
            "mode" if rules.records => self.mode().into(),
            "dtype" => self.dtype.as_str().into(),
            "data_type" | "expanded_data_type" => self.data_type().into(),
            "quoted" => self.quoted().into(),
            "char_size" => self.char_size.into(),
            "numeric_precision" => self.numeric_precision.into(),
            "numeric_scale" => self.numeric_scale.into(),
            "TYPE_LABELS" => Value::dict(&self.descriptor.columns.labels),
            "fields" if rules.structs || rules.records => self.fields().into(),
            _ => match rules.wrappers.get(name) {
                Some(wrapper) => self.is_wrapped_in(wrapper).into(),
                None => return self.added_members().attr(name, || self.clone().into()),
            },
        }))
    }

    fn method(&self, name: &str) -> Option<Method> {
        let rules = &self.descriptor.columns;
        if let Some(method) = self.added_members().method(name) {
            return Some(method);
        }
        if let Some(start) = rules.type_tests.get(name).cloned() {
            return Some(getter(move |this: &Self| this.type_starts_with(&start)));
        }
        Some(match name {
            "is_string" => getter(Self::is_string),
            "is_integer" => getter(Self::is_integer),
            "is_float" => getter(Self::is_float),
            "is_numeric" => getter(Self::is_numeric),
            "is_number" => getter(Self::is_number),
            "is_struct" if rules.structs => getter(Self::is_struct),
            "flatten" if rules.structs || rules.records => getter(Self::flatten),
            "string_size" => Method::new(|this: &Self, _| {
                let no_string = || format!("`{}` is of type {}, so it has no string_size()", this.name, this.dtype);
                this.string_size().map(Value::from).ok_or_else(|| Error::new(no_string()))
            }),
            "can_expand_to" => Method::new(|this: &Self, args| {
                let ([other], []) = args.bind("can_expand_to", ["other_column"], [])?;
                Ok(this.can_expand_to(&Self::of(&other)?).into())
            }),
            "literal" => Method::new(|this: &Self, args| {
                let ([value], []) = args.bind("literal", ["value"], [])?;
                let data_type = this.data_type();
                let has_operator = !this.descriptor.columns.records;
                Ok(if has_operator { format!("{value}::{data_type}") } else { format!("cast({value} as {data_type})") }
                    .into())
            }),
            _ => {
                let function = class_function(name)?;
                Method::new(move |this: &Self, args| function(&this.descriptor, args))
            }
        })
    }

    fn repr(&self) -> String {
        format!("{self:?}")
    }

    fn equals(&self, other: &Value) -> bool {
        other.downcast::<Self>() == Some(self)
    }
}

type ClassFunction = fn(&Arc<Descriptor>, Args) -> Result<Value>;

fn class_function(name: &str) -> Option<ClassFunction> {
    Some(match name {
        "translate_type" => |descriptor, args| {
            let ([label], []) = args.bind("translate_type", ["dtype"], [])?;
            Ok(Column::translate_type(descriptor, &text(&label, "a type")?).into())
        },
        "create" => |descriptor, args| {
            let ([name, label], []) = args.bind("Column.create", ["name", "label_or_dtype"], [])?;
            let label = text(&label, "a type")?;
            Ok(Column::new(descriptor, &name.to_string(), Column::translate_type(descriptor, &label)).into())
        },
        "from_description" => |descriptor, args| {
            let ([name, data_type], []) = args.bind("from_description", ["name", "raw_data_type"], [])?;
            Ok(Column::from_description(descriptor, &name.to_string(), &text(&data_type, "a type")?)?.into())
        },
        "string_type" => |_, args| {
            let ([size], []) = args.bind("string_type", ["size"], [])?;
            Ok(Column::string_type(size).into())
        },
        "numeric_type" => |_, args| {
            let ([dtype, precision, scale], []) = args.bind("numeric_type", ["dtype", "precision", "scale"], [])?;
            let unsized_type = precision.is_none() || scale.is_none();
            Ok(if unsized_type { dtype } else { format!("{dtype}({precision},{scale})").into() })
        },
        _ => return None,
    })
}

pub(crate) struct ColumnClass(pub Arc<Descriptor>);

/// Sizes come from result tables too, as decimals or text.
fn size<T: FromStr>(argument: Option<Value>) -> Result<Option<T>> {
    let parse = |size: Value| size.to_string().parse().map_err(|_| Error::new(format!("`{size}` is not a size")));
    given(argument).map(parse).transpose()
}

impl Object for ColumnClass {
    fn type_name(&self) -> &str {
        "type"
    }

    fn is_unsupported(&self, name: &str) -> bool {
        self.0.unsupported.column.iter().any(|it| it == name)
    }

    fn attr(&self, name: &str) -> Result<Option<Value>> {
        Ok((name == "TYPE_LABELS").then(|| Value::dict(&self.0.columns.labels)))
    }

    fn method(&self, name: &str) -> Option<Method> {
        let function = class_function(name)?;
        Some(Method::new(move |this: &Self, args| function(&this.0, args)))
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, args: Args) -> Result<Value> {
        if self.0.columns.records {
            return Column::record(&self.0, args);
        }
        let ([name, dtype], [char_size, precision, scale]) =
            args.bind("Column", ["column", "dtype"], ["char_size", "numeric_precision", "numeric_scale"])?;
        Ok(Value::object(Column {
            char_size: size(char_size)?,
            numeric_precision: size(precision)?,
            numeric_scale: size(scale)?,
            ..Column::new(&self.0, &name.to_string(), &dtype.to_string())
        }))
    }

    fn repr(&self) -> String {
        format!("<class '{}'>", class_name(&self.0.name, "Column"))
    }
}
