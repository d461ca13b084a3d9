//! What an addon needs of the executable. The dynamic linker binds a function at its first call and ends the process if there is
//! none, and an addon's initializers run while it is opened. So its file is read before that.

use elf::ElfStream;
use elf::abi::{PT_LOAD, STB_WEAK};
use elf::endian::AnyEndian;
use std::ffi::CString;
use std::fs::File;

/// How the names in V8's and Node's C++ interfaces start.
const CPP_PREFIXES: [&str; 6] = ["_ZN2v8", "_ZNK2v8", "_ZN5cppgc", "_ZN4node", "_ZNK4node", "node_module_register"];
const C_PREFIXES: [&str; 3] = ["uv_", "napi_", "node_api_"];

pub(crate) enum Verdict {
    Loadable,
    /// It is no ELF file, or has no table of sections. The dynamic linker must judge, by binding everything at once.
    Unknown,
    /// With the reason, as the end of a sentence about the addon.
    Refused(String),
}

fn is_here(name: &str) -> bool {
    // SAFETY: the name ends with a zero.
    CString::new(name).is_ok_and(|name| !unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }.is_null())
}

fn required_symbols(file: &File) -> Option<Vec<String>> {
    let mut elf = ElfStream::<AnyEndian, _>::open_stream(file).ok()?;
    let (symbols, names) = elf.dynamic_symbol_table().ok()??;
    let required = symbols.iter().filter(|symbol| symbol.is_undefined() && symbol.st_bind() != STB_WEAK);
    Some(required.filter_map(|symbol| names.get(symbol.st_name as usize).ok()).map(String::from).collect())
}

/// Mapping a file that ends before its segments do is a bus error.
fn is_cut_short(file: &File) -> Option<bool> {
    use elf::file::{Elf64_Ehdr, FileHeader, parse_ident};
    use std::os::unix::fs::FileExt;
    let mut start = [0; size_of::<Elf64_Ehdr>()];
    file.read_exact_at(&mut start, 0).ok()?;
    let (identity, tail) = start.split_at(elf::abi::EI_NIDENT);
    let header = FileHeader::parse_tail(parse_ident::<AnyEndian>(identity).ok()?, tail).ok()?;
    let mut table = vec![0; usize::from(header.e_phnum) * size_of::<elf::segment::Elf64_Phdr>()];
    file.read_exact_at(&mut table, header.e_phoff).ok()?;
    let (segments, size) =
        (elf::segment::SegmentTable::new(header.endianness, header.class, &table), file.metadata().ok()?.len());
    Some(
        segments
            .iter()
            .any(|segment| segment.p_type == PT_LOAD && segment.p_offset.saturating_add(segment.p_filesz) > size),
    )
}

pub(crate) fn judge(path: &str) -> Verdict {
    let Ok(file) = File::open(path) else { return Verdict::Unknown };
    let Some(required) = required_symbols(&file) else {
        let is_cut_short = is_cut_short(&file) == Some(true);
        return if is_cut_short { Verdict::Refused("is cut short. Install it again".into()) } else { Verdict::Unknown };
    };
    let starting_with = |prefixes: &'static [&str]| {
        required.iter().map(String::as_str).filter(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)))
    };
    if starting_with(&CPP_PREFIXES).next().is_some() {
        let reason = "needs the C++ API of V8 or Node, which Glowplug does not have. Only addons built on Node-API can be loaded";
        return Verdict::Refused(reason.into());
    }
    match Vec::from_iter(starting_with(&C_PREFIXES).filter(|name| !is_here(name))).as_slice() {
        [] => Verdict::Loadable,
        missing => Verdict::Refused(format!("needs functions that Glowplug does not have: {}", missing.join(", "))),
    }
}
