//! Writes the JavaScript that loads a compiled module: `bindings MODULE FOLDER`.

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let [_, module, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("give the .wasm file, and the folder to write");
    };
    wasm_bindgen_cli_support::Bindgen::new().input_path(module).web(true)?.typescript(true).generate(folder)
}
