//! Reads `include/reprise.h` as Rust. Its constants and structs become the library's own, and each
//! prototype an assertion, so a function that is missing or has other types does not compile.

use std::{env, error::Error, fs, path::Path};

const HEADER: &str = "include/reprise.h";
/// What comes in arrays, and so is reached through raw pointers.
const ELEMENTS: [&str; 2] = ["uint8_t", "RepriseNumber"];

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed={HEADER}");
    let header = without_comments(&fs::read_to_string(HEADER)?);
    let (directives, code): (Vec<_>, Vec<_>) = header.lines().partition(|it| it.starts_with('#'));
    let constants: String = directives.into_iter().filter_map(constant).collect();

    let code = code.join(" ");
    let (_, mut rest) = code.split_once("extern \"C\" {").ok_or("there is no extern block")?;
    let (mut handles, mut items) = (Vec::new(), String::new());
    while let Some((statement, after)) = rest.split_once(';') {
        if let Some((_, first_field)) = statement.split_once('{') {
            let (fields, after) = after.split_once('}').ok_or("a struct has no end")?;
            let (name, after) = after.split_once(';').ok_or("a struct has no name")?;
            items += &structure(name.trim(), &format!("{first_field};{fields}"))?;
            rest = after;
            continue;
        } else if statement.trim().starts_with("typedef struct") {
            handles.push(declaration(statement)?.1);
        } else {
            items += &prototype(statement, &handles)?;
        }
        rest = after;
    }

    let out = env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?;
    fs::write(Path::new(&out).join("constants.rs"), constants)?;
    Ok(fs::write(Path::new(&out).join("items.rs"), items)?)
}

fn without_comments(text: &str) -> String {
    text.split("/*").map(|piece| piece.split_once("*/").map_or(piece, |(_, code)| code)).collect()
}

fn constant(directive: &str) -> Option<String> {
    let (name, value) = directive.strip_prefix("#define REPRISE_")?.split_once(' ')?;
    Some(format!("pub const {name}: i32 = {value};\n"))
}

fn structure(name: &str, fields: &str) -> Result<String> {
    let mut rust = format!("#[repr(C)]\n#[derive(Clone, Copy)]\npub struct {name} {{\n");
    for field in fields.split(';').filter(|field| !field.trim().is_empty()) {
        let (ty, name) = declaration(field)?;
        rust += &format!("    pub {name}: {},\n", value(ty)?);
    }
    Ok(rust + "}\n")
}

fn prototype(statement: &str, handles: &[&str]) -> Result<String> {
    let (start, parameters) = statement.split_once('(').ok_or(format!("{statement:?}"))?;
    let (result, name) = declaration(start)?;
    let parameters = parameters.trim_end_matches(')').split(',').filter(|&it| it != "void");
    let parameters = parameters.map(|it| parameter(declaration(it)?.0, handles));
    let parameters = parameters.collect::<Result<Vec<_>>>()?.join(", ");
    let result = if result == "void" { String::new() } else { format!(" -> {}", value(result)?) };
    Ok(format!("const _: unsafe extern \"C\" fn({parameters}){result} = {name};\n"))
}

/// Splits `const char *name` into its type and its name.
fn declaration(text: &str) -> Result<(&str, &str)> {
    let text = text.trim();
    let before_name = text.rfind([' ', '*']).ok_or(format!("{text:?} declares nothing"))?;
    let (ty, name) = text.split_at(before_name + 1);
    Ok((ty.trim(), name))
}

/// What `src/pointers.rs` has for each use of a pointer.
fn parameter(ty: &str, handles: &[&str]) -> Result<String> {
    let Some(target) = ty.strip_suffix('*').map(str::trim) else { return value(ty) };
    Ok(match (target.strip_prefix("const "), target.strip_suffix(" *")) {
        (Some("char"), _) => "Text<'_>".into(),
        (Some("char *"), _) => format!("Out<'_, {}>", value(target)?),
        (Some(handle), _) if handles.contains(&handle) => format!("Option<&{handle}>"),
        (Some(element), _) => format!("*const {}", value(element)?),
        (None, Some(handle)) => format!("Out<'_, Option<Box<{handle}>>>"),
        (None, None) if handles.contains(&target) => format!("Option<Box<{target}>>"),
        (None, None) if ELEMENTS.contains(&target) => format!("*mut {}", value(target)?),
        (None, None) => format!("Out<'_, {}>", value(target)?),
    })
}

/// Only what P/Invoke passes as it is: no `bool`, `long`, `size_t` or enum.
fn value(ty: &str) -> Result<String> {
    Ok(String::from(match ty {
        "uint8_t" => "u8",
        "int32_t" => "i32",
        "uint32_t" => "u32",
        "int64_t" => "i64",
        "uint64_t" => "u64",
        "double" => "f64",
        "const char *" => "*const std::ffi::c_char",
        structure if structure.starts_with("Reprise") => structure,
        other => return Err(format!("{HEADER} may not use the type {other:?}").into()),
    }))
}
