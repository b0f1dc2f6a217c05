//! The bound interface, read from the built library, against its snapshot.

#![allow(clippy::unwrap_used)]

use std::{env, env::consts, fs};

use uniffi_bindgen::macro_metadata::extract_from_bytes;
use uniffi_meta::{
    DefaultValueMetadata, FieldMetadata, FnParamMetadata, LiteralMetadata, Metadata, Type,
};

const SNAPSHOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/interface.txt");

#[test]
fn the_snapshot_is_what_the_library_exports() {
    let name = format!("{}reprise_ffi{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
    let library = fs::read(env::current_exe().unwrap().with_file_name(name)).unwrap();
    let mut items: Vec<_> = extract_from_bytes(&library).unwrap().into_iter().map(item).collect();
    items.sort();
    let exported: String = items.into_iter().map(|(_, text)| text + "\n").collect();

    if env::var_os("UPDATE_SNAPSHOTS").is_some() {
        fs::write(SNAPSHOT, &exported).unwrap();
    }
    let is_same = fs::read_to_string(SNAPSHOT).unwrap() == exported;
    assert!(is_same, "run this test with UPDATE_SNAPSHOTS=1, and read the difference");
}

/// A name to sort by, and a description.
fn item(item: Metadata) -> (String, String) {
    macro_rules! call {
        ($call:ident, $name:expr, $returns:expr) => {{
            let (name, inputs) = ($name, Vec::from_iter($call.inputs.iter().map(input)).join(", "));
            let is_async = if $call.is_async { "async " } else { "" };
            let (returns, throws) = (clause(" -> ", $returns), clause(" throws ", &$call.throws));
            (name.clone(), format!("{is_async}fn {name}({inputs}){returns}{throws}"))
        }};
    }
    let block = |kind: &str, name: String, lines: Vec<String>| {
        let lines: String = lines.iter().map(|line| format!("\n    {line}")).collect();
        (name.clone(), format!("{kind} {name}{lines}"))
    };
    match item {
        Metadata::Func(f) => call!(f, f.name, &f.return_type),
        Metadata::Constructor(f) => call!(f, format!("{}::{}", f.self_name, f.name), &None),
        Metadata::Method(f) => call!(f, format!("{}.{}", f.self_name, f.name), &f.return_type),
        Metadata::TraitMethod(f) => {
            call!(f, format!("{}.{}", f.trait_name, f.name), &f.return_type)
        }
        Metadata::Namespace(namespace) => (String::new(), format!("namespace {}", namespace.name)),
        Metadata::Object(object) => block(&format!("{:?}", object.imp), object.name, Vec::new()),
        Metadata::Record(record) => {
            block("Record", record.name, record.fields.iter().map(field).collect())
        }
        Metadata::Enum(choice) => {
            let variants = choice.variants.iter().map(|variant| match &variant.fields[..] {
                [] => variant.name.clone(),
                all => format!(
                    "{}({})",
                    variant.name,
                    Vec::from_iter(all.iter().map(field)).join(", ")
                ),
            });
            block(&format!("{:?}", choice.shape), choice.name.clone(), variants.collect())
        }
        Metadata::CustomType(custom) => {
            (custom.name.clone(), format!("type {} = {}", custom.name, type_name(&custom.builtin)))
        }
        other => ("~".into(), format!("{other:?}")),
    }
}

fn clause(lead: &str, of: &Option<Type>) -> String {
    of.as_ref().map(|of| format!("{lead}{}", type_name(of))).unwrap_or_default()
}

fn input(input: &FnParamMetadata) -> String {
    declaration(&input.name, &input.ty, &input.default)
}

fn field(field: &FieldMetadata) -> String {
    declaration(&field.name, &field.ty, &field.default)
}

fn declaration(name: &str, of: &Type, default: &Option<DefaultValueMetadata>) -> String {
    use DefaultValueMetadata::{Default, Literal};
    let default = match default {
        None => String::new(),
        Some(Default) => " = default".into(),
        Some(Literal(LiteralMetadata::Boolean(value))) => format!(" = {value}"),
        Some(Literal(LiteralMetadata::UInt(value, ..))) => format!(" = {value}"),
        Some(Literal(other)) => format!(" = {other:?}"),
    };
    format!("{name}: {}{default}", type_name(of))
}

fn type_name(of: &Type) -> String {
    match of {
        Type::Optional { inner_type } => format!("{}?", type_name(inner_type)),
        Type::Sequence { inner_type } => format!("[{}]", type_name(inner_type)),
        Type::Map { key_type, value_type } => {
            format!("{{{}: {}}}", type_name(key_type), type_name(value_type))
        }
        other => other.name().map_or_else(|| format!("{other:?}"), Into::into),
    }
}
