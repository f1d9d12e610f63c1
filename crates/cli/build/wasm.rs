use anyhow::{Context, Result, ensure};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

const TARGET: &str = "wasm32-unknown-unknown";

/// Compiles the engine, and returns the module and its JS bindings.
pub fn build(root: &Path, out: &Path) -> Result<(Vec<u8>, String)> {
    ensure_target()?;
    // Beside the profiles' own folders, so that they all share one build.
    let folder = out.ancestors().nth(4).unwrap_or(out).join("engine");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.current_dir(root).args(["rustc", "--package", "askfew-engine", "--lib", "--crate-type", "cdylib"]);
    cargo.args(["--features", "bindings"]);
    cargo.args(["--profile", "wasm", "--target", TARGET, "--target-dir"]).arg(&folder);
    cargo.env("CARGO_ENCODED_RUSTFLAGS", compiler_flags().join("\x1f"));
    cargo.env_remove("RUSTC_WORKSPACE_WRAPPER").env_remove("CARGO_PROFILE_RELEASE_INCREMENTAL");
    ensure!(cargo.status()?.success(), "the engine did not compile for {TARGET}");

    // tsc reads the declarations there.
    let generated = folder.join("bindings");
    wasm_bindgen_cli_support::Bindgen::new()
        .input_module("bindings", without_reference_types(&folder.join(TARGET).join("wasm/askfew_engine.wasm"))?)
        .typescript(true)
        .web(true)?
        .omit_default_module_path(true)
        .generate(&generated)?;
    Ok((crate::trim::trim(&generated.join("bindings_bg.wasm"))?, fs::read_to_string(generated.join("bindings.js"))?))
}

/// In place of the outer build's flags, which are for the host.
fn compiler_flags() -> Vec<String> {
    let mut flags = vec!["-Ctarget-feature=-reference-types".into(), "--cfg=sha2_backend_soft=\"compact\"".into()];
    // Source paths are dropped, as every respondent would download them.
    flags.push("--remap-path-scope=macro".into());
    flags.extend(env::var("CARGO_HOME").map(|home| format!("--remap-path-prefix={home}=")));
    flags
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
