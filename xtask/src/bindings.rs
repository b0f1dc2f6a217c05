//! Packages `reprise-ffi` for Python, Kotlin and Swift, and tests the packages.

use std::{
    env::{self, consts},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::{binary, target_dir, tools};

const LICENCES: [&str; 2] = ["LICENSE-APACHE", "LICENSE-MIT"];

/// What was generated from one build of the library.
struct Generated {
    folder: PathBuf,
    library: PathBuf,
}

pub fn build(sh: &Shell, only: Option<&str>) -> Result<()> {
    let generated = Generated::release(sh)?;
    if only.is_none_or(|language| language == "python") {
        generated.wheel(sh)?;
    }
    if only.is_none_or(|language| language == "kotlin") {
        generated.jar(sh, &tools::kotlin(sh)?)?;
    }
    println!("The bindings are in {}", generated.folder.display());
    Ok(())
}

pub fn release_wheel(sh: &Shell) -> Result<PathBuf> {
    Generated::release(sh)?.wheel(sh)
}

/// It builds no Rust, and takes the debug binaries as they are.
pub fn test(sh: &Shell) -> Result<()> {
    let generated = Generated::new(sh, "debug")?;
    let server = sh.var_os("REPRISE_BIN").unwrap_or(binary(sh, "debug", "reprise").into());
    let _for_the_relay = sh.push_env("REPRISE_BIN", server);
    test_python(sh, &generated)?;
    test_kotlin(sh, &generated)
}

pub fn lint(sh: &Shell) -> Result<()> {
    let (python, kotlin) = (tools::python(sh)?, tools::kotlin(sh)?);
    cmd!(sh, "{python} -m ruff check --no-cache sdk/python").run()?;
    cmd!(sh, "{python} -m ruff format --check --no-cache sdk/python").run()?;
    Ok(kotlin.tool(sh, "ktlint").arg("sdk/kotlin/**/*.kt").run()?)
}

/// Outside the checkout, so that the tests see nothing but what the wheel installs.
fn test_python(sh: &Shell, generated: &Generated) -> Result<()> {
    let (python, wheel, outside) =
        (tools::python(sh)?, generated.wheel(sh)?, sh.create_temp_dir()?);
    let (project, packages) = (outside.path().join("project"), outside.path().join("packages"));
    cmd!(sh, "{python} -m pip install --quiet --no-index --target {packages} {wheel}").run()?;
    copy_folder(sh, "sdk/python".as_ref(), &project)?;
    sh.copy_file("docs/bindings.md", &project)?;

    let _in_project = (sh.push_dir(project), sh.push_env("PYTHONPATH", &packages));
    cmd!(sh, "{python} -m mypy examples tests hatch_build.py").run()?;
    cmd!(sh, "{python} -m mypy {packages}/reprise/__init__.py --follow-imports=silent").run()?;
    Ok(cmd!(sh, "{python} -m pytest --quiet").run()?)
}

fn test_kotlin(sh: &Shell, generated: &Generated) -> Result<()> {
    let kotlin = tools::kotlin(sh)?;
    let (jar, scratch) = (generated.jar(sh, &kotlin)?, sh.create_temp_dir()?);
    let classes = scratch.path().to_owned();
    let class_path = env::join_paths([&jar, &kotlin.jna, &kotlin.assertions(), &classes])?;
    let sources = ["sdk/kotlin/examples", "sdk/kotlin/tests", "-Werror", "-cp"];
    kotlin.tool(sh, "kotlinc").args(sources).arg(&class_path).arg("-d").arg(classes).run()?;

    let library = format!("-Djna.library.path={}", generated.folder.display());
    let run = kotlin.tool(sh, "kotlin").arg(library).arg("-cp").arg(class_path);
    Ok(run.arg("ClientTestKt").run()?)
}

impl Generated {
    fn release(sh: &Shell) -> Result<Self> {
        // With the binary's features, so that the two share one build of wasmtime.
        cmd!(sh, "cargo build --locked --release --lib --package reprise-ffi --package reprise")
            .run()?;
        cmd!(sh, "cargo build --locked --package reprise-bindgen").run()?;
        Self::new(sh, "release")
    }

    fn new(sh: &Shell, profile: &str) -> Result<Self> {
        let built = target_dir(sh).join(profile);
        let name = format!("{}reprise_ffi{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
        let folder = built.join("bindings");
        let (bindgen, library) = (binary(sh, "debug", "reprise-bindgen"), folder.join(&name));
        sh.remove_path(&folder)?;
        sh.copy_file(built.join(name), sh.create_dir(&folder)?)?;
        cmd!(sh, "{bindgen} {library} {folder}").run()?;
        Ok(Self { folder, library })
    }

    fn wheel(&self, sh: &Shell) -> Result<PathBuf> {
        let (python, folder) = (tools::python(sh)?, &self.folder);
        let project = sh.create_temp_dir()?;
        let package = sh.create_dir(project.path().join("reprise"))?;
        sh.copy_file(folder.join("python/reprise.py"), package.join("_generated.py"))?;
        sh.copy_file("sdk/python/package/__init__.py", &package)?;
        sh.copy_file(&self.library, &package)?;
        sh.write_file(package.join("py.typed"), "")?;
        for file in
            ["sdk/python/pyproject.toml", "sdk/python/hatch_build.py"].iter().chain(&LICENCES)
        {
            sh.copy_file(file, project.path())?;
        }

        let _in_project = sh.push_dir(project.path());
        cmd!(sh, "{python} -m hatchling build --target wheel --directory {folder}").run()?;
        let is_wheel = |path: &PathBuf| path.extension().is_some_and(|ending| ending == "whl");
        sh.read_dir(folder)?.into_iter().find(is_wheel).context("no wheel was built")
    }

    fn jar(&self, sh: &Shell, kotlin: &tools::Kotlin) -> Result<PathBuf> {
        let jar = self.folder.join("reprise.jar");
        let compile = kotlin.tool(sh, "kotlinc").arg(self.folder.join("kotlin")).arg("-nowarn");
        compile.arg("-cp").arg(&kotlin.jna).arg("-d").arg(&jar).run()?;
        Ok(jar)
    }
}

fn copy_folder(sh: &Shell, from: &Path, to: &Path) -> Result<()> {
    sh.create_dir(to)?;
    for path in sh.read_dir(from)? {
        match path.file_name().filter(|_| path.is_dir()) {
            Some(name) => copy_folder(sh, &path, &to.join(name))?,
            None => sh.copy_file(path, to)?,
        }
    }
    Ok(())
}
