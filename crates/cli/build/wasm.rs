//! Compiles the two wasm modules: the respondent's engine, and the studio's core.

use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const TARGET: &str = "wasm32-unknown-unknown";
/// Names a folder with a core that was built earlier, which saves minutes in work that does not touch the core.
const PREBUILT_CORE: &str = "ASKFEW_PREBUILT_CORE";

/// A module and its JS bindings.
pub struct Module {
    pub wasm: Vec<u8>,
    pub bindings: String,
}

/// A target folder for a build within the build. It lies outside `out`, so that it outlasts changes to this script.
fn target_folder(out: &Path, name: &str) -> PathBuf {
    out.ancestors().nth(4).unwrap_or(out).join(name)
}

/// `flags` take the place of the outer build's, which are for the host.
fn compile(root: &Path, folder: &Path, arguments: &[&str], flags: &[&str]) -> Result<()> {
    ensure_target()?;
    let mut flags: Vec<_> = flags.iter().map(ToString::to_string).collect();
    // Source paths are dropped, as everyone would download them.
    flags.push("--remap-path-scope=macro".into());
    flags.extend(env::var("CARGO_HOME").map(|home| format!("--remap-path-prefix={home}=")));
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.current_dir(root).args(["rustc", "--lib", "--crate-type", "cdylib"]).args(arguments);
    cargo.args(["--target", TARGET, "--target-dir"]).arg(folder);
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    cargo.env_remove("RUSTC_WORKSPACE_WRAPPER").env_remove("CARGO_PROFILE_RELEASE_INCREMENTAL");
    ensure!(cargo.status()?.success(), "{} did not compile for {TARGET}", arguments[1]);
    Ok(())
}

pub fn core(root: &Path, out: &Path) -> Result<Module> {
    println!("cargo::rerun-if-env-changed={PREBUILT_CORE}");
    let generated = match env::var_os(PREBUILT_CORE).filter(|folder| !folder.is_empty()) {
        Some(folder) => {
            println!("cargo::rerun-if-changed={}", folder.display());
            PathBuf::from(folder)
        }
        None => build_core(root, &target_folder(out, "core"))?,
    };
    let missing = || format!("there is no core in {}", generated.display());
    Ok(Module {
        wasm: fs::read(generated.join("core_bg.wasm")).with_context(missing)?,
        bindings: fs::read_to_string(generated.join("core.js")).with_context(missing)?,
    })
}

/// Returns the folder that holds it.
fn build_core(root: &Path, folder: &Path) -> Result<PathBuf> {
    for input in
        ["crates/browser/src", "crates/fit/src", "crates/studio/src", "crates/study/src", "examples", "Cargo.lock"]
    {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }
    compile(root, folder, &["--package", "askfew-browser", "--profile", "core"], &["-Ctarget-feature=+simd128"])?;
    let generated = folder.join("bindings");
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(folder.join(TARGET).join("core/askfew_browser.wasm"))
        .out_name("core")
        .web(true)?
        .omit_default_module_path(true)
        .generate(&generated)?;
    let module = generated.join("core_bg.wasm");
    fs::write(&module, crate::trim::core(&module)?)?;
    Ok(generated)
}

pub fn engine(root: &Path, out: &Path) -> Result<Module> {
    let folder = target_folder(out, "engine");
    let arguments = ["--package", "askfew-engine", "--features", "bindings", "--profile", "wasm"];
    compile(root, &folder, &arguments, &["-Ctarget-feature=-reference-types", "--cfg=sha2_backend_soft=\"compact\""])?;

    // tsc reads the declarations there.
    let generated = folder.join("bindings");
    wasm_bindgen_cli_support::Bindgen::new()
        .input_module("bindings", without_reference_types(&folder.join(TARGET).join("wasm/askfew_engine.wasm"))?)
        .typescript(true)
        .web(true)?
        .omit_default_module_path(true)
        .generate(&generated)?;
    Ok(Module {
        wasm: crate::trim::engine(&generated.join("bindings_bg.wasm"))?,
        bindings: fs::read_to_string(generated.join("bindings.js"))?,
    })
}

/// Safari before 16.4 traps on the table of `externref`s that wasm-bindgen adds to a module whose list of features
/// has reference types. The precompiled standard library lists them, though it uses none, so the list is replaced.
fn without_reference_types(path: &Path) -> Result<walrus::Module> {
    const SECTION: &str = "target_features";
    // One entry: a plus, the length of its name, and the name.
    const FEATURES: &[u8] = b"\x01+\x0amultivalue";
    let mut module = walrus::Module::from_file(path)?;
    module.customs.remove_raw(SECTION);
    module.customs.add(walrus::RawCustomSection { name: SECTION.into(), data: FEATURES.into() });
    Ok(module)
}

fn ensure_target() -> Result<()> {
    let found = Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", TARGET]).output()?;
    if Path::new(String::from_utf8(found.stdout)?.trim()).exists() {
        return Ok(());
    }
    println!("cargo::warning=adding Rust's {TARGET} target with rustup");
    let added = Command::new("rustup").args(["target", "add", TARGET]).status().ok().filter(|status| status.success());
    added.map(drop).with_context(|| format!("askfew needs Rust's {TARGET} target: run `rustup target add {TARGET}`, or install your distribution's package for it"))
}
