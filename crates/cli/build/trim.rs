//! Takes out of the wasm the standard library's code for wording failures, which is an eighth of the engine.

use anyhow::Result;
use std::collections::HashSet;
use std::path::Path;
use walrus::ir::{Instr, InstrSeq, Unreachable, VisitorMut, dfs_pre_order_mut};
use walrus::{FunctionId, FunctionKind, Module, ModuleConfig, ValType};

/// Parts of the names of the functions that panic. In wasm that is a trap, with nowhere to print a message.
const PANICS: [&str; 5] = ["::panicking::", "_fail", "::handle_alloc_error", "::capacity_overflow", "::handle_error"];
/// Parts of the names of the functions that print a float or escape a text. Only serde's errors call them, to quote
/// the value that had the wrong type, and those errors are clear enough without it.
const QUOTERS: [&str; 3] = ["::fmt::float::", "str as core::fmt::Debug", "::WithDecimalPoint"];
/// The core holds many libraries, whose own functions may have such names. So these marks are whole names.
const CORE_PANICS: [&str; 7] = [
    "core::panicking::",
    "core::option::unwrap_failed",
    "core::option::expect_failed",
    "core::result::unwrap_failed",
    "core::slice::index::slice_index_fail",
    "core::str::slice_error_fail",
    "alloc::raw_vec::handle_error",
];

pub fn engine(path: &Path) -> Result<Vec<u8>> {
    trim(path, &PANICS, &QUOTERS)
}

pub fn core(path: &Path) -> Result<Vec<u8>> {
    trim(path, &CORE_PANICS, &[])
}

fn trim(path: &Path, panics: &[&str], quoters: &[&str]) -> Result<Vec<u8>> {
    let mut module =
        ModuleConfig::new().generate_name_section(false).generate_producers_section(false).parse_file(path)?;
    let panics = library_functions(&module, panics);
    let quoters = library_functions(&module, quoters);
    for function in module.funcs.iter_mut() {
        let id = function.id();
        let FunctionKind::Local(code) = &mut function.kind else { continue };
        let returns_a_status = module.types.results(code.ty()) == [ValType::I32];
        let entry = code.entry_block();
        if panics.contains(&id) {
            code.block_mut(entry).instrs.clear();
            code.builder_mut().func_body().unreachable();
        } else if quoters.contains(&id) && returns_a_status {
            // Zero is `Ok(())`, having written nothing.
            code.block_mut(entry).instrs.clear();
            code.builder_mut().func_body().i32_const(0);
        } else {
            dfs_pre_order_mut(&mut TrapAtOnce { panics: &panics }, code, entry);
        }
    }
    walrus::passes::gc::run(&mut module);
    Ok(module.emit_wasm())
}

/// The functions from outside askfew whose names hold one of these marks.
fn library_functions(module: &Module, marks: &[&str]) -> HashSet<FunctionId> {
    let is_marked = |name: &str| {
        // The standard library's crates carry a hash in square brackets.
        let plain: String = name.split(['[', ']']).step_by(2).collect();
        !plain.contains("askfew") && marks.iter().any(|mark| plain.contains(mark))
    };
    module
        .funcs
        .iter()
        .filter(|function| function.name.as_deref().is_some_and(is_marked))
        .map(|function| function.id())
        .collect()
}

/// Replaces each call that panics with a trap, and drops the arguments that it was given.
struct TrapAtOnce<'a> {
    panics: &'a HashSet<FunctionId>,
}

impl VisitorMut for TrapAtOnce<'_> {
    fn start_instr_seq_mut(&mut self, block: &mut InstrSeq) {
        let is_panic = |(instruction, _): &(Instr, _)| matches!(instruction, Instr::Call(call) if self.panics.contains(&call.func));
        let Some(call) = block.instrs.iter().position(is_panic) else { return };
        let is_argument = |(instruction, _): &&(Instr, _)| matches!(instruction, Instr::Const(_) | Instr::LocalGet(_));
        let arguments = block.instrs[..call].iter().rev().take_while(is_argument).count();
        block.instrs.truncate(call - arguments);
        block.instrs.push((Instr::Unreachable(Unreachable {}), Default::default()));
    }
}
